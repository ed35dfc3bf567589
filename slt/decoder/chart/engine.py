"""The chart decoder, as an `Engine`."""

from collections.abc import Sequence
from itertools import chain
from queue import Empty, SimpleQueue

import numpy as np

from slt.core.arrays import Array, Ragged, frozen, offsets_of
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
from slt.decoder.engine import _Extended, _weighted_sum
from slt.decoder.features import ngram_list, phrase, recogniser
from slt.decoder.features.language_model import LanguageModel, score_phrases
from slt.decoder.records import EMPTY_ARC
from slt.decoder.workspace import ArenaFull
from slt.phrases.rules.grammar import gap_word

_NO_LIMIT = 1 << 28


class ChartDecoder:
    """Time and memory are linear in a lattice's length, beyond the span limit."""

    def __init__(self, system: ChartSystem, beam: int | ChartBeam = DEFAULT_SIZE) -> None:
        self.system, self.beam = system, beam
        self._columns = {name: column for column, name in enumerate(system.weights)}
        self._labels = _labels_of(system)
        self._idle: SimpleQueue[Workspace] = SimpleQueue()

    @property
    def weights(self) -> Weights:
        return self.system.weights

    def with_weights(self, weights: Weights) -> "ChartDecoder":
        return ChartDecoder(self.system.with_weights(weights), self.beam)

    def decode(
        self,
        lattices: Sequence[Lattice],
        k: int = 1,
        constraints: Sequence[Constraints] | None = None,
    ) -> KBestLists:
        if k < 1:
            raise ValueError("k must be at least 1")
        with np.errstate(over="ignore", invalid="ignore"):
            batch = encode(self.system.table, lattices, constraints or ())
            models = self._models(batch)  # The search has only their addresses.
            search, vocabulary = self._prepare(lattices, k, batch, models)
            space = _run(search, self._workspace())
            lists = self._collect(space, len(lattices), vocabulary)
        self._idle.put(space)
        if not np.isfinite(lists.scores).all():
            raise SltError("scores overflow: a weight or a recogniser's score is far too large")
        return lists

    def _workspace(self) -> Workspace:
        try:
            return self._idle.get_nowait()
        except Empty:
            system = self.system
            sizes = system.table.trie.words, system.labels, self._columns, system.language_models
            n_sides, n_labels, n_features, n_models = map(len, sizes)
            return new_workspace(n_sides, n_labels, n_features, n_models, self.weights[GLUE])

    def _weights_of(self, names: Sequence[str]) -> Array:
        return np.array([self.weights[name] for name in names])

    def _models(self, batch: Batch) -> list[LanguageModel]:
        offsets, words = offsets_of(map(len, batch.own_targets)), list(chain(*batch.own_targets))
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

    def _prepare(
        self, lattices: Sequence[Lattice], k: int, batch: Batch, models: Sequence[LanguageModel]
    ) -> tuple[Search, Sequence[str]]:
        system, table, columns = self.system, self.system.table, self._columns
        values = recogniser.arc_values(lattices, batch.arcs["word"] != EMPTY_ARC, system.arc_scores)
        arc_names = [*recogniser.NAMES, *system.arc_scores]
        batch.arcs["score"] = _weighted_sum(values, self._weights_of(arc_names))

        own_offsets = frozen(offsets_of(map(len, batch.own_targets)))
        vocabulary = _Extended(table.target_vocabulary, list(chain(*batch.own_targets)))
        names = [*table.score_names, *phrase.PENALTIES]
        search = Search(
            table.trie,
            table.rows,
            self._labels,
            self._pruning(k),
            batch.arc_offsets,
            batch.arcs,
            Ragged(own_offsets, frozen(vocabulary.own_ids)),
            np.array(batch.own_kinds, np.uint8),
            phrase.PhraseScores(table.rows.scores, self._weights_of(names), columns[names[0]]),
            ngram_list.listed(models),
            np.array([model.ngrams.order for model in system.language_models], np.int64),
            recogniser.ArcScores(values, columns[arc_names[0]]),
            columns[GLUE],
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
        offsets = space.list_ends[: n_lattices + 1].copy()
        ends, features = space.candidates[: offsets[-1] + 1], space.features[: offsets[-1]].copy()
        parts = [
            Ragged(ends[field].copy(), getattr(space, field)[: ends[field][-1]].copy())
            for field in ("words", "path", "alignment", "phrases", "rows")
        ]
        self._score_words(parts[0], vocabulary, features)
        names = list(self.weights)
        scores = _weighted_sum(features, self._weights_of(names))
        # The search adds in another order, and is a little off if a model lacks n-grams' suffixes.
        order = np.lexsort((-scores, np.repeat(np.arange(n_lattices), np.diff(offsets))))
        if (np.diff(order) < 0).any():
            scores, features, parts = scores[order], features[order], [p.take(order) for p in parts]
        return KBestLists(offsets, scores, names, features, vocabulary, *parts)

    def _score_words(self, words: Ragged, vocabulary: Sequence[str], features: Array) -> None:
        """Fill in the language models' columns."""
        distinct = np.flatnonzero(np.bincount(words.values))
        spelt, ids = (
            [vocabulary[word] for word in distinct.tolist()],
            np.empty(len(vocabulary), "i4"),
        )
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
