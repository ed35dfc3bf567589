"""Counts, scores and prunes the phrase pairs of one shard of source phrases."""

from dataclasses import dataclass

import numpy as np

from slt.core.arrays import Array, Ragged, frozen, offsets_of
from slt.core.jit import kernel
from slt.core.sorting import sort_descending
from slt.lm.keys import KeyNumbers
from slt.phrases.assembly import Part, Patterns, local_trie
from slt.phrases.bitext import Side
from slt.phrases.census import Census
from slt.phrases.evidence import gather_evidence, list_links
from slt.phrases.instances import find_instances, find_loose_instances
from slt.phrases.settings import ExtractionSettings
from slt.phrases.shards import Shard
from slt.phrases.table import LOWEST_SCORE

_REORDERING_SMOOTHING = 0.5
_COUNT_MIXERS = np.random.SeedSequence(0).generate_state(8, np.uint64) | np.uint64(1)


@dataclass(frozen=True)
class Scorer:
    source: Side
    target: Side
    census: Census
    settings: ExtractionSettings

    def score(self, shard: Shard) -> Part | None:
        """The shard's rows of the table, if it has any."""
        instances = self._instances(shard)
        if not len(instances):
            return None
        source_of, source_examples = _number(instances["source"])
        pair_of, examples = _number(instances["pair"])
        evidence = gather_evidence(
            self.source, self.target, instances, pair_of, len(examples), self.settings.hierarchical
        )
        pairs, sources = instances.take(evidence.typical), source_of[examples]
        scores = self._scores(
            pairs, np.bincount(pair_of), np.bincount(source_of)[sources], evidence.lexical
        )

        phrases = instances.take(source_examples)
        trie, nodes = local_trie(
            _words(self.source, phrases["source_start"], phrases["source_length"])
        )
        limit = self.settings.max_translations if self.settings.prune else len(pairs)
        kept, row_counts = _best_of_each(nodes[sources], len(trie.words), scores, limit)
        pairs = pairs.take(kept)
        alignment_of, examples = _number(evidence.alignments[kept])
        links = list_links(self.source, pairs.take(examples))
        return Part(
            trie,
            row_counts,
            _words(self.target, pairs["target_start"], pairs["target_length"]),
            scores.take(kept, axis=0),
            Patterns(alignment_of, evidence.alignments[kept[examples]], links),
            _reorderings(evidence.orientations.take(kept, axis=0)),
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
        joint = self.census.good_turing(counts) if self.settings.good_turing else counts
        scores = np.empty((len(pairs), 4), np.float32)
        scores[:, 1::2] = np.maximum(lexical, LOWEST_SCORE)
        prior = self.settings.lexical_prior
        for column, totals in ((0, target_counts), (2, source_counts)):
            expected = prior * np.exp(scores[:, column + 1])
            scores[:, column] = np.log((joint + expected) / (totals + prior))
        return scores


def _number(digests: Array) -> tuple[Array, Array]:
    """A number for each digest, in order of appearance, and where each number first appears."""
    return KeyNumbers(len(digests)).add(digests)


def _words(side: Side, starts: Array, lengths: Array) -> Ragged:
    offsets = offsets_of(lengths)
    positions = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
    return Ragged(offsets, side.tokens["word"][positions])


def _best_of_each(nodes: Array, n_nodes: int, scores: Array, limit: int) -> tuple[Array, Array]:
    """The best pairs of each node in turn, and how many each node has."""
    counts = np.bincount(nodes, minlength=n_nodes)
    order = np.sort(nodes << 32 | np.arange(len(nodes))) & 0xFFFFFFFF
    totals = scores[:, 0] + scores[:, 1] + scores[:, 2] + scores[:, 3]
    offsets = offsets_of(counts)
    _sort_rows(offsets, totals[order], order)
    ranks = np.arange(len(order)) - np.repeat(offsets[:-1], counts)
    return order[ranks < limit], np.minimum(counts, limit)


@kernel
def _sort_rows(offsets: Array, keys: Array, items: Array) -> None:
    for row in range(len(offsets) - 1):
        start, end = offsets[row], offsets[row + 1]
        sort_descending(keys[start:end], items[start:end], end - start)


def _reorderings(orientations: Array) -> Patterns:
    width = orientations.shape[1]
    digests = orientations.astype(np.uint64) @ _COUNT_MIXERS[:width]
    pattern_of, examples = _number(digests)
    counts = orientations[examples].reshape(-1, width // 2) + _REORDERING_SMOOTHING
    scores = np.log(counts / counts.sum(axis=1, keepdims=True)).astype(np.float32)
    rows = Ragged(np.arange(0, scores.size + 1, width), scores.ravel())
    return Patterns(pattern_of, digests[examples], rows)
