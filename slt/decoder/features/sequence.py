"""Operation sequence models in a phrase search (Durrani, Fraser and Schmid 2013).

A phrase pair has the operations that it would have as a sentence, so they are scored as a language
model's words are. Before them comes the move of the cursor to the phrase, which depends on the
coverage. Where the pair begins by inserting a gap, the move does not end by inserting one too.

The feature is None in the plain search, and its code is then not compiled.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from slt.core.arrays import Array
from slt.core.jit import inline, kernel
from slt.decoder.features import language_model
from slt.decoder.features.distortion import jump
from slt.decoder.features.language_model import LanguageModel
from slt.decoder.operations import (
    BACK,
    FORWARD,
    MOVE_PARTS,
    MOVES,
    SKIPS,
    WORDLESS,
    gaps_of,
    move,
    move_part,
)
from slt.decoder.records import FROM_TABLE
from slt.lm.table import advance

COUNTS = ("sequence_gaps", "sequence_open_gaps", "sequence_gap_width", "sequence_deletions")
"""Each is negative, as distortion is."""
_GAPS, _OPEN_GAPS, _GAP_WIDTH, _DELETIONS = range(len(COUNTS))

GUESS_SHARE = 0.6
"""In its context a jump costs about this share of what it costs as a unigram."""


class SequenceScores(NamedTuple):
    first_model: int  # among the search's n-gram models, which end with these
    wordless: Array  # int32 [sequence models, WORDLESS]; empty turns the feature off
    table_shapes: Array  # SHAPE [rows]
    batch_shapes: Array  # SHAPE [the batch's own translations]
    guesses: Array  # float64 [MOVES], an estimate of each move's weighted score
    weights: Array  # float64 [COUNTS]
    column: int


def guess_moves(models: Sequence[LanguageModel], wordless: Array, weights: Array) -> Array:
    """`SequenceScores.guesses`."""
    by_key, guesses = np.zeros(WORDLESS), np.zeros(MOVES)
    for model, ids in zip(models, wordless, strict=True):
        by_key[1:] += GUESS_SHARE * model.weight * model.table.unigrams["log_prob"][ids[1:]]
    _sum_moves(by_key, weights[_GAPS], guesses)
    return guesses


@kernel
def _sum_moves(by_key: Array, gap_weight: float, guesses: Array) -> None:
    for code in range(MOVES):
        guesses[code] = -gap_weight * gaps_of(code)
        for part in range(MOVE_PARTS):
            guesses[code] += by_key[move_part(code, part)]


@inline
def _shape(feature: SequenceScores, kind: int, row: int) -> Any:
    return (feature.table_shapes if kind == FROM_TABLE else feature.batch_shapes)[row]


@inline
def is_model(feature: SequenceScores | None, index: int) -> bool:
    """Whether an n-gram model of the search is a sequence model."""
    if feature is None:
        return False
    return index >= feature.first_model


@inline
def estimate(feature: SequenceScores | None, model: LanguageModel, kind: int, row: int) -> float:
    """A pair's weighted score without context."""
    if feature is None:
        return 0.0
    shape = _shape(feature, kind, row)
    return language_model.estimate(model, kind, shape["first_word"], shape["length"])


@inline
def _inner_counts(shape: Any) -> tuple[float, float, float, float]:
    gaps, deletions = -1.0 * shape["gaps"], -1.0 * shape["deletions"]
    return gaps, -1.0 * shape["open_gaps"], -1.0 * shape["gap_width"], deletions


@inline
def weigh(feature: SequenceScores | None, kind: int, row: int) -> float:
    """The weighted counts of a pair's own operations."""
    if feature is None or len(feature.wordless) == 0:
        return 0.0
    total = 0.0
    for number, count in enumerate(_inner_counts(_shape(feature, kind, row))):
        total += feature.weights[number] * count
    return total


@inline
def ends_inside(feature: SequenceScores | None, option: Any) -> bool:
    if feature is None or len(feature.wordless) == 0:
        return False
    return bool(_shape(feature, option["kind"], option["row"])["ends_inside"])


@inline
def _gaps_behind(space: Any, group: Any) -> tuple[Any, Any]:
    """The end of the group's gaps that have something covered after them, and the frontier."""
    last, final = space.gaps[group["end_gap"] - 1], space.state[0]["final"]
    if last["end"] == final:
        return group["end_gap"] - 1, np.int64(last["start"])
    return np.int64(group["end_gap"]), final


@inline
def moves_to(
    feature: SequenceScores | None, space: Any, group: Any, gap: int, start: int
) -> tuple[int, int]:
    """The move to a span from the end of the group's last span, and that from inside it."""
    if feature is None or len(feature.wordless) == 0:
        return 0, 0
    end_gap, frontier = _gaps_behind(space, group)
    at, skips, leaves_gap = group["last_end"], start > space.gaps[gap]["start"], False
    for index in range(group["first_gap"], end_gap):
        leaves_gap |= space.gaps[index]["start"] == at
    from_end = move(leaves_gap, at < min(start, frontier), end_gap - gap, skips)
    return from_end * (start != at), move(False, at <= start, end_gap - gap, skips)


@inline
def _outer_counts(space: Any, group: Any, gap: int, span: Any) -> tuple[float, float]:
    """The open gaps and the gap width that a span's words pay for what lies outside it."""
    end_gap, start = _gaps_behind(space, group)[0], span["start"]
    open_gaps = end_gap - group["first_gap"] - (gap < end_gap) + (start > space.gaps[gap]["start"])
    first_open, words = (
        space.gaps[group["first_gap"]]["start"],
        space.prefixes[span["prefix"]]["words"],
    )
    width = jump(space, first_open, start) + (words - 1) / 2 if start > first_open else 0.0
    return -1.0 * words * open_gaps, -words * width


@inline
def weigh_edge(
    feature: SequenceScores | None, space: Any, group: Any, gap: int, span: Any, code: int
) -> float:
    """An edge's weighted counts, and the guess for its move, which `settle` takes back."""
    if feature is None or len(feature.wordless) == 0:
        return 0.0
    open_gaps, width = _outer_counts(space, group, gap, span)
    counts = feature.weights[_OPEN_GAPS] * open_gaps + feature.weights[_GAP_WIDTH] * width
    return float(counts + feature.guesses[code])


@inline
def guess_jump(feature: SequenceScores | None, is_back: bool) -> float:
    """For a jump that is still to come."""
    if feature is None:
        return 0.0
    return float(feature.guesses[BACK if is_back else FORWARD])


@inline
def _entry(edge: Any, previous: Any, shape: Any) -> Any:
    code = np.int64(edge["move_from_inside"] if previous["ends_inside"] else edge["move"])
    return code & ~SKIPS if shape["opens_gap"] else code


@inline
def settle(feature: SequenceScores | None, edge: Any, previous: Any, option: Any) -> float:
    """The weighted gaps of an expansion's move, less the edge's guess."""
    if feature is None or len(feature.wordless) == 0:
        return 0.0
    code = _entry(edge, previous, _shape(feature, option["kind"], option["row"]))
    return float(-feature.weights[_GAPS] * gaps_of(code) - feature.guesses[edge["move"]])


@inline
def ask(
    feature: SequenceScores | None,
    index: int,
    model: LanguageModel,
    query: Any,
    state: int,
    edge: Any,
    previous: Any,
    option: Any,
) -> None:
    """As `language_model.ask`, for n-gram model `index`. The move is scored at once."""
    if feature is None:
        return
    shape, ids = _shape(feature, option["kind"], option["row"]), feature.wordless
    code = _entry(edge, previous, shape)
    log_prob, moved = _score_move(model, ids[index - feature.first_model], code, state)
    language_model.ask(model, query, moved, shape)
    query["log_prob"] = log_prob


@inline
def _score_move(model: LanguageModel, ids: Array, code: int, state: int) -> tuple[float, int]:
    total = 0.0
    for part in range(MOVE_PARTS if code else 0):
        key = move_part(code, part)
        if key:
            log_prob, state = advance(model.table, state, ids[key])
            total += log_prob
    return total, state


@inline
def add_values(
    feature: SequenceScores | None, space: Any, edge: Any, previous: Any, option: Any, values: Array
) -> None:
    """The counts."""
    if feature is None or len(feature.wordless) == 0:
        return
    shape, counts = _shape(feature, option["kind"], option["row"]), values[feature.column :]
    for number, count in enumerate(_inner_counts(shape)):
        counts[number] += count
    group, span = space.groups[edge["group"]], space.spans[edge["span"]]
    open_gaps, width = _outer_counts(space, group, edge["gap"], span)
    counts[_GAPS] -= gaps_of(_entry(edge, previous, shape))
    counts[_OPEN_GAPS] += open_gaps
    counts[_GAP_WIDTH] += width
