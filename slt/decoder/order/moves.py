"""Moves: other orders for stretches of source words."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.stored import Stored
from slt.core.trees import Tree


class Moves(NamedTuple):
    """Positions count the words of all the sentences together. Moves may overlap."""

    starts: Array  # int64 [moves], ascending
    orders: Ragged  # int64: the positions from the start on, in their new order
    log_odds: Array  # float64 [moves]: against leaving the words as they are

    @classmethod
    def of_swaps(cls, starts: Array, middles: Array, ends: Array, log_odds: Array) -> "Moves":
        """Each exchanges the words before its middle with those after."""
        rank = np.argsort(starts, kind="stable")
        starts, middles, lengths = starts[rank], middles[rank], (ends - starts)[rank]
        offsets = offsets_of(lengths)
        turned = np.arange(offsets[-1]) + np.repeat(middles - starts - offsets[:-1], lengths)
        values = np.repeat(starts, lengths) + turned % np.repeat(lengths, lengths)
        return cls(starts, Ragged(offsets, values), log_odds[rank])

    @classmethod
    def of_order(cls, order: Array, log_odds: Array) -> "Moves":
        """The shortest independent stretches of a permutation. Each sums its words' `log_odds`."""
        ends = np.flatnonzero(np.maximum.accumulate(order) == np.arange(len(order))) + 1
        stretches = Ragged(np.append(0, ends), order)
        sums = np.add.reduceat(log_odds, stretches.offsets[:-1])
        return cls(stretches.offsets[:-1], stretches, sums).take(stretches.lengths > 1)

    def take(self, kept: Array) -> "Moves":
        """`kept` is bool [moves]."""
        return Moves(self.starts[kept], self.orders.take(np.flatnonzero(kept)), self.log_odds[kept])

    def order(self, n_words: int) -> Array:
        """All positions in their order after these moves, which must not overlap."""
        order = np.arange(n_words)
        order[np.sort(self.orders.values)] = self.orders.values
        return order


class Sentences(NamedTuple):
    words: Ragged  # ids in `vocabulary`
    vocabulary: list[str]
    trees: Sequence[Tree | None] = ()
    """For rules that need them. A tree's leaves are its sentence's words."""


class Rules(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def needs_trees(self) -> bool: ...

    def moves(self, sentences: Sentences) -> Moves:
        """A sentence's moves do not depend on the other sentences."""

    def store(self) -> Stored: ...
