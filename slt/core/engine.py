"""The contract between a translation engine and everything that uses one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise
from math import isfinite
from typing import Protocol

from slt.core.arrays import Array, Ragged
from slt.core.errors import SltError
from slt.core.lattice import Lattice

Weights = Mapping[str, float]


def changed_weights(weights: Weights, changes: Weights) -> dict[str, float]:
    """`weights` in their order, with a user's `changes`, which are checked."""
    for name, weight in changes.items():
        if name not in weights:
            raise SltError(f"the model has no feature {name!r}; it has {', '.join(weights)}")
        if not isfinite(weight):
            raise SltError(f"the weight of {name} must be a finite number, not {weight}")
    return {name: float(changes.get(name, weight)) for name, weight in weights.items()}


@dataclass(frozen=True)
class Constraints:
    """What every translation of one lattice must obey."""

    translations: Mapping[int, Sequence[str]] = field(default_factory=dict)
    """The only translation of an arc, by arc number. It may have no words."""
    walls: Sequence[int] = ()
    """Nodes, shared by all paths, across which phrases are not reordered."""


@dataclass(frozen=True, slots=True)
class Candidate:
    """One translation of a lattice. Source positions count along `path`."""

    words: Sequence[str]
    path: Sequence[int]
    """The arcs that were translated, in spoken order, less the empty ones."""
    score: float
    features: Mapping[str, float]
    alignment: Sequence[Sequence[int]]
    """Pairs of a source and a target position."""
    phrases: Sequence[Sequence[int]]
    """Source start and end, then target start and end, of each phrase in target order."""


@dataclass(frozen=True)
class KBestLists:
    """The candidates of a batch of lattices, as columns, since tuning handles millions of them.

    Lattice `i` has rows `offsets[i]` to `offsets[i + 1]`: at least one, best first, no two with the
    same words. The columns are those of `Candidate`.
    """

    offsets: Array  # int64 [lattices + 1]
    scores: Array  # float64 [candidates]
    feature_names: Sequence[str]
    features: Array  # float64 [candidates, features]
    vocabulary: Sequence[str]
    words: Ragged  # ids in `vocabulary`, which may differ from batch to batch
    paths: Ragged
    alignments: Ragged  # values [links, 2]
    phrases: Ragged  # values [phrases, 4]
    rules: Ragged | None = None
    """int32: the table's row for each phrase pair or rule used, or -1 where none has it.

    Sparse features are functions of these. A phrase search gives one for each of `phrases`."""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[list[Candidate]]:
        """Each lattice's candidates, as records."""
        words = list(map(self.vocabulary.__getitem__, self.words.values.tolist()))
        candidates = map(
            Candidate,
            (words[start:end] for start, end in pairwise(self.words.offsets.tolist())),
            self.paths.to_lists(),
            self.scores.tolist(),
            (dict(zip(self.feature_names, row, strict=True)) for row in self.features.tolist()),
            self.alignments.to_lists(),
            self.phrases.to_lists(),
        )
        return (list(islice(candidates, end - start)) for start, end in pairwise(self.offsets))


class Engine(Protocol):
    """Translates lattices whose words are already in its model's form."""

    @property
    def weights(self) -> Weights:
        """A weight for each feature, in the order of `KBestLists.feature_names`."""

    def with_weights(self, weights: Weights) -> "Engine":
        """The same engine with these weights changed. It is cheap, and shares the model."""

    def decode(
        self,
        lattices: Sequence[Lattice],
        k: int = 1,
        constraints: Sequence[Constraints] | None = None,
    ) -> KBestLists:
        """Up to `k` candidates for each lattice, whatever else is in the batch. Thread-safe."""
