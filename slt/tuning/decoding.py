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
class Segments:
    """Development data in an engine's own form."""

    pieces: Sequence[Sequence[Lattice]]
    """For each segment, one or more lattices whose translations are joined."""
    references: References

    def decode(self, engine: Engine, k: int, executor: Executor, title: str) -> Pool:
        """Each segment's candidates, with the best first."""
        pools = []
        starts = range(0, len(self.pieces), _BATCH_SEGMENTS)
        with task(title, len(self.pieces)) as advance:
            for pool in executor.spread(partial(self._decode_batch, engine, k), starts):
                advance(pool.n_segments)
                pools.append(pool)
        return Pool.concatenate(pools)

    def _decode_batch(self, engine: Engine, k: int, first: int) -> Pool:
        segments = self.pieces[first : first + _BATCH_SEGMENTS]
        lists = engine.decode(list(chain.from_iterable(segments)), k)
        offsets, words, features = lists.offsets, lists.words, lists.features
        if len(lists) > len(segments):
            offsets, parts = _joined(lists, offsets_of(map(len, segments)), k)
            words = words.take(parts.values)
            words = Ragged(words.offsets[parts.offsets], words.values)
            features = np.add.reduceat(features[parts.values], parts.offsets[:-1])
        statistics = self.references.of_lists(words, lists.vocabulary, offsets, first)
        return Pool(offsets, features.astype(np.float32), statistics.astype(np.float32))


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
