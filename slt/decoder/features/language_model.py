"""An n-gram model of the target words, or of whatever they are mapped to, such as classes.

Each phrase is scored once without context, and the scores are stored. In the search, as soon as
the state after a word equals the stored one, the context no longer matters and the rest is known.
"""

from typing import Any, NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, frozen
from slt.core.jit import inline, kernel
from slt.decoder.records import FROM_TABLE
from slt.lm.table import END, NO_CONTEXT, NgramTable, advance, prefetch_advance

STEP = np.dtype([("word", np.int32), ("state", np.int32), ("rest", np.float32)])
"""A target word's id in the model, the state after it, and the score from it to the phrase's end."""


class LanguageModel(NamedTuple):
    table: NgramTable
    table_steps: Array  # STEP [target words of the phrase table]
    batch_steps: Array  # STEP [target words of the batch's own translations]
    weight: float
    column: int


def score_phrases(table: NgramTable, phrases: Ragged) -> Array:
    """The steps of phrases whose words are the model's ids."""
    steps = np.empty(len(phrases.values), STEP)
    steps["word"] = phrases.values
    _score_steps(table, frozen(phrases.offsets), steps)
    return frozen(steps)


@kernel
def _score_steps(table: NgramTable, offsets: Array, steps: Array) -> None:
    for phrase in range(len(offsets) - 1):
        state = NO_CONTEXT
        for position in range(offsets[phrase], offsets[phrase + 1]):
            steps[position]["rest"], state = advance(table, state, steps[position]["word"])
            steps[position]["state"] = state
        for position in range(offsets[phrase + 1] - 2, offsets[phrase] - 1, -1):
            steps[position]["rest"] += steps[position + 1]["rest"]


@inline
def _step(feature: LanguageModel, kind: int, position: int) -> Any:
    return (feature.table_steps if kind == FROM_TABLE else feature.batch_steps)[position]


@inline
def estimate(feature: LanguageModel, kind: int, first_word: int, length: int) -> float:
    """A phrase's weighted score without context."""
    return feature.weight * _step(feature, kind, first_word)["rest"] if length else 0.0


@inline
def prefetch_extend(feature: LanguageModel, state: int, option: Any) -> None:
    if option["length"]:
        word = _step(feature, option["kind"], option["first_word"])["word"]
        prefetch_advance(feature.table, state, word)


@inline
def extend(feature: LanguageModel, state: int, option: Any) -> tuple[float, int]:
    """The log probability of an option's words after `state`, and the state after them."""
    steps = feature.table_steps if option["kind"] == FROM_TABLE else feature.batch_steps
    last = option["first_word"] + option["length"] - 1
    total = 0.0
    for position in range(option["first_word"], last + 1):
        log_prob, state = advance(feature.table, state, steps[position]["word"])
        total += log_prob
        if position < last and state == steps[position]["state"]:
            return total + steps[position + 1]["rest"], steps[last]["state"]
    return total, state


@inline
def finish(feature: LanguageModel, state: int) -> float:
    """The log probability that the sentence ends here."""
    return advance(feature.table, state, END)[0]
