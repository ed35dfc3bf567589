"""The phrase decoder, as an `Engine`."""

from collections.abc import Sequence
from itertools import chain
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

from slt.core.arrays import Array, Ragged, frozen, offsets_of
from slt.core.engine import Constraints, KBestLists, Weights
from slt.core.errors import SltError
from slt.core.lattice import Lattice
from slt.core.vocabulary import Vocabulary
from slt.decoder.batch import Batch, encode
from slt.decoder.beam import DEFAULT_SIZE, Beam
from slt.decoder.features import distortion, ngram_list, phrase, recogniser, reordering, sequence
from slt.decoder.features.language_model import LanguageModel, score_phrases
from slt.decoder.inputs import Pruning, Search
from slt.decoder.operations import WORDLESS
from slt.decoder.records import EMPTY_ARC
from slt.decoder.search import decode_batch
from slt.decoder.sequence_model import Sequences
from slt.decoder.system import PhraseSystem
from slt.decoder.workspace import ArenaFull, Workspace, forget_options, grown, new_workspace


class PhraseDecoder:
    """Memory grows with the square of a lattice's nodes: split or prune beyond thousands."""

    def __init__(self, system: PhraseSystem, beam: int | Beam = DEFAULT_SIZE) -> None:
        self.system, self.beam = system, beam
        self._columns = {name: column for column, name in enumerate(system.weights)}
        self._idle: SimpleQueue[Workspace] = SimpleQueue()
        self._n_models = len(system.language_models) + len(system.sequence_models)
        self._is_plain = self._n_models == 1 and not system.table.hierarchical

    @property
    def weights(self) -> Weights:
        return self.system.weights

    def with_weights(self, weights: Weights) -> "PhraseDecoder":
        return PhraseDecoder(self.system.with_weights(weights), self.beam)

    def decode(
        self,
        lattices: Sequence[Lattice],
        k: int = 1,
        constraints: Sequence[Constraints] | None = None,
    ) -> KBestLists:
        if k < 1:
            raise ValueError("k must be at least 1")
        system = self.system
        with np.errstate(over="ignore", invalid="ignore"):
            batch = encode(system.table, lattices, constraints or (), system.walls_at_marks)
            own_sequences = system.sequences.of_own(batch.own_sources, batch.own_targets)
            models = self._models(batch, own_sequences)  # The search has only their addresses.
            search, vocabulary = self._prepare(lattices, k, batch, models, own_sequences)
            space = _run(search, self._workspace())
            lists = self._collect(space, len(lattices), vocabulary)
        self._idle.put(space)
        if not (np.diff(lists.offsets).all() and np.isfinite(lists.scores).all()):
            raise SltError("scores overflow: a weight or a recogniser's score is far too large")
        return lists

    def _workspace(self) -> Workspace:
        try:
            return self._idle.get_nowait()
        except Empty:
            n_phrases = len(self.system.table.trie.words)
            return new_workspace(n_phrases, len(self._columns), self._n_models, self._is_plain)

    def _weights_of(self, names: Sequence[str]) -> Array:
        return np.array([self.weights.get(name, 0.0) for name in names])

    def _models(self, batch: Batch, own: Sequences) -> list[LanguageModel]:
        """The n-gram models: those of the target, and then those of operations."""
        offsets = offsets_of(map(len, batch.own_targets))
        words, sequences = list(chain.from_iterable(batch.own_targets)), self.system.sequences
        parts = []
        for target in self.system.language_models:
            own_steps = score_phrases(target.ngrams.table, Ragged(offsets, target.encode(words)))
            parts.append((target.name, (target.ngrams.table, target.steps, own_steps)))
        for model, steps, own_steps in zip(own.models, sequences.steps, own.steps, strict=True):
            parts.append((model.name, (model.ngrams, steps, own_steps)))
        return [LanguageModel(*held, self.weights[n], self._columns[n]) for n, held in parts]

    def _sequence_scores(
        self, models: Sequence[LanguageModel], own: Sequences
    ) -> sequence.SequenceScores:
        first, weights = len(self.system.language_models), self._weights_of(sequence.COUNTS)
        ids = np.array([model.wordless_ids() for model in own.models], np.int32)
        ids = ids.reshape(-1, WORDLESS)
        guesses = sequence.guess_moves(models[first:], ids, weights)
        shapes, column = self.system.sequences.shapes, self._columns.get(sequence.COUNTS[0], 0)
        return sequence.SequenceScores(first, ids, shapes, own.shapes, guesses, weights, column)

    def _prepare(
        self,
        lattices: Sequence[Lattice],
        k: int,
        batch: Batch,
        models: Sequence[LanguageModel],
        own_sequences: Sequences,
    ) -> tuple[Search, Sequence[str]]:
        table, columns, weights = self.system.table, self._columns, self.weights
        further = self.system.arc_scores
        arc_values = recogniser.arc_values(lattices, batch.arcs["word"] != EMPTY_ARC, further)
        batch.arcs["score"] = _weighted_sum(
            arc_values, self._weights_of([*recogniser.NAMES, *further])
        )

        own_offsets = frozen(offsets_of(map(len, batch.own_targets)))
        own_words = list(chain.from_iterable(batch.own_targets))
        vocabulary = _Extended(table.target_vocabulary, own_words)
        listed = ngram_list.listed(models)
        phrase_names = [*table.score_names, *phrase.PENALTIES]
        search = Search(
            table.trie,
            table.rows,
            self._pruning(k),
            batch.arc_offsets,
            batch.arcs,
            Ragged(own_offsets, frozen(vocabulary.own_ids)),
            np.array(batch.own_kinds, np.uint8),
            phrase.PhraseScores(
                table.rows.scores, self._weights_of(phrase_names), columns[phrase_names[0]]
            ),
            (listed[0],) if self._is_plain else listed,
            None if self._is_plain else self._sequence_scores(models, own_sequences),
            distortion.Distortion(weights[distortion.NAME], columns[distortion.NAME]),
            reordering.Reordering(
                table.rows.reordering_of,
                table.rows.reorderings,
                self._weights_of(table.reordering_names),
                columns[distortion.NAME] + 1,
                table.hierarchical,
            ),
            recogniser.ArcScores(arc_values, columns[recogniser.NAMES[0]]),
        )
        return search, vocabulary

    def _pruning(self, k: int) -> Pruning:
        given = self.beam
        beam = given if isinstance(given, Beam) else Beam.of_size(given, k, self._n_models)
        scale, limit = self.system.weight_scale or 1.0, self.system.distortion_limit
        return Pruning(
            beam.stack_size,
            beam.margin * scale,
            beam.slack * scale,
            beam.edge_margin * scale,
            self.system.table_limit or len(self.system.table),
            distortion.NO_LIMIT if limit is None else limit,
            bool(self.system.walls_at_marks),
            k,
        )

    def _collect(self, space: Workspace, n_lattices: int, vocabulary: Sequence[str]) -> KBestLists:
        offsets = space.list_ends[: n_lattices + 1].copy()
        ends, features = space.candidates[: offsets[-1] + 1], space.features[: offsets[-1]].copy()
        words, paths, links, phrases = (
            Ragged(ends[name].copy(), getattr(space, name)[: ends[name][-1]].copy())
            for name in ("words", "path", "links", "phrases")
        )
        names = list(self.weights)
        scores = _weighted_sum(features, self._weights_of(names))
        spans, rules = (phrases._replace(values=phrases.values[:, at]) for at in (slice(4), 4))
        return KBestLists(
            offsets, scores, names, features, vocabulary, words, paths, links, spans, rules
        )


def _run(search: Search, space: Workspace) -> Workspace:
    """Decode a batch. The result is in the workspace returned, which may have had to grow."""
    space.state["lattices"] = 0
    forgotten_at = None
    while True:
        try:
            decode_batch(search, space)
        except ArenaFull as full:
            done = int(space.state["lattices"][0])
            if full.args[0] == "options" and forgotten_at != done:
                forget_options(space)  # A cache: it grows only if one lattice needs more.
                forgotten_at = done
            else:
                space = grown(space, full.args[0])
        else:
            return space


def _weighted_sum(values: Array, weights: Array) -> Array:
    # Not a matrix product, whose rounding depends on a row's place in the batch.
    return (values * weights).sum(axis=1)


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
