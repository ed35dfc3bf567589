"""Numbers 64-bit keys, such as the digests of words, an array at a time."""

import numpy as np

from slt.core.arrays import Array, Ragged, frozen
from slt.core.intrinsics import home_slot, mix, prefetch
from slt.core.jit import kernel
from slt.lm.table import find_slot

AHEAD = 16
"""How many items ahead a loop starts loading memory."""

_ENTRY = np.dtype([("key", np.uint64), ("number", np.int64)])


class KeyNumbers:
    """Numbers distinct keys from 0, in the order in which they come. No key may be 0."""

    def __init__(self, expected: int = 0) -> None:
        self._entries = np.zeros(2 * expected + 1024, _ENTRY)
        self._size = 0

    def add(self, keys: Array) -> tuple[Array, Array]:
        """The int32 number of each key, and the positions at which new keys first occur."""
        numbers, firsts = np.empty(len(keys), np.int32), np.empty(len(keys), np.int64)
        before, done = self._size, 0
        while True:
            unused = firsts[self._size - before :]
            done, self._size = _number(
                self._entries, self._size, frozen(keys), done, numbers, unused
            )
            if done == len(keys):
                return numbers, firsts[: self._size - before]
            self._grow()

    def __len__(self) -> int:
        return self._size

    def find(self, keys: Array) -> Array:
        """The int32 number of each key, or -1."""
        numbers = np.empty(len(keys), np.int32)
        _find(self._entries, frozen(keys), numbers)
        return numbers

    def _grow(self) -> None:
        used = self._entries[self._entries["key"] != 0]
        keys = np.empty(self._size, np.uint64)
        keys[used["number"]] = used["key"]
        self._entries, self._size = np.zeros(2 * len(self._entries), _ENTRY), 0
        self.add(keys)


def pair_keys(first: Array, second: Array) -> Array:
    """A key for each pair of int32 numbers, none of them negative."""
    return (first + 1).astype(np.uint64) << 32 | second.astype(np.uint64)


def span_keys(values: Array, starts: Array, stops: Array) -> Array:
    """A key for each `values[start:stop]`: equal for equal spans, and otherwise almost never."""
    keys = np.empty(len(starts), np.uint64)
    starts, stops = (frozen(np.asarray(bound, np.int64)) for bound in (starts, stops))
    _digest_spans(frozen(np.asarray(values, np.int32)), starts, stops, keys)
    return keys


def row_keys(rows: Ragged) -> Array:
    """`span_keys` of each row."""
    return span_keys(rows.values, rows.offsets[:-1], rows.offsets[1:])


def commonest_places(groups: Array, values: Array) -> Array:
    """For each group in ascending order, where it first has its commonest value.

    Both are numbers as for `pair_keys`. Of equally common values, the earlier wins.
    """
    numbers, firsts = KeyNumbers().add(pair_keys(groups, values))
    ranked = firsts[np.lexsort((-np.bincount(numbers), groups[firsts]))]
    return ranked[np.diff(groups[ranked], prepend=-1) != 0]


@kernel
def _digest_spans(values: Array, starts: Array, stops: Array, keys: Array) -> None:
    for span in range(len(keys)):
        key = np.uint64(1)
        for value in values[starts[span] : stops[span]]:
            key = mix(key, value)
        keys[span] = key | np.uint64(1)


@kernel
def _find(entries: Array, keys: Array, numbers: Array) -> None:
    for i in range(len(keys)):
        if i + AHEAD < len(keys):
            prefetch(entries, home_slot(keys[i + AHEAD], len(entries)))
        entry = entries[find_slot(entries, keys[i])]
        numbers[i] = entry["number"] if entry["key"] else -1


@kernel
def _number(
    entries: Array, size: int, keys: Array, start: int, numbers: Array, firsts: Array
) -> tuple[int, int]:
    """Number `keys[start:]` until `entries` is half full. Returns how far it got, and the size."""
    before = size
    for i in range(start, len(keys)):
        if i + AHEAD < len(keys):
            prefetch(entries, home_slot(keys[i + AHEAD], len(entries)))
        entry = entries[find_slot(entries, keys[i])]
        if entry["key"] == 0:
            if 2 * size >= len(entries):
                return i, size
            entry["key"], entry["number"] = keys[i], size
            firsts[size - before] = i
            size += 1
        numbers[i] = entry["number"]
    return len(keys), size
