"""Linear interpolation of n-gram models, merged into one back-off model."""

from collections.abc import Sequence

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.core.vocabulary import Vocabulary
from slt.lm.model import NgramModel
from slt.lm.table import BEGIN, UNKNOWN
from slt.lm.trie import Ngrams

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

    def mixed(rows: Array) -> Array:
        """The probability of each row's last word. A model gives none to a word that it lacks."""
        offsets, total = np.arange(len(rows) + 1) * rows.shape[1], np.zeros(len(rows))
        for model, ids, weight in zip(models, old_ids, weights, strict=True):
            known = (ids[rows[:, -1]] != UNKNOWN) | (rows[:, -1] == UNKNOWN)
            scores = model.score_tokens(Ragged(offsets, ids[rows].ravel()), False, False).values
            total += weight * known * np.exp(scores[offsets[1:] - 1])
        return total

    orders: list[Ngrams] = []
    keys: list[Array] = []  # for each order, sorted: an n-gram's context's row and its last word
    for listed in zip(*(model.ngrams() for model in models), strict=True):
        rows = np.concatenate([ids[one.words] for ids, one in zip(new_ids, listed, strict=True)])
        contexts = _find(keys, rows)
        distinct, firsts = np.unique(contexts << 32 | rows[:, -1], return_index=True)
        rows, contexts = rows[firsts], contexts[firsts]
        probs = mixed(rows)
        if orders:
            size, predicted = len(keys[-1]), rows[:, -1] != BEGIN
            left = 1 - np.bincount(contexts, probs * predicted, size)
            below = 1 - np.bincount(contexts, mixed(rows[:, 1:]) * predicted, size)
            ratios = np.maximum(left, _LEAST_MASS) / np.maximum(below, _LEAST_MASS)
            orders[-1].backoffs[:] = np.log(ratios)
        orders.append(Ngrams(rows, np.log(probs), np.zeros(len(rows), np.float32)))
        keys.append(distinct)
    return NgramModel.from_ngrams(vocabulary, orders)


def _find(keys: Sequence[Array], rows: Array) -> Array:
    """The place of each row's first `len(keys)` words among the n-grams of that order."""
    places = np.zeros(len(rows), np.int64)
    for column, known in enumerate(keys):
        places = np.searchsorted(known, places << 32 | rows[:, column])
    return places
