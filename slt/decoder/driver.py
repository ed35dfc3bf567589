"""What the phrase and chart decoders both do in Python, before and after their searches."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import chain
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar

import numpy as np

from slt.core.arrays import Array, Ragged, frozen, offsets_of
from slt.core.engine import Constraints, KBestLists, Weights
from slt.core.errors import SltError
from slt.core.lattice import Lattice
from slt.core.vocabulary import Vocabulary
from slt.decoder.base import System
from slt.decoder.batch import Batch
from slt.decoder.features import phrase, recogniser
from slt.decoder.features.language_model import LanguageModel, score_phrases
from slt.decoder.records import EMPTY_ARC

OwnSystem = TypeVar("OwnSystem", bound=System)
Space = TypeVar("Space")


class Driver(ABC, Generic[OwnSystem, Space]):
    """Each call borrows a workspace, so any number of threads may decode at once."""

    def __init__(self, system: OwnSystem) -> None:
        self.system = system
        self._columns = {name: column for column, name in enumerate(system.weights)}
        self._idle: SimpleQueue[Space] = SimpleQueue()

    @property
    def weights(self) -> Weights:
        return self.system.weights

    def decode(
        self,
        lattices: Sequence[Lattice],
        k: int = 1,
        constraints: Sequence[Constraints] | None = None,
    ) -> KBestLists:
        if k < 1:
            raise ValueError("k must be at least 1")
        with np.errstate(over="ignore", invalid="ignore"):
            lists, space = self._decode(lattices, k, constraints or (), self._workspace())
        self._idle.put(space)
        if not (np.diff(lists.offsets).all() and np.isfinite(lists.scores).all()):
            raise SltError("scores overflow: a weight or a recogniser's score is far too large")
        return lists

    def _workspace(self) -> Space:
        try:
            return self._idle.get_nowait()
        except Empty:
            return self._new_workspace()

    @abstractmethod
    def _new_workspace(self) -> Space: ...

    @abstractmethod
    def _decode(
        self, lattices: Sequence[Lattice], k: int, constraints: Sequence[Constraints], space: Space
    ) -> tuple[KBestLists, Space]:
        """The lists, and the workspace, which may have had to grow."""

    def _weights_of(self, names: Sequence[str]) -> Array:
        return np.array([self.weights.get(name, 0.0) for name in names])

    def _weighted_sum(self, values: Array, names: Sequence[str]) -> Array:
        # Not a matrix product, whose rounding depends on a row's place in the batch.
        return (values * self._weights_of(names)).sum(axis=1)

    def _target_models(self, batch: Batch) -> list[LanguageModel]:
        """A search has only their addresses, so they must be kept until it ends."""
        offsets, words = _own_words(batch)
        return [
            LanguageModel(
                model.ngrams.table,
                model.steps,
                score_phrases(model.ngrams.table, Ragged(offsets, model.encode(words))),
                self.weights[model.name],
                self._columns[model.name],
            )
            for model in self.system.language_models
        ]

    def _phrase_scores(self) -> phrase.PhraseScores:
        table = self.system.table
        names = [*table.score_names, *phrase.PENALTIES]
        weights, column = self._weights_of(names), self._columns[names[0]]
        return phrase.PhraseScores(table.rows.scores, weights, column)

    def _score_arcs(
        self, lattices: Sequence[Lattice], batch: Batch, further: Sequence[str]
    ) -> recogniser.ArcScores:
        """The features of the batch's arcs, which are given their weighted sums."""
        values = recogniser.arc_values(lattices, batch.arcs["word"] != EMPTY_ARC, further)
        batch.arcs["score"] = self._weighted_sum(values, [*recogniser.NAMES, *further])
        return recogniser.ArcScores(values, self._columns[recogniser.NAMES[0]])

    def _own_targets(self, batch: Batch) -> tuple[Ragged, Sequence[str]]:
        """The batch's own translations, and the vocabulary of all that it can be given."""
        offsets, words = _own_words(batch)
        vocabulary = _Extended(self.system.table.target_vocabulary, words)
        return Ragged(frozen(offsets), frozen(vocabulary.own_ids)), vocabulary


def written_output(
    space: Any, n_lattices: int, arenas: Sequence[str]
) -> tuple[Array, Array, list[Ragged]]:
    """Copies of a workspace's list offsets, its features, and each candidate's part of `arenas`."""
    offsets = space.list_ends[: n_lattices + 1].copy()
    ends, features = space.candidates[: offsets[-1] + 1], space.features[: offsets[-1]].copy()
    parts = [Ragged(ends[n].copy(), getattr(space, n)[: ends[n][-1]].copy()) for n in arenas]
    return offsets, features, parts


def _own_words(batch: Batch) -> tuple[Array, list[str]]:
    return offsets_of(map(len, batch.own_targets)), list(chain.from_iterable(batch.own_targets))


class _Extended(Sequence[str]):
    """The table's target words, followed by those that only one batch has."""

    def __init__(self, vocabulary: Vocabulary, own_words: Sequence[str]) -> None:
        self._known, self._added = vocabulary.words, Vocabulary()
        self.own_ids = vocabulary.encode(own_words)
        new = [word for word in own_words if word not in vocabulary]
        self.own_ids[self.own_ids < 0] = len(self._known) + self._added.add(new)

    def __len__(self) -> int:
        return len(self._known) + len(self._added)

    def __getitem__(self, index: Any) -> Any:
        known = self._known
        return known[index] if index < len(known) else self._added.words[index - len(known)]
