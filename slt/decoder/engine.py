"""The phrase decoder, as an `Engine`."""

from collections.abc import Sequence

import numpy as np

from slt.core.engine import Constraints, KBestLists, Weights
from slt.core.lattice import Lattice
from slt.decoder.batch import Batch, encode
from slt.decoder.beam import DEFAULT_SIZE, Beam
from slt.decoder.driver import Driver, written_output
from slt.decoder.features import distortion, ngram_list, reordering, sequence
from slt.decoder.features.language_model import LanguageModel
from slt.decoder.inputs import Pruning, Search
from slt.decoder.operations import WORDLESS
from slt.decoder.search import decode_batch
from slt.decoder.sequence_model import Sequences
from slt.decoder.system import PhraseSystem
from slt.decoder.workspace import ArenaFull, Workspace, forget_options, grown, new_workspace


class PhraseDecoder(Driver[PhraseSystem, Workspace]):
    """Memory grows with the square of a lattice's nodes: split or prune beyond thousands."""

    def __init__(self, system: PhraseSystem, beam: int | Beam = DEFAULT_SIZE) -> None:
        super().__init__(system)
        self.beam = beam
        self._n_models = len(system.language_models) + len(system.sequence_models)
        self._is_plain = self._n_models == 1 and not system.table.hierarchical

    def with_weights(self, weights: Weights) -> "PhraseDecoder":
        return PhraseDecoder(self.system.with_weights(weights), self.beam)

    def _new_workspace(self) -> Workspace:
        n_phrases = len(self.system.table.trie.words)
        return new_workspace(n_phrases, len(self._columns), self._n_models, self._is_plain)

    def _decode(
        self,
        lattices: Sequence[Lattice],
        k: int,
        constraints: Sequence[Constraints],
        space: Workspace,
    ) -> tuple[KBestLists, Workspace]:
        system = self.system
        batch = encode(system.table, lattices, constraints, system.walls_at_marks)
        own_sequences = system.sequences.of_own(batch.own_sources, batch.own_targets)
        models = [*self._target_models(batch), *self._sequence_models(own_sequences)]
        search, vocabulary = self._prepare(lattices, k, batch, models, own_sequences)
        space = _run(search, space)
        return self._collect(space, len(lattices), vocabulary), space

    def _sequence_models(self, own: Sequences) -> list[LanguageModel]:
        parts = zip(own.models, self.system.sequences.steps, own.steps, strict=True)
        return [
            LanguageModel(m.ngrams, steps, own_steps, self.weights[m.name], self._columns[m.name])
            for m, steps, own_steps in parts
        ]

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
        arc_scores = self._score_arcs(lattices, batch, self.system.arc_scores)
        own_targets, vocabulary = self._own_targets(batch)
        listed = ngram_list.listed(models)
        search = Search(
            table.trie,
            table.rows,
            self._pruning(k),
            batch.arc_offsets,
            batch.arcs,
            own_targets,
            np.array(batch.own_kinds, np.uint8),
            self._phrase_scores(),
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
            arc_scores,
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
        arenas, names = ("words", "path", "links", "phrases"), list(self.weights)
        offsets, features, parts = written_output(space, n_lattices, arenas)
        words, paths, links, phrases = parts
        scores = self._weighted_sum(features, names)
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
