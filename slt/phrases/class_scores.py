"""Scores a phrase pair by the counts of its words' classes (Wuebker and others 2013)."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from slt.core.arrays import Array
from slt.core.executor import Executor
from slt.core.progress import task
from slt.lm.keys import KeyNumbers
from slt.phrases.bitext import BOUNDARY, Side
from slt.phrases.instances import find_instances, with_digests
from slt.phrases.orientations import count_orientations, no_orientations
from slt.phrases.settings import ExtractionSettings
from slt.phrases.shards import Shard, cut_shards
from slt.phrases.spill import Spill
from slt.phrases.tally import Tally, TallyBuilder, repeated_entries, tally_entries

CLASS_SCORES = ("class_inverse", "class_direct")
CLASS_REORDERING = "class_"

_STEP = 1 << 20


@dataclass(frozen=True)
class ClassScorer:
    """Only what is seen more than once is tallied: the rest has the counts of its words."""

    source: Side  # with classes for words
    target: Side
    pairs: Tally  # with a row of orientations, if those are wanted
    sources: Tally
    targets: Tally
    settings: ExtractionSettings

    def score(
        self, pairs: Array, counts: Array, orientations: Array
    ) -> tuple[dict[str, Array], Array]:
        """The columns of some pairs of words, and their `orientations` with the classes' added."""
        pairs, columns = with_digests(self.source, self.target, pairs), {}
        # A loose pair is in no tally.
        joint = np.maximum(self.pairs.counts(pairs["pair"]), counts)
        if self.settings.class_scores:
            totals = self.targets.counts(pairs["target"]), self.sources.counts(pairs["source"])
            for name, total in zip(CLASS_SCORES, totals, strict=True):
                columns[name] = np.log(joint / np.maximum(total, joint))
        if self.settings.class_reordering:
            shared, of_classes = np.flatnonzero(joint > counts), orientations.copy()
            of_classes[shared] = self.pairs.rows(pairs["pair"][shared], orientations.shape[1])
            orientations = np.hstack([orientations, of_classes])
        return columns, orientations


def count_classes(
    sides: tuple[Side, Side],
    classes: tuple[Array, Array],
    settings: ExtractionSettings,
    shard_size: int,
    executor: Executor,
    spill: Spill,
) -> ClassScorer:
    """`classes` has the class of each source word id, and that of each target word id."""
    source, target = (_in_classes(*one, spill) for one in zip(sides, classes, strict=True))
    pairs, sources, targets = (TallyBuilder(spill) for _ in range(3))
    source_shards, target_shards = (
        cut_shards(side, int(own.max(initial=0)) + 1, settings.max_length, shard_size)
        if wanted
        else []
        for side, own, wanted in zip(
            (source, target), classes, (True, settings.class_scores), strict=True
        )
    )
    with task("Counting phrases of classes", len(source_shards) + len(target_shards)) as advance:
        count = partial(_count_pairs, source, target, settings)
        for of_pairs, of_sources in executor.spread(count, source_shards):
            pairs.add(of_pairs)
            sources.add(of_sources)
            advance(1)
        for entries in executor.spread(
            partial(_count_targets, source, target, settings), target_shards
        ):
            targets.add(entries)
            advance(1)
        return ClassScorer(
            source, target, pairs.finish(), sources.finish(), targets.finish(), settings
        )


def _in_classes(side: Side, classes: Array, spill: Spill) -> Side:
    lookup = np.append(classes, BOUNDARY)

    def piece(start: int) -> Array:
        tokens = side.tokens[start : start + _STEP].copy()
        tokens["word"] = lookup[tokens["word"]]
        return tokens

    return side._replace(tokens=spill.join(map(piece, range(0, len(side.tokens), _STEP))))


def _count_pairs(
    source: Side, target: Side, settings: ExtractionSettings, shard: Shard
) -> tuple[list[Array], list[Array]]:
    instances = find_instances(source, target, shard, settings.max_length)
    pair_of, examples = KeyNumbers(len(instances)).add(instances["pair"])
    counts, rows = np.bincount(pair_of), None
    repeated = counts > 1
    if settings.class_reordering:
        chosen, rows = repeated[pair_of], no_orientations(len(counts), settings.hierarchical)
        count_orientations(source, target, instances.compress(chosen), pair_of[chosen], rows)
        rows = rows[repeated]
    pairs = tally_entries(instances["pair"][examples[repeated]], counts[repeated], rows)
    return pairs, repeated_entries(instances["source"]) if settings.class_scores else []


def _count_targets(
    source: Side, target: Side, settings: ExtractionSettings, shard: Shard
) -> list[Array]:
    return repeated_entries(find_instances(target, source, shard, settings.max_length)["source"])
