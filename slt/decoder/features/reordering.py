"""Lexicalised reordering: how a phrase lies to the one before it (backward) and after (forward)."""

from typing import Any, NamedTuple

from slt.core.arrays import Array
from slt.core.jit import inline
from slt.decoder.records import FROM_TABLE, ORIENTATIONS

MONOTONE, SWAP, DISCONTINUOUS = range(ORIENTATIONS)
NAMES = tuple(
    f"{direction}_{orientation}"
    for direction in ("backward", "forward")
    for orientation in ("monotone", "swap", "discontinuous")
)


class Reordering(NamedTuple):
    pattern_of: Array  # int32 [rows]; empty turns the feature off
    patterns: Array  # float32 [patterns, NAMES of each model in turn]
    weights: Array  # float64, as a row of `patterns`
    column: int


@inline
def is_on(feature: Reordering) -> bool:
    return len(feature.pattern_of) > 0


@inline
def orientation(last_start: int, last_end: int, start: int, end: int) -> int:
    """How a span lies to the last one. The first follows a span that ends at node 0."""
    if start == last_end:
        return MONOTONE
    return SWAP if end == last_start else DISCONTINUOUS


@inline
def _scores(feature: Reordering, option: Any) -> bool:
    return option["kind"] == FROM_TABLE and is_on(feature)


@inline
def weigh(feature: Reordering, option: Any) -> None:
    """Fill in an option's weighted scores."""
    option["backward"][:] = option["forward"][:] = 0.0
    if not _scores(feature, option):
        return
    pattern = feature.patterns[feature.pattern_of[option["row"]]]
    for model in range(0, len(pattern), 2 * ORIENTATIONS):
        for lies in range(ORIENTATIONS):
            backward, forward = model + lies, model + ORIENTATIONS + lies
            option["backward"][lies] += feature.weights[backward] * pattern[backward]
            option["forward"][lies] += feature.weights[forward] * pattern[forward]


@inline
def add_backward_value(feature: Reordering, option: Any, lies: int, values: Array) -> None:
    if _scores(feature, option):
        pattern = feature.patterns[feature.pattern_of[option["row"]]]
        for score in range(lies, len(pattern), 2 * ORIENTATIONS):
            values[feature.column + score] += pattern[score]


@inline
def add_forward_value(feature: Reordering, option: Any, next_lies: int, values: Array) -> None:
    add_backward_value(feature, option, ORIENTATIONS + next_lies, values)
