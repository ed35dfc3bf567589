"""Runs a system that was trained on reversed sentences (Freitag and others, 2013)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.engine import Constraints, Engine, KBestLists, Weights
from slt.core.lattice import Lattice


def original_paths(lists: KBestLists, origins: Sequence[Sequence[int]]) -> Ragged:
    """The paths, with each arc replaced by its entry in its lattice's `origins`."""
    paths, firsts = lists.paths, offsets_of(map(len, origins))[:-1]
    arcs = paths.values + np.repeat(firsts, np.diff(paths.offsets[lists.offsets]))
    return paths._replace(values=np.fromiter(chain.from_iterable(origins), np.int32)[arcs])


@dataclass(frozen=True)
class ReversedEngine:
    """Takes and gives everything in spoken order."""

    inner: Engine

    @property
    def weights(self) -> Weights:
        return self.inner.weights

    def with_weights(self, weights: Weights) -> "ReversedEngine":
        return ReversedEngine(self.inner.with_weights(weights))

    def decode(
        self,
        lattices: Sequence[Lattice],
        k: int = 1,
        constraints: Sequence[Constraints] | None = None,
    ) -> KBestLists:
        origins = list(map(_arcs_backwards, lattices))
        mirrored = list(map(_reversed_lattice, lattices, origins))
        required = list(map(_reversed_constraints, constraints or (), lattices, origins))
        lists = self.inner.decode(mirrored, k, required or None)
        sizes = np.column_stack([lists.paths.lengths, lists.words.lengths])
        return replace(
            lists,
            words=lists.words.reversed(),
            paths=original_paths(lists, origins).reversed(),
            alignments=_mirrored(lists.alignments, sizes - 1, [0, 1]),
            phrases=_mirrored(lists.phrases, sizes[:, [0, 0, 1, 1]], [1, 0, 3, 2]),
            rules=lists.rules and lists.rules.reversed(),
        )


def _arcs_backwards(lattice: Lattice) -> list[int]:
    return sorted(range(len(lattice.words)), key=lattice.heads.__getitem__, reverse=True)


def _reversed_lattice(lattice: Lattice, arcs: Sequence[int]) -> Lattice:
    final, tails, heads = lattice.final, lattice.tails, lattice.heads
    return lattice.select(arcs, [final - heads[a] for a in arcs], [final - tails[a] for a in arcs])


def _reversed_constraints(given: Constraints, lattice: Lattice, arcs: Sequence[int]) -> Constraints:
    fixed = given.translations
    translations = {new: fixed[arc][::-1] for new, arc in enumerate(arcs) if arc in fixed}
    walls = [lattice.final - node for node in reversed(given.walls)]
    return replace(given, translations=translations, walls=walls)


def _mirrored(rows: Ragged, ends: Array, columns: list[int]) -> Ragged:
    """Rows of positions, counted from the `ends` [row, column]."""
    values = np.repeat(ends, rows.lengths, axis=0) - rows.reversed().values[:, columns]
    return rows._replace(values=values.astype(rows.values.dtype))
