"""The chart decoder, as an `Engine`."""

from collections.abc import Sequence

import numpy as np

from slt.core.arrays import Array, Ragged, frozen, row_numbers
from slt.core.engine import Constraints, KBestLists, Weights
from slt.core.errors import SltError
from slt.core.lattice import Lattice
from slt.decoder.batch import Batch, encode
from slt.decoder.beam import DEFAULT_SIZE
from slt.decoder.chart.beam import ChartBeam
from slt.decoder.chart.inputs import Labels, Pruning, Search
from slt.decoder.chart.search import decode_batch
from slt.decoder.chart.system import GLUE, ChartSystem
from slt.decoder.chart.workspace import RULES, Workspace, forget_rules, grown, new_workspace
from slt.decoder.driver import Driver, written_output
from slt.decoder.features import ngram_list
from slt.decoder.features.language_model import LanguageModel
from slt.decoder.workspace import ArenaFull
from slt.phrases.rules.grammar import gap_word

_NO_LIMIT = 1 << 28


class ChartDecoder(Driver[ChartSystem, Workspace]):
    """Time and memory are linear in a lattice's length, beyond the span limit."""

    def __init__(self, system: ChartSystem, beam: int | ChartBeam = DEFAULT_SIZE) -> None:
        super().__init__(system)
        self.beam, self._labels = beam, _labels_of(system)

    def with_weights(self, weights: Weights) -> "ChartDecoder":
        return ChartDecoder(self.system.with_weights(weights), self.beam)

    def _new_workspace(self) -> Workspace:
        system = self.system
        sizes = system.table.trie.words, system.labels, self._columns, system.language_models
        n_sides, n_labels, n_features, n_models = map(len, sizes)
        return new_workspace(n_sides, n_labels, n_features, n_models, self.weights[GLUE])

    def _decode(
        self,
        lattices: Sequence[Lattice],
        k: int,
        constraints: Sequence[Constraints],
        space: Workspace,
    ) -> tuple[KBestLists, Workspace]:
        batch = encode(self.system.table, lattices, constraints)
        models = self._target_models(batch)
        search, vocabulary = self._prepare(lattices, k, batch, models)
        space = _run(search, space)
        return self._collect(space, len(lattices), vocabulary), space

    def _prepare(
        self, lattices: Sequence[Lattice], k: int, batch: Batch, models: Sequence[LanguageModel]
    ) -> tuple[Search, Sequence[str]]:
        system, table = self.system, self.system.table
        arc_scores = self._score_arcs(lattices, batch, system.arc_scores)
        own_targets, vocabulary = self._own_targets(batch)
        search = Search(
            table.trie,
            table.rows,
            self._labels,
            self._pruning(k),
            batch.arc_offsets,
            batch.arcs,
            own_targets,
            np.array(batch.own_kinds, np.uint8),
            self._phrase_scores(),
            ngram_list.listed(models),
            np.array([model.ngrams.order for model in system.language_models], np.int64),
            arc_scores,
            self._columns[GLUE],
        )
        return search, vocabulary

    def _pruning(self, k: int) -> Pruning:
        beam = self.beam if isinstance(self.beam, ChartBeam) else ChartBeam.of_size(self.beam, k)
        scale = self.system.weight_scale or 1.0
        return Pruning(
            beam.pop_limit,
            beam.span_margin * scale,
            beam.forest_margin * scale,
            beam.margin * scale,
            beam.label_limit,
            self.system.rule_limit or _NO_LIMIT,
            self.system.span_limit or _NO_LIMIT,
            k,
        )

    def _collect(self, space: Workspace, n_lattices: int, vocabulary: Sequence[str]) -> KBestLists:
        arenas = "words", "path", "alignment", "phrases", "rows"
        offsets, features, parts = written_output(space, n_lattices, arenas)
        self._score_words(parts[0], vocabulary, features)
        names = list(self.weights)
        scores = self._weighted_sum(features, names)
        # The search adds in another order, and is a little off if a model lacks n-grams' suffixes.
        order = np.lexsort((-scores, row_numbers(offsets)))
        if (np.diff(order) < 0).any():
            scores, features, parts = scores[order], features[order], [p.take(order) for p in parts]
        return KBestLists(offsets, scores, names, features, vocabulary, *parts)

    def _score_words(self, words: Ragged, vocabulary: Sequence[str], features: Array) -> None:
        """Fill in the language models' columns."""
        distinct = np.flatnonzero(np.bincount(words.values))
        spelt = [vocabulary[word] for word in distinct.tolist()]
        ids = np.empty(len(vocabulary), np.int32)
        for model in self.system.language_models:
            ids[distinct] = model.encode(spelt)
            scores = model.ngrams.score_tokens(words._replace(values=ids[words.values]))
            totals = np.add.reduceat(scores.values, scores.offsets[:-1], dtype=np.float64)
            features[:, self._columns[model.name]] = totals


def _labels_of(system: ChartSystem) -> Labels:
    table, words = system.table, list(map(gap_word, system.labels))
    sources, targets = table.source_vocabulary.encode(words), table.target_vocabulary.encode(words)
    if min(sources.min(), targets.min()) < 0:
        raise SltError("the grammar's labels do not fit its rules")
    is_gap = np.zeros(len(table.target_vocabulary), np.bool_)
    is_gap[targets] = True
    return Labels(frozen(system.heads), sources, is_gap, np.array(system.unknown_labels, np.int32))


def _run(search: Search, space: Workspace) -> Workspace:
    """Decode a batch. The result is in the workspace returned, which may have had to grow."""
    space.state["lattices"] = 0
    forgotten_at = None
    while True:
        try:
            decode_batch(search, space)
        except ArenaFull:
            done, arena = int(space.state["lattices"][0]), int(space.state["full"][0])
            if arena == RULES and forgotten_at != done:
                forget_rules(space)  # A cache: it grows only if one lattice needs more.
                forgotten_at = done
            else:
                space = grown(space, arena)
        else:
            return space
