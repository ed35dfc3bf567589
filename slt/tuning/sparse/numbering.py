"""Gives the features of all shards their places in one vector of weights."""

from collections.abc import Sequence

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.lm.keys import KeyNumbers
from slt.rescoring.sparse.features import FeatureSet, TableFeatures
from slt.rescoring.sparse.model import SparseModel, Weighted
from slt.tuning.sparse.shards import Decoded, Shard


class _Census:
    """The plain features, or the oriented ones, and how often they tell candidates apart."""

    def __init__(self, width: int) -> None:
        self.width, self._numbers = width, KeyNumbers()
        self.keys, self.counts = np.zeros(0, np.uint64), np.zeros(0)

    def add(self, found: Sequence[tuple[Array, Array]], counts: Array) -> Ragged:
        """The features' numbers for each rule, from the rules and keys of each template."""
        nothing = np.zeros(0, np.int64), np.zeros(0, np.uint64)
        rules, keys = map(np.concatenate, zip(nothing, *found, strict=True))
        numbers, firsts = self._numbers.add(keys)
        self.keys = np.append(self.keys, keys[firsts])
        self.counts = np.pad(self.counts, (0, len(firsts)))
        self.counts += np.bincount(numbers, counts[rules], len(self.keys))
        offsets = offsets_of(np.bincount(rules, minlength=len(counts)))
        return Ragged(offsets, numbers[np.argsort(rules, kind="stable")])


class Numbering:
    """The vector has the plain features, and then the slots of each oriented one."""

    def __init__(self, features: FeatureSet, n_slots: int, least_count: int) -> None:
        self._features, self._least_count = features, least_count
        self._censuses = _Census(1), _Census(n_slots)
        self._added: list[tuple[Decoded, Ragged, Ragged]] = []

    def add(self, decoded: Decoded, features: TableFeatures) -> None:
        found: tuple[list[tuple[Array, Array]], ...] = [], []
        for is_oriented, occurrences, keys in features.find(decoded.rows):
            found[is_oriented].append((occurrences.rules, keys))
        counts = np.bincount(decoded.rules.values, minlength=len(decoded.rows))
        plain, oriented = (
            census.add(own, counts) for census, own in zip(self._censuses, found, strict=True)
        )
        self._added.append((decoded, plain, oriented))

    def _kept(self) -> list[Array]:
        return [census.counts >= self._least_count for census in self._censuses]

    def shards(self) -> tuple[list[Shard], int]:
        """The shards that were added, without the rare features, and the vector's length."""
        places, size = [], 0
        for census, kept in zip(self._censuses, self._kept(), strict=True):
            places.append(np.where(kept, size + census.width * (kept.cumsum() - 1), -1))
            size += census.width * int(kept.sum())
        n_slots = self._censuses[1].width
        shards = [
            Shard(decoded, _placed(plain, places[0]), _placed(oriented, places[1]), n_slots)
            for decoded, plain, oriented in self._added
        ]
        return shards, size

    def model(self, weights: Array) -> SparseModel:
        kept, parts = self._kept(), []
        halves = np.split(weights, [kept[0].sum()])
        for census, own, half in zip(self._censuses, kept, halves, strict=True):
            rows = half.reshape(-1, census.width)
            used = rows.any(axis=1)
            parts.append(Weighted(census.keys[own][used], rows[used]))
        return SparseModel(self._features, *parts)


def _placed(numbers: Ragged, places: Array) -> Ragged:
    own = places[numbers.values]
    return Ragged(offsets_of(own >= 0)[numbers.offsets], own[own >= 0].astype(np.int32))
