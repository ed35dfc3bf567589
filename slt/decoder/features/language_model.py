"""An n-gram model of the target words, or of whatever they are mapped to, such as classes.

Each phrase is scored once without context, and the scores are stored. In the search, as soon as
backing off reaches the stored state, the context no longer matters and the rest is known.
"""

from typing import Any, NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, frozen
from slt.core.intrinsics import prefetch
from slt.core.jit import inline, kernel
from slt.decoder.records import FROM_TABLE
from slt.lm.table import (
    END,
    NO_CONTEXT,
    NgramTable,
    advance,
    prefetch_advance,
    try_word,
)

STEP = np.dtype([("word", np.int32), ("state", np.int32), ("rest", np.float32)])
"""A target word's id in the model, the state after it, and the score of it and the rest."""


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
def ask(feature: LanguageModel, query: Any, state: int, option: Any) -> None:
    """Set up a query for an option's words after `state`, and start loading what it needs."""
    query["log_prob"], query["state"], query["inner"] = 0.0, state, NO_CONTEXT
    query["position"], query["end"] = option["first_word"], option["first_word"] + option["length"]
    query["kind"] = option["kind"]
    if option["length"]:
        prefetch_advance(
            feature.table, state, _step(feature, option["kind"], query["position"])["word"]
        )


@inline
def answer(feature: LanguageModel, queries: Array, pending: Array) -> None:
    """Leave in each query its log probability and its last state.

    Memory latency rules here. The queries move a word at a time, so that their loads overlap.
    """
    count = 0
    for number in range(len(queries)):
        pending[count] = number
        count += queries[number]["position"] < queries[number]["end"]
    while count > 0:
        unfinished = 0
        for number in pending[:count]:
            if _score_word(feature, queries[number]):
                pending[unfinished] = number
                unfinished += 1
        count = unfinished


@inline
def _score_word(feature: LanguageModel, query: Any) -> bool:
    """Whether the query has further words that depend on the context."""
    steps = feature.table_steps if query["kind"] == FROM_TABLE else feature.batch_steps
    step, state, total = steps[query["position"]], query["state"], query["log_prob"]
    while state != query["inner"]:
        found, log_prob, state = try_word(feature.table, state, step["word"])
        total += log_prob
        if found:
            query["log_prob"], query["state"], query["inner"] = total, state, step["state"]
            query["position"] += 1
            if query["position"] == query["end"]:
                return False
            prefetch_state(feature, state)
            return True
    query["log_prob"], query["state"] = total + step["rest"], steps[query["end"] - 1]["state"]
    return False


@inline
def prefetch_state(feature: LanguageModel, state: int) -> None:
    prefetch(feature.table.states, state)


@inline
def finish(feature: LanguageModel, state: int) -> float:
    """The log probability that the sentence ends here."""
    return advance(feature.table, state, END)[0]
