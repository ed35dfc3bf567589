"""Decodes development segments, and measures every candidate against the references."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.engine import Engine, KBestLists
from slt.core.executor import Executor
from slt.core.lattice import Lattice
from slt.core.progress import task
from slt.evaluation.metrics import References
from slt.tuning.pool import Pool

_BATCH_SEGMENTS = 64


@dataclass(frozen=True)
class Batch:
    pool: Pool
    lists: KBestLists
    """Of the segments' pieces."""
    parts: Ragged | None
    """The rows of `lists` that make each candidate of `pool`, unless they are the same."""

    def joined(self, rows: Ragged) -> Ragged:
        """From a row for each candidate of `lists` to one for each of `pool`."""
        return _concatenated(rows, self.parts)


@dataclass(frozen=True)
class Segments:
    """Development data in an engine's own form."""

    pieces: Sequence[Sequence[Lattice]]
    """For each segment, one or more lattices whose translations are joined."""
    references: References
    first_reference: int = 0

    def part(self, start: int, end: int) -> "Segments":
        return Segments(self.pieces[start:end], self.references, self.first_reference + start)

    @property
    def batch_starts(self) -> range:
        return range(0, len(self.pieces), _BATCH_SEGMENTS)

    def decode(self, engine: Engine, k: int, executor: Executor, title: str) -> Pool:
        """Each segment's candidates, with the best first."""
        pools = []
        with task(title, len(self.pieces)) as advance:
            for pool in executor.spread(partial(self._pool, engine, k), self.batch_starts):
                advance(pool.n_segments)
                pools.append(pool)
        return Pool.concatenate(pools)

    def decode_batch(self, engine: Engine, k: int, first: int) -> Batch:
        segments = self.pieces[first : first + _BATCH_SEGMENTS]
        lists = engine.decode(list(chain.from_iterable(segments)), k)
        offsets, features, parts = lists.offsets, lists.features, None
        if len(lists) > len(segments):
            offsets, parts = _joined(lists, offsets_of(map(len, segments)), k)
            features = np.add.reduceat(features[parts.values], parts.offsets[:-1])
        words = _concatenated(lists.words, parts)
        number = self.first_reference + first
        statistics = self.references.of_lists(words, lists.vocabulary, offsets, number)
        pool = Pool(offsets, features.astype(np.float32), statistics.astype(np.float32))
        return Batch(pool, lists, parts)

    def _pool(self, engine: Engine, k: int, first: int) -> Pool:
        return self.decode_batch(engine, k, first).pool


def _concatenated(rows: Ragged, parts: Ragged | None) -> Ragged:
    if parts is None:
        return rows
    rows = rows.take(parts.values)
    return Ragged(rows.offsets[parts.offsets], rows.values)


def _joined(lists: KBestLists, first_pieces: Array, k: int) -> tuple[Array, Ragged]:
    """The offsets of each segment's candidates, and the rows of `lists` that each is made of.

    They are the `k` best in which at most one piece departs from its best translation.
    """
    blocks = []  # each [candidates, pieces]
    for first, end in pairwise(first_pieces.tolist()):
        bests = lists.offsets[first:end]
        others = np.setdiff1d(np.arange(bests[0], lists.offsets[end]), bests)
        pieces = np.searchsorted(bests, others) - 1
        kept = np.argsort(lists.scores[bests[pieces]] - lists.scores[others], kind="stable")[
            : k - 1
        ]
        block = np.tile(bests, (len(kept) + 1, 1))
        block[np.arange(len(kept)) + 1, pieces[kept]] = others[kept]
        blocks.append(block)
    counts = np.array([len(block) for block in blocks])
    widths = np.repeat(np.diff(first_pieces), counts)
    return offsets_of(counts), Ragged(offsets_of(widths), np.concatenate(blocks, axis=None))
