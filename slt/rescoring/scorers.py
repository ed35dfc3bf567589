"""What a scorer of the second pass is given, and what it gives."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, Protocol

import numpy as np

from slt.core.arrays import Array, Ragged, frozen, offsets_of, row_numbers
from slt.core.engine import KBestLists
from slt.core.lattice import Lattice
from slt.core.stored import Stored
from slt.core.vocabulary import Vocabulary


class Sentences(NamedTuple):
    """A row for each candidate. `words` has few that no row uses, so it is quick to look up."""

    rows: Ragged
    words: Sequence[str]

    def renumbered(self, ids: Array) -> Ragged:
        """The rows, given another id for each of `words`."""
        return Ragged(frozen(self.rows.offsets), frozen(ids[self.rows.values]))

    def in_ids_of(self, vocabulary: Vocabulary) -> Ragged:
        """A word that the vocabulary lacks is -1."""
        return self.renumbered(vocabulary.encode(self.words))


class Scorer(Protocol):
    @property
    def names(self) -> Sequence[str]:
        """Its features."""

    def score(self, sources: Sentences, targets: Sentences) -> Array:
        """[candidates, names]. A row depends on no other. Thread-safe."""

    def store(self) -> Stored: ...


def sides_of(lattices: Sequence[Lattice], lists: KBestLists) -> tuple[Sentences, Sentences]:
    """The words of each candidate's path, and its own."""
    heard = Vocabulary()
    arcs = heard.add(list(chain.from_iterable(lattice.words for lattice in lattices)))
    first_arcs = offsets_of(len(lattice.words) for lattice in lattices)[:-1]
    paths = lists.paths.values + np.repeat(first_arcs, np.diff(lists.paths.offsets[lists.offsets]))
    is_used = np.zeros(len(lists.vocabulary), bool)
    is_used[lists.words.values] = True
    used = np.flatnonzero(is_used)
    ids = np.empty(len(is_used), np.int32)
    ids[used] = np.arange(len(used))
    return (
        Sentences(lists.paths._replace(values=arcs[paths]), heard.words),
        Sentences(
            lists.words._replace(values=ids[lists.words.values]),
            [lists.vocabulary[word] for word in used.tolist()],
        ),
    )


def row_sums(rows: Ragged) -> Array:
    sums = np.bincount(rows.row_numbers(), rows.values, rows.n_rows)
    return sums.astype(np.float64, copy=False)


def best_of_each(offsets: Array, scores: Array, k: int) -> Ragged:
    """The `k` best rows of each list, best first. Of equals, the earlier wins."""
    lists = row_numbers(offsets)
    order = np.lexsort((-scores, lists))
    kept = order[np.arange(len(order)) - offsets[lists] < k]
    return Ragged(offsets_of(np.minimum(np.diff(offsets), k)), kept)
