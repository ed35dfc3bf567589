"""Counts, scores and prunes the phrase pairs of one shard of source phrases."""

from dataclasses import dataclass

import numpy as np

from slt.core.arrays import Array, Ragged, frozen
from slt.lm.keys import KeyNumbers
from slt.phrases.assembly import Part, Patterns, local_trie
from slt.phrases.bitext import Side
from slt.phrases.census import Census
from slt.phrases.class_scores import ClassScorer
from slt.phrases.corpora import Corpora
from slt.phrases.corpus_scores import CorpusCounts, CorpusScorer
from slt.phrases.discounting import good_turing
from slt.phrases.evidence import gather_evidence, list_links
from slt.phrases.indicators import corpus_indicators, count_indicators
from slt.phrases.instances import find_instances, find_loose_instances
from slt.phrases.pruning import best_translations
from slt.phrases.settings import ExtractionSettings
from slt.phrases.shards import Shard
from slt.phrases.table import LOWEST_SCORE, MOSES_SCORES

_REORDERING_SMOOTHING = 0.5
_COUNT_MIXERS = np.random.SeedSequence(0).generate_state(16, np.uint64) | np.uint64(1)


@dataclass(frozen=True)
class Scorer:
    source: Side
    target: Side
    census: Census
    settings: ExtractionSettings
    corpora: Corpora | None = None
    corpus_scorer: CorpusScorer | None = None
    classes: ClassScorer | None = None

    def score(self, shard: Shard) -> Part | None:
        """The shard's rows of the table, if it has any."""
        # Those that are dropped come last, and add only to the counts of source phrases.
        everything = instances = self._instances(shard)
        if not self.settings.singletons:
            instances, dropped = _part_singletons(everything)
            everything = np.concatenate([instances, dropped], dtype=instances.dtype)
        if not len(instances):
            return None
        source_of, source_examples = _number(everything["source"])
        pair_of, examples = _number(instances["pair"])
        evidence = gather_evidence(
            self.source, self.target, instances, pair_of, len(examples), self.settings.hierarchical
        )
        pairs, sources = instances.take(evidence.typical), source_of[examples]
        counts = np.bincount(pair_of)
        scores = self._scores(pairs, counts, np.bincount(source_of)[sources], evidence.lexical)
        columns = count_indicators(counts) if self.settings.count_classes else {}
        if self.corpora:
            starts = everything["source_start"]
            joint = self.corpora.count(pair_of, len(pairs), starts[: len(instances)])
            totals = self.corpora.count(source_of, len(source_examples), starts)
            scores, more = self._by_corpus(pairs, joint, totals.take(sources, axis=0), scores)
            columns |= more

        phrases = instances.take(source_examples[source_examples < len(instances)])
        trie, nodes = local_trie(
            _words(self.source, phrases["source_start"], phrases["source_length"])
        )
        limit = self.settings.max_translations if self.settings.prune else len(pairs)
        kept, row_counts = best_translations(nodes[sources], len(trie.words), scores, limit)
        columns = {name: column[kept] for name, column in columns.items()}
        pairs, orientations = pairs.take(kept), evidence.orientations.take(kept, axis=0)
        if self.classes:
            more, orientations = self.classes.score(pairs, counts[kept], orientations)
            columns |= more
        alignment_of, examples = _number(evidence.alignments[kept])
        links = list_links(self.source, pairs.take(examples))
        return Part(
            trie,
            row_counts,
            _words(self.target, pairs["target_start"], pairs["target_length"]),
            _side_by_side(scores.take(kept, axis=0), columns),
            Patterns(alignment_of, evidence.alignments[kept[examples]], links),
            _reorderings(orientations, evidence.orientations.shape[1] // 2),
            (*MOSES_SCORES, *columns),
        )

    def _instances(self, shard: Shard) -> Array:
        instances = find_instances(self.source, self.target, shard, self.settings.max_length)
        if not self.settings.prune:
            return instances
        if shard.longest == 1:
            words = self.source.tokens["word"]
            lacking = ~np.isin(words[shard.positions], words[instances["source_start"]])
            loose = find_loose_instances(self.source, self.target, frozen(shard.positions[lacking]))
            return np.concatenate([instances, loose], dtype=instances.dtype)
        source_of, examples = _number(instances["source"])
        starts = instances["source_start"]
        recurs = instances["source_length"][examples] <= self.settings.max_singleton_length
        recurs[source_of[starts != starts[examples][source_of]]] = True
        return instances.compress(recurs[source_of])

    def _scores(self, pairs: Array, counts: Array, source_counts: Array, lexical: Array) -> Array:
        """float32 [pairs, MOSES_SCORES]."""
        # The census has not seen loose pairs.
        target_counts = self.census.target_counts(pairs["target"]) + counts * pairs["loose"]
        joint = self._discounted(counts) if self.settings.good_turing else counts
        scores = np.empty((len(pairs), 4), np.float32)
        scores[:, 1::2] = np.maximum(lexical, LOWEST_SCORE)
        prior = self.settings.lexical_prior
        for column, totals in ((0, target_counts), (2, source_counts)):
            expected = prior * np.exp(scores[:, column + 1])
            scores[:, column] = np.log((joint + expected) / (totals + prior))
        return scores

    def _discounted(self, counts: Array) -> Array:
        return good_turing(counts, self.census.counts_of_counts)

    def _by_corpus(
        self, pairs: Array, joint: Array, source_counts: Array, scores: Array
    ) -> tuple[Array, dict[str, Array]]:
        """The pairs' scores once adapted, and further columns. Counts are [pairs, corpora]."""
        settings = self.settings
        columns = corpus_indicators(
            joint[:, : None if settings.corpus_indicators else settings.separate_tables]
        )
        if not self.corpus_scorer:
            return scores, columns
        target_of, examples = _number(pairs["target"])
        target_counts = self.census.repeated.rows(pairs["target"][examples], joint.shape[1])
        target_counts = target_counts.take(target_of, axis=0) + joint * pairs["loose"][:, None]
        counts = CorpusCounts(joint, np.maximum(target_counts, joint), source_counts)
        if settings.good_turing:
            pooled = joint.sum(axis=1, keepdims=True)
            counts = counts._replace(joint=joint * (self._discounted(pooled) / pooled))
        scores, more = self.corpus_scorer.score(pairs, counts, scores)
        return scores, columns | more


def _part_singletons(instances: Array) -> tuple[Array, Array]:
    """The instances that stay, and those of pairs seen once that go."""
    pair_of, (source_of, examples) = _number(instances["pair"])[0], _number(instances["source"])
    stays = np.bincount(pair_of)[pair_of] > 1
    has_other = np.bincount(source_of[stays], minlength=len(examples)) > 0
    stays |= (instances["source_length"] == 1) & ~has_other[source_of]
    return instances.compress(stays), instances.compress(~stays)


def _side_by_side(scores: Array, columns: dict[str, Array]) -> Array:
    if not columns:
        return scores
    return np.hstack([scores, np.array(list(columns.values()), np.float32).T])


def _number(digests: Array) -> tuple[Array, Array]:
    """A number for each digest, in order of appearance, and where each number first appears."""
    return KeyNumbers(len(digests)).add(digests)


def _words(side: Side, starts: Array, lengths: Array) -> Ragged:
    return Ragged.of_spans(side.tokens["word"], starts, lengths)


def _reorderings(orientations: Array, n_orientations: int) -> Patterns:
    width = orientations.shape[1]
    digests = orientations.astype(np.uint64) @ _COUNT_MIXERS[:width]
    pattern_of, examples = _number(digests)
    counts = orientations[examples].reshape(-1, n_orientations) + _REORDERING_SMOOTHING
    scores = np.log(counts / counts.sum(axis=1, keepdims=True)).astype(np.float32)
    rows = Ragged(np.arange(0, scores.size + 1, width), scores.ravel())
    return Patterns(pattern_of, digests[examples], rows)
