"""The counts that no shard of source phrases can give: of target phrases, and of counts."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array
from slt.core.executor import Executor
from slt.core.intrinsics import home_slot, prefetch
from slt.core.jit import inline, kernel
from slt.core.progress import task
from slt.phrases.bitext import Side
from slt.phrases.instances import find_instances
from slt.phrases.shards import Shard
from slt.phrases.spill import Spill

_ENTRY = np.dtype([("digest", np.uint64), ("count", np.int32)])  # a count of 0 marks a free slot
_BUCKETS, _BUCKET_SHIFT = 32, np.uint64(59)  # by the top five bits of a digest
_UNDISCOUNTED = 10  # Good-Turing leaves this count and higher ones as they are.
_AHEAD = 16


class Census(NamedTuple):
    repeated: Array  # _ENTRY, a hash table for each bucket of target phrases seen more than once
    counts_of_counts: Array  # int64, how many phrase pairs were seen 0 to `_UNDISCOUNTED` times

    def target_counts(self, digests: Array) -> Array:
        counts = np.empty(len(digests), np.int64)
        _look_up(self.repeated, np.ascontiguousarray(digests), counts)
        return counts

    def good_turing(self, counts: Array) -> Array:
        """Discounted counts. As in Moses, the factor lies in [0.01, 1] and never falls."""
        seen, count = self.counts_of_counts + 0.1, np.arange(1, _UNDISCOUNTED)
        factors = ((count + 1) / count * seen[count + 1] / seen[count]).clip(0.01, 1)
        factors = np.append(np.maximum.accumulate(factors), 1.0)
        return np.asarray(counts * factors[np.minimum(counts, _UNDISCOUNTED) - 1])


def take_census(
    source: Side,
    target: Side,
    target_shards: Sequence[Shard],
    max_length: int,
    executor: Executor,
    spill: Spill,
) -> Census:
    count = partial(_count, source, target, max_length)
    counts_of_counts, sizes = np.zeros(_UNDISCOUNTED + 1, np.int64), np.zeros(_BUCKETS, np.int64)
    with task("Counting phrases", len(target_shards)) as advance:
        for buckets, histogram in executor.spread(count, target_shards):
            counts_of_counts += histogram
            for bucket, entries in enumerate(buckets):
                spill.put(("repeated", bucket), entries)
                sizes[bucket] += len(entries)
            advance(1)
        return Census(spill.join(_tables(spill, int(sizes.max()) * 3 // 2 + 1)), counts_of_counts)


def _count(source: Side, target: Side, max_length: int, shard: Shard) -> tuple[list[Array], Array]:
    instances = find_instances(target, source, shard, max_length)
    digests, counts = np.unique(instances["source"], return_counts=True)
    entries = np.empty(np.count_nonzero(counts > 1), _ENTRY)
    entries["digest"], entries["count"] = digests[counts > 1], counts[counts > 1]
    cuts = np.searchsorted(entries["digest"] >> _BUCKET_SHIFT, np.arange(1, _BUCKETS))
    pair_counts = np.unique(instances["pair"], return_counts=True)[1]
    histogram = np.bincount(pair_counts[pair_counts <= _UNDISCOUNTED], None, _UNDISCOUNTED + 1)
    return np.split(entries, cuts), histogram


def _tables(spill: Spill, size: int) -> Iterator[Array]:
    for bucket in range(_BUCKETS):
        table = np.zeros(size, _ENTRY)
        for entries in spill.take(("repeated", bucket)):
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
        counts[number] = max(table[_slot(table, digests[number])]["count"], 1)
