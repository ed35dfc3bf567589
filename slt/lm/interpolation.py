"""Linear interpolation of n-gram models, merged into one back-off model."""

from collections.abc import Iterator, Sequence

import numpy as np

from slt.core.arrays import Array, Ragged, frozen
from slt.core.intrinsics import prefetch
from slt.core.jit import kernel
from slt.core.vocabulary import Vocabulary
from slt.lm.automaton import build_table, list_levels
from slt.lm.keys import AHEAD, KeyNumbers, pair_keys
from slt.lm.model import NgramModel
from slt.lm.table import BEGIN, NO_CONTEXT, UNKNOWN, NgramTable, advance, prefetch_advance
from slt.lm.trie import Level

_ROUNDS = 50
_LEAST_WEIGHT = 1e-4  # so that every model's words stay possible
_LEAST_MASS = 1e-7  # left for backing off, where rounding would leave none


def fit_weights(models: Sequence[NgramModel], sentences: Ragged, vocabulary: Vocabulary) -> Array:
    """The weights that make held-out sentences likeliest, by expectation maximisation."""
    columns = []
    for model in models:
        ids = model.encode(vocabulary.words)[sentences.values]
        scores = model.score_tokens(Ragged(sentences.offsets, ids), eos=False).values
        columns.append(np.exp(scores, dtype=np.float64) * (ids != UNKNOWN))
    probs = np.column_stack(columns)  # [tokens, models]
    probs = probs[probs.any(axis=1)]
    weights = np.full(len(models), 1 / len(models))
    for _ in range(_ROUNDS if len(probs) else 0):
        shares = probs * weights
        weights = np.maximum((shares / shares.sum(axis=1)[:, None]).mean(axis=0), _LEAST_WEIGHT)
    return weights / weights.sum()


def interpolate(models: Sequence[NgramModel], weights: Array) -> NgramModel:
    """A model in which each n-gram of any of `models`, all of one order, has its mixed probability.

    Back-off weights are set anew, so that each context's probabilities sum to 1.
    """
    vocabulary = Vocabulary()
    new_ids = [vocabulary.add(model.vocabulary.words) for model in models]
    old_ids = [model.encode(vocabulary.words) for model in models]

    def mixed(states: list[Array], contexts: Array, words: Array) -> Array:
        """Each word's probability. Moves each model's `states` on from contexts to n-grams."""
        total, scores = np.zeros(len(words)), np.empty(len(words), np.float32)
        for number, (model, weight) in enumerate(zip(models, weights, strict=True)):
            states[number], own = states[number][contexts], old_ids[number][words]
            _advance_all(model.table, states[number], frozen(own), scores)
            # A model gives nothing to a word that it lacks.
            total += weight * np.exp(scores) * ((own != UNKNOWN) | (words == UNKNOWN))
        return total

    levels: list[Level] = []
    # Each model's state after each n-gram of the last order, and after all but its first word.
    whole = [np.full(1, NO_CONTEXT, np.int32)] * len(models)
    shortened = [np.full(len(vocabulary), NO_CONTEXT, np.int32)] * len(models)
    for contexts, words in _union(models, new_ids):
        probs = mixed(whole, contexts, words)
        if levels:
            size, predicted = len(levels[-1].words), words != BEGIN
            left = 1 - np.bincount(contexts, probs * predicted, size)
            below = 1 - np.bincount(contexts, mixed(shortened, contexts, words) * predicted, size)
            ratios = np.maximum(left, _LEAST_MASS) / np.maximum(below, _LEAST_MASS)
            levels[-1].backoffs[:] = np.log(ratios)
        log_probs = np.log(probs).astype(np.float32)
        levels.append(Level(contexts, words, log_probs, np.zeros_like(log_probs)))
    return NgramModel(vocabulary, len(levels), build_table(levels))


def _union(models: Sequence[NgramModel], new_ids: Sequence[Array]) -> Iterator[tuple[Array, Array]]:
    """`Level.contexts` and `Level.words` of all the models' n-grams, for each order."""
    rows = [np.zeros(1, np.int32)] * len(models)  # where each one's last order is in the union
    for listed in zip(*(list_levels(model.table, model.order) for model in models), strict=True):
        numbers, parts = KeyNumbers(sum(len(level.words) for level in listed)), []
        for number, level in enumerate(listed):
            contexts, words = rows[number][level.contexts], new_ids[number][level.words]
            rows[number], new = numbers.add(pair_keys(contexts, words))
            parts.append((contexts[new], words[new]))
        contexts, words = map(np.concatenate, zip(*parts, strict=True))
        yield contexts, words


@kernel
def _advance_all(table: NgramTable, states: Array, words: Array, scores: Array) -> None:
    for i in range(len(words)):
        if i + AHEAD < len(words):
            prefetch(table.states, states[i + AHEAD])
            prefetch_advance(table, states[i + AHEAD // 2], words[i + AHEAD // 2])
        scores[i], states[i] = advance(table, states[i], words[i])
