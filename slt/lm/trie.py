"""The two forms of n-grams outside a table: rows of words, and the levels of a prefix tree."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array
from slt.lm.keys import KeyNumbers, pair_keys


class Ngrams(NamedTuple):
    """The n-grams of one order. Scores are natural logs."""

    words: Array  # int32 [n-grams, order]
    log_probs: Array  # float32 [n-grams]
    backoffs: Array  # float32 [n-grams]


class Level(NamedTuple):
    """The n-grams of one order, each as its prefix and last word. Unigram `i` is word `i`."""

    contexts: Array  # int32 [n-grams]: a row of the level below; 0 for unigrams
    words: Array  # int32 [n-grams]
    log_probs: Array  # float32 [n-grams]; NaN stands for what backing off gives
    backoffs: Array  # float32 [n-grams]


def levels_of(orders: Sequence[Ngrams]) -> Iterator[Level]:
    """The prefix tree, with missing prefixes added. Of repeated n-grams, the first counts."""
    words, log_probs, backoffs = orders[0]
    ids, rows = np.unique(words[:, 0], return_index=True)
    yield Level(np.zeros(len(ids), np.int32), ids, log_probs[rows], backoffs[rows])
    prefixes = [ngrams.words[:, 0] for ngrams in orders[1:]]  # as rows of the last level
    for column in range(1, len(orders)):
        numbers = KeyNumbers(len(orders[column].words))
        parts: list[Level] = []
        for ngrams in orders[column:]:
            contexts, words = prefixes.pop(0), ngrams.words[:, column]
            rows, new = numbers.add(pair_keys(contexts, words))
            if not parts:
                scores = ngrams.log_probs[new], ngrams.backoffs[new]
            else:
                scores = np.full(len(new), np.nan, np.float32), np.zeros(len(new), np.float32)
                prefixes.append(rows)
            parts.append(Level(contexts[new], words[new], *scores))
        yield Level(*map(np.concatenate, zip(*parts, strict=True)))
