"""Lexicalised reordering: how a phrase lies to the one before it (backward) and after (forward).

The hierarchical model (Galley and Manning 2008) judges by blocks of phrases. Blocks are read off
the coverage (Cherry, Moore and Quirk 2012), so hypotheses need no further state.
"""

from typing import Any, NamedTuple

from slt.core.arrays import Array
from slt.core.jit import inline
from slt.decoder.records import FROM_TABLE, NONE

MONOTONE, SWAP, LEFT, RIGHT = range(4)
DISCONTINUOUS = LEFT
"""In the phrase-based model, to either side."""

NAMES = tuple(
    f"{direction}_{orientation}"
    for direction in ("backward", "forward")
    for orientation in ("monotone", "swap", "discontinuous")
)
"""Of the phrase-based model."""


class Reordering(NamedTuple):
    pattern_of: Array  # int32 [rows]; empty turns the feature off
    patterns: Array  # float32 [patterns, `PhraseTable.reordering_names`]
    weights: Array  # float64, as a row of `patterns`
    column: int
    hierarchical: bool


@inline
def is_on(feature: Reordering) -> bool:
    return len(feature.pattern_of) > 0


@inline
def rightward(feature: Reordering) -> int:
    """The orientation of a jump to the right, which is the last one."""
    return RIGHT if feature.hierarchical else DISCONTINUOUS


@inline
def orientations(
    feature: Reordering, gaps: Array, group: Any, gap: int, span: Any
) -> tuple[int, int]:
    """The backward orientation of a span in a gap, and the forward one of the group's last span."""
    start, end, last_end = span["start"], span["end"], group["last_end"]
    if start == last_end:
        return MONOTONE, MONOTONE
    if end == group["last_start"]:
        return SWAP, SWAP
    if not feature.hierarchical:
        return DISCONTINUOUS, DISCONTINUOUS
    after = group["first_gap"]  # the gap after the block that holds the last span
    while after < group["end_gap"] and gaps[after]["start"] < last_end:
        after += 1
    # The block that follows is not yet known. It is taken to touch the last span if it still can.
    if start > last_end:
        touches, can_touch = start == gaps[after]["start"], gaps[after]["start"] == last_end
        return MONOTONE if touches else RIGHT, MONOTONE if can_touch else RIGHT
    touches = gap == after - 1 and end == gaps[gap]["end"]
    return SWAP if touches else LEFT, SWAP if group["last_start"] != NONE else LEFT


@inline
def _scores(feature: Reordering, option: Any) -> bool:
    return option["kind"] == FROM_TABLE and is_on(feature)


@inline
def weigh(feature: Reordering, option: Any) -> None:
    """Fill in an option's scores, summed over the models. A spare place repeats the last."""
    option["backward"][:] = option["forward"][:] = 0.0
    if not _scores(feature, option):
        return
    pattern, count = feature.patterns[feature.pattern_of[option["row"]]], rightward(feature) + 1
    for model in range(0, len(pattern), 2 * count):
        for lies in range(len(option["forward"])):
            backward = model + min(lies, count - 1)
            option["backward"][lies] += feature.weights[backward] * pattern[backward]
            option["forward"][lies] += feature.weights[backward + count] * pattern[backward + count]


@inline
def add_backward_value(feature: Reordering, option: Any, lies: int, values: Array) -> None:
    if _scores(feature, option):
        pattern = feature.patterns[feature.pattern_of[option["row"]]]
        for score in range(lies, len(pattern), 2 * (rightward(feature) + 1)):
            values[feature.column + score] += pattern[score]


@inline
def add_forward_value(feature: Reordering, option: Any, next_lies: int, values: Array) -> None:
    add_backward_value(feature, option, rightward(feature) + 1 + next_lies, values)
