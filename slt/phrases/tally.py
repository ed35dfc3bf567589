"""Counts by 64-bit digest, in hash tables that go to disk when memory runs short."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array
from slt.core.intrinsics import home_slot, prefetch
from slt.core.jit import inline, kernel
from slt.phrases.spill import Spill

_ENTRY = np.dtype([("digest", np.uint64), ("count", np.int32)])  # a count of 0 marks a free slot
_BUCKETS, _BUCKET_SHIFT = 32, np.uint64(59)  # by the top five bits of a digest
_SALTS = np.random.SeedSequence(1).generate_state(
    16, np.uint64
)  # a column's key is `digest ^ salt`
_AHEAD = 16


class Tally(NamedTuple):
    """A digest may have a count of its own, and a row of counts. What is not held counts 0."""

    tables: Array  # _ENTRY, a hash table for each bucket

    def counts(self, digests: Array) -> Array:
        counts = np.empty(len(digests), np.int64)
        _look_up(self.tables, np.ascontiguousarray(digests), counts)
        return counts

    def rows(self, digests: Array, width: int) -> Array:
        return self.counts((digests[:, None] ^ _SALTS[:width]).ravel()).reshape(-1, width)


def tally_entries(digests: Array, counts: Array, rows: Array | None = None) -> list[Array]:
    """What `TallyBuilder.add` takes, for digests that no other call has."""
    if rows is not None:
        owners, columns = np.nonzero(rows)
        counts = np.concatenate([counts, rows[owners, columns]])
        digests = np.concatenate([digests, digests[owners] ^ _SALTS[columns]])
    buckets = (digests >> _BUCKET_SHIFT).astype(np.uint8)
    order = np.argsort(buckets, kind="stable")
    entries = np.empty(len(digests), _ENTRY)
    entries["digest"], entries["count"] = digests[order], counts[order]
    return np.split(entries, np.searchsorted(buckets[order], np.arange(1, _BUCKETS)))


def repeated_entries(digests: Array) -> list[Array]:
    """`tally_entries` of the digests that occur more than once."""
    distinct, counts = np.unique(digests, return_counts=True)
    return tally_entries(distinct[counts > 1], counts[counts > 1])


class TallyBuilder:
    def __init__(self, spill: Spill) -> None:
        self._spill, self._sizes = spill, np.zeros(_BUCKETS, np.int64)

    def add(self, buckets: list[Array]) -> None:
        for bucket, entries in enumerate(buckets):
            self._spill.put((self, bucket), entries)
            self._sizes[bucket] += len(entries)

    def finish(self) -> Tally:
        return Tally(self._spill.join(self._tables(int(self._sizes.max()) * 3 // 2 + 1)))

    def _tables(self, size: int) -> Iterator[Array]:
        for bucket in range(_BUCKETS):
            table = np.zeros(size, _ENTRY)
            for entries in self._spill.take((self, bucket)):
                _insert(table, entries)
            yield table


@inline
def _slot(table: Array, digest: np.uint64) -> int:
    """Where a digest is, or would be put."""
    slot = home_slot(digest, len(table))
    while table[slot]["count"] and table[slot]["digest"] != digest:
        slot = slot + 1 if slot + 1 < len(table) else 0
    return int(slot)


@kernel
def _insert(table: Array, entries: Array) -> None:
    for number in range(len(entries)):
        slot = _slot(table, entries[number]["digest"])
        table[slot]["digest"] = entries[number]["digest"]
        table[slot]["count"] = entries[number]["count"]


@kernel
def _look_up(tables: Array, digests: Array, counts: Array) -> None:
    size = len(tables) // _BUCKETS
    for number in range(len(digests)):
        coming = digests[min(number + _AHEAD, len(digests) - 1)]
        prefetch(tables, np.int64(coming >> _BUCKET_SHIFT) * size + home_slot(coming, size))
        start = np.int64(digests[number] >> _BUCKET_SHIFT) * size
        table = tables[start : start + size]
        counts[number] = table[_slot(table, digests[number])]["count"]
