"""Counts rules in bounded memory, by parting their sightings into buckets that can go to disk.

A bucket of source sides gives the counts of its rules and sides, and drops the rare rules. Those
that stay move to the buckets of their target sides, to learn the counts of these.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from slt.core.arrays import Array, offsets_of
from slt.core.executor import Executor
from slt.core.intrinsics import GOLDEN
from slt.core.jit import kernel
from slt.core.progress import task
from slt.lm.keys import KeyNumbers
from slt.phrases.discounting import count_counts, no_counts
from slt.phrases.rules.settings import RuleSettings
from slt.phrases.spill import Spill

RULE = np.dtype(
    [
        ("source", np.uint64),
        ("target", np.uint64),
        ("sentence", np.int32),  # with `number`, the first sighting of its most frequent alignment
        ("number", np.int32),
        ("count", np.float32),
        ("source_count", np.float32),
        ("target_count", np.float32),
        ("sentences", np.int32),  # how many sentence pairs have it
        ("gaps", np.uint8),
    ]
)

_TARGET = np.dtype([("target", np.uint64), ("share", np.uint16)])
_MAX_BUCKETS = 1 << 16

Parted = dict[tuple[str, int], Array]
"""Records, by the name of their queue and their bucket."""


def part_sightings(sightings: Array, n_buckets: int) -> Parted:
    targets = np.empty(len(sightings), _TARGET)
    targets["target"], targets["share"] = sightings["target"], sightings["share"]
    by_source = _part("sightings", sightings, "source", n_buckets)
    return by_source | _part("targets", targets, "target", n_buckets)


class Counter:
    def __init__(self, n_buckets: int, settings: RuleSettings, spill: Spill) -> None:
        self.n_buckets = min(n_buckets, _MAX_BUCKETS)
        self.counts_of_counts = no_counts()
        """How many rules, pruned or not, are in 0, 1, 2... sentence pairs."""
        self._settings, self._spill = settings, spill

    def add(self, parted: Parted) -> None:
        """Batches must come in their order in the corpus."""
        for name, records in parted.items():
            self._spill.put(name, records)

    def finish(self, executor: Executor) -> Iterator[Array]:
        """RULE records, a bucket at a time."""
        with task("Counting rules", 2 * self.n_buckets) as advance:
            count = partial(_count_rules, self._settings)
            for rules, histogram in executor.map(count, self._buckets("sightings")):
                self.counts_of_counts += histogram
                self.add(_part("rules", rules, "target", self.n_buckets))
                advance(1)
            jobs = zip(self._buckets("rules"), self._buckets("targets"), strict=True)
            for rules in executor.map(_count_targets, jobs):
                yield rules
                advance(1)

    def _buckets(self, name: str) -> Iterator[Array]:
        return (joined(list(self._spill.take((name, n)))) for n in range(self.n_buckets))


def joined(pieces: list[Array]) -> Array:
    """`np.concatenate`, which is slow on records because it copies them field by field."""
    return np.concatenate([piece.view(np.uint8) for piece in pieces]).view(pieces[0].dtype)


def grouped(records: Array, groups: Array, n_groups: int) -> list[Array]:
    """The records of each group, in their old order."""
    order = np.argsort(groups.astype(np.min_scalar_type(n_groups)), kind="stable")
    return np.split(records.take(order), offsets_of(np.bincount(groups, None, n_groups))[1:-1])


def _part(name: str, records: Array, side: str, n_buckets: int) -> Parted:
    buckets = (records[side] >> np.uint64(32)).view(np.int64) * n_buckets >> 32
    return {(name, n): own for n, own in enumerate(grouped(records, buckets, n_buckets))}


def _count_rules(settings: RuleSettings, sightings: Array) -> tuple[Array, Array]:
    """A bucket's rules, without `target_count`, and its part of the counts of counts."""
    weights = 1.0 / sightings["share"]
    source_of, _ = KeyNumbers(len(sightings)).add(sightings["source"])
    keys = sightings["source"] * GOLDEN + sightings["target"] + sightings["order"]
    rule_of, firsts = KeyNumbers(len(sightings)).add(keys)
    sentences = _sentences_with(rule_of, len(firsts), sightings)
    histogram = count_counts(sentences)

    is_kept = np.ones(len(firsts), np.bool_)
    if settings.prune:
        recurs = _sentences_with(source_of, len(sightings), sightings)[source_of[firsts]] > 1
        is_short = sightings["symbols"][firsts] <= settings.max_singleton_length
        is_common = sentences >= settings.min_count
        is_kept = np.where(sightings["gaps"][firsts] > 0, is_common, is_short | recurs)
    chosen = np.flatnonzero(is_kept[rule_of])
    typical = chosen[_typical(rule_of[chosen], sightings["alignment"][chosen], weights[chosen])]

    rules, examples = np.zeros(len(typical), RULE), sightings.take(typical)
    for name in ("source", "target", "sentence", "number", "gaps"):
        rules[name] = examples[name]
    rules["count"] = np.bincount(rule_of, weights)[is_kept]
    rules["source_count"] = np.bincount(source_of, weights)[source_of[typical]]
    rules["sentences"] = sentences[is_kept]
    return rules, histogram


def _typical(rule_of: Array, alignments: Array, weights: Array) -> Array:
    """For each rule in turn, its first sighting with the alignment of the highest count."""
    keys = (rule_of + 1).astype(np.uint64) << np.uint64(16) | alignments
    variant_of, firsts = KeyNumbers(len(keys)).add(keys)
    ranked = firsts[np.lexsort((-np.bincount(variant_of, weights), rule_of[firsts]))]
    return np.asarray(ranked[np.diff(rule_of[ranked], prepend=-1) != 0])


def _count_targets(bucket: tuple[Array, Array]) -> Array:
    rules, targets = bucket
    numbers = KeyNumbers(len(targets))
    counts = np.bincount(numbers.add(targets["target"])[0], 1.0 / targets["share"])
    rules["target_count"] = counts[numbers.add(rules["target"])[0]]
    return rules


def _sentences_with(item_of: Array, n_items: int, sightings: Array) -> Array:
    counts, latest = np.zeros(n_items, np.int32), np.full(n_items, -1, np.int32)
    _count_sentences(item_of, sightings, latest, counts)
    return counts


@kernel
def _count_sentences(item_of: Array, sightings: Array, latest: Array, counts: Array) -> None:
    for number, item in enumerate(item_of):
        counts[item] += latest[item] != sightings[number]["sentence"]
        latest[item] = sightings[number]["sentence"]
