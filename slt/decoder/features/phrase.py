"""What a phrase pair scores alone: the table's scores and the penalties."""

from typing import Any, NamedTuple

from slt.core.arrays import Array
from slt.core.jit import inline
from slt.decoder.records import COPIED, FROM_TABLE, SILENCE

PENALTIES = ("word_penalty", "phrase_penalty", "unknown_words")
UNKNOWN_WORD_SCORE = -100.0


class PhraseScores(NamedTuple):
    scores: Array  # float32 [rows, scores]
    weights: Array  # float64, of the table's scores and then of `PENALTIES`
    column: int


@inline
def _penalties(kind: int, length: int) -> tuple[float, float, float]:
    return -1.0 * length, 1.0 * (kind != SILENCE), UNKNOWN_WORD_SCORE * (kind == COPIED)


@inline
def weigh(feature: PhraseScores, kind: int, row: int, length: int) -> float:
    n_scores, weights = feature.scores.shape[1], feature.weights
    words, phrases, unknown = _penalties(kind, length)
    total = weights[n_scores] * words + weights[n_scores + 1] * phrases
    total += weights[n_scores + 2] * unknown
    if kind == FROM_TABLE:
        for score in range(n_scores):
            total += weights[score] * feature.scores[row, score]
    return total


@inline
def add_values(feature: PhraseScores, option: Any, values: Array) -> None:
    n_scores = feature.scores.shape[1]
    if option["kind"] == FROM_TABLE:
        for score in range(n_scores):
            values[feature.column + score] += feature.scores[option["row"], score]
    for number, penalty in enumerate(_penalties(option["kind"], option["length"])):
        values[feature.column + n_scores + number] += penalty
