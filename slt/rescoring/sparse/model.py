"""Weights for sparse features. Folded into a table, they cost the search nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array
from slt.core.engine import KBestLists
from slt.core.executor import Executor
from slt.core.progress import task
from slt.decoder.base import System
from slt.lm.keys import KeyNumbers, span_keys
from slt.phrases.table import reordering_names
from slt.rescoring.sparse.features import FeatureSet, TableFeatures
from slt.rescoring.sparse.uses import NO_SLOT, uses_of

_CHUNK_ROWS = 1 << 16


@dataclass(frozen=True)
class Listing:
    """The names and weights of the features that were folded into a table."""

    names: Sequence[str]
    weights: Array  # float32 [names]

    def strongest(self, count: int | None = None) -> list[tuple[str, float]]:
        order = np.argsort(-abs(self.weights), kind="stable")[:count].tolist()
        return [(self.names[number], float(self.weights[number])) for number in order]


class Weighted(NamedTuple):
    keys: Array  # uint64 [features], distinct
    weights: Array  # float32 [features, 1], or [features, slots] if they are oriented


@dataclass(frozen=True)
class SparseModel:
    features: FeatureSet
    plain: Weighted
    oriented: Weighted

    def score(self, lists: KBestLists, system: System) -> Array:
        """The weighted sum of the features of each of the system's candidates."""
        offsets, uses = uses_of(lists, system.table)
        rows, rules = np.unique(uses["rule"], return_inverse=True)
        plain, oriented = self._sums(self.features.of_table(system.table), rows, None)
        slots = np.pad(oriented, ((0, 0), (0, NO_SLOT + 1 - oriented.shape[1])))
        values = plain[rules, 0] + slots[rules, uses["backward"]] + slots[rules, uses["forward"]]
        return np.diff(np.append(0, values.cumsum(dtype=np.float64))[offsets])

    def fold(
        self, system: System, name: str, weight: float, executor: Executor
    ) -> tuple[System, Listing]:
        """The system with a score `name` and a reordering model, which add `weight * score`."""
        table = system.table
        features, starts = self.features.of_table(table), range(0, len(table), _CHUNK_ROWS)
        unnamed = [np.ones(len(part.keys), bool) for part in (self.plain, self.oriented)]
        names = [np.full(len(flags), "", object) for flags in unnamed]

        def sums(start: int) -> tuple[Array, Array]:
            rows = np.arange(start, min(start + _CHUNK_ROWS, len(table)))
            return self._sums(features, rows, list(zip(unnamed, names, strict=True)))

        chunks = []
        with task("Folding sparse features into the table", len(starts)) as advance:
            for chunk in executor.map(sums, starts):
                chunks.append(chunk)
                advance(1)
        plain, oriented = map(np.concatenate, zip(*chunks, strict=True))
        table, added = table.with_scores({name: plain[:, 0]}), [name]
        if oriented.any() or f"{name}_" in table.reordering_models:
            table = table.with_reordering(f"{name}_", *_patterns(oriented))
            added += reordering_names(table.hierarchical, [f"{name}_"])
        system = system.with_table(table).with_weights(dict.fromkeys(added, weight))
        return system, self._listing(names, reordering_names(table.hierarchical))

    @cached_property
    def _numbers(self) -> tuple[KeyNumbers, KeyNumbers]:
        plain, oriented = KeyNumbers(len(self.plain.keys)), KeyNumbers(len(self.oriented.keys))
        plain.add(self.plain.keys)
        oriented.add(self.oriented.keys)
        return plain, oriented

    def _sums(
        self, features: TableFeatures, rows: Array, naming: Sequence[tuple[Array, Array]] | None
    ) -> tuple[Array, Array]:
        """The plain and the oriented weights of each row. `naming` gets the names it lacks."""
        parts = self.plain, self.oriented
        sums = [np.zeros((part.weights.shape[1], len(rows)), np.float32) for part in parts]
        for is_oriented, found, keys in features.find(rows):
            numbers = self._numbers[is_oriented].find(keys)
            known = (numbers >= 0).nonzero()[0]
            numbers, rules = numbers[known], found.rules[known]
            for total, weights in zip(sums[is_oriented], parts[is_oriented].weights.T, strict=True):
                total += np.bincount(rules, weights[numbers], len(rows))
            if naming:
                unnamed, names = naming[is_oriented]
                fresh = unnamed[numbers].nonzero()[0]
                new, firsts = np.unique(numbers[fresh], return_index=True)
                names[new], unnamed[new] = self.features.names(found, known[fresh[firsts]]), False
        return sums[0].T, sums[1].T

    def _listing(self, names: Sequence[Array], slots: Sequence[str]) -> Listing:
        def entries() -> Iterator[tuple[list[str], Array]]:
            suffixes = [""], [f" | {slot}" for slot in slots]
            for part, own, ends in zip((self.plain, self.oriented), names, suffixes, strict=True):
                for weights, suffix in zip(part.weights.T, ends, strict=True):
                    kept = (weights != 0) & (own != "")
                    yield (own[kept] + suffix).tolist(), weights[kept]

        titles, weights = zip(*entries(), strict=True)
        return Listing([title for some in titles for title in some], np.concatenate(weights))


def _patterns(scores: Array) -> tuple[Array, Array]:
    """The number of each row among the distinct ones, and those."""
    starts = np.arange(len(scores)) * scores.shape[1]
    keys = span_keys(scores.ravel().view(np.int32), starts, starts + scores.shape[1])
    numbers, firsts = KeyNumbers().add(keys)
    return numbers, scores[firsts]
