"""The two forms of n-grams outside a table: rows of words, and the levels of a prefix tree."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, frozen
from slt.core.intrinsics import home_slot, prefetch
from slt.core.jit import kernel
from slt.lm.table import find_slot

AHEAD = 16
"""How many items ahead a loop starts loading memory."""

_ENTRY = np.dtype([("key", np.uint64), ("position", np.int64)])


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


class KeyIndex:
    """Finds where 64-bit keys, none of them 0, first occur in an array."""

    def __init__(self, keys: Array) -> None:
        self._entries = np.zeros(2 * len(keys) + 1, _ENTRY)
        self.is_first = np.zeros(len(keys), np.bool_)
        _index_keys(self._entries, frozen(keys), self.is_first)

    def find(self, keys: Array) -> Array:
        """Each key's number among the distinct keys, or -1."""
        positions = np.empty(keys.shape, np.int32)
        _find_keys(self._entries, frozen(keys.ravel()), positions.ravel())
        return positions


def levels_of(orders: Sequence[Ngrams]) -> Iterator[Level]:
    """The prefix tree, with missing prefixes added. Of repeated n-grams, the first counts."""
    words, log_probs, backoffs = orders[0]
    ids, rows = np.unique(words[:, 0], return_index=True)
    yield Level(np.zeros(len(ids), np.int32), ids, log_probs[rows], backoffs[rows])
    prefixes = [ngrams.words[:, 0] for ngrams in orders[1:]]  # as rows of the last level
    for column in range(1, len(orders)):
        keys, *wanted = (
            _pair_keys(prefix, ngrams.words[:, column])
            for prefix, ngrams in zip(prefixes, orders[column:], strict=True)
        )
        index = KeyIndex(keys)
        prefixes = [index.find(higher) for higher in wanted]
        lacking = [higher[found < 0] for higher, found in zip(wanted, prefixes, strict=True)]
        added = np.unique(np.concatenate([keys[:0], *lacking]))
        keys = keys[index.is_first]
        for found, missing in zip(prefixes, lacking, strict=True):
            found[found < 0] = len(keys) + np.searchsorted(added, missing)
        keys = np.concatenate([keys, added])
        yield Level(
            (keys >> 32).astype(np.int32) - 1,
            keys.astype(np.int32),
            np.pad(
                orders[column].log_probs[index.is_first], (0, len(added)), constant_values=np.nan
            ),
            np.pad(orders[column].backoffs[index.is_first], (0, len(added))),
        )


def _pair_keys(contexts: Array, words: Array) -> Array:
    return (contexts + 1).astype(np.uint64) << 32 | words.astype(np.uint64)


@kernel
def _index_keys(entries: Array, keys: Array, is_first: Array) -> None:
    distinct = 0
    for i in range(len(keys)):
        if i + AHEAD < len(keys):
            prefetch(entries, home_slot(keys[i + AHEAD], len(entries)))
        entry = entries[find_slot(entries, keys[i])]
        if entry["key"] == 0:
            entry["key"] = keys[i]
            entry["position"] = distinct
            is_first[i] = True
            distinct += 1


@kernel
def _find_keys(entries: Array, keys: Array, positions: Array) -> None:
    for i in range(len(keys)):
        if i + AHEAD < len(keys):
            prefetch(entries, home_slot(keys[i + AHEAD], len(entries)))
        entry = entries[find_slot(entries, keys[i])]
        positions[i] = entry["position"] if entry["key"] != 0 else -1
