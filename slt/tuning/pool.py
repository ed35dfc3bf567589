"""The candidates of all rounds, merged, as the columns that an optimiser needs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, offsets_of, row_numbers
from slt.core.jit import kernel


class Pool(NamedTuple):
    """Segment `i` has rows `offsets[i]` to `offsets[i + 1]`, and at least one."""

    offsets: Array  # int64 [segments + 1]
    features: Array  # float32 [candidates, features]
    statistics: Array  # float32 [candidates, statistics]

    @classmethod
    def concatenate(cls, pools: Sequence["Pool"]) -> "Pool":
        """The segments of each pool in turn."""
        return cls(
            offsets_of(np.concatenate([np.diff(pool.offsets) for pool in pools])),
            np.concatenate([pool.features for pool in pools]),
            np.concatenate([pool.statistics for pool in pools]),
        )

    @property
    def n_segments(self) -> int:
        return len(self.offsets) - 1

    @property
    def segments(self) -> Array:
        """The segment of each row."""
        return row_numbers(self.offsets)

    def merged(self, newer: "Pool") -> "Pool":
        """The candidates of both, less those that repeat another's features and statistics."""
        segments = np.concatenate([self.segments, newer.segments])
        keys = np.concatenate([_fingerprints(self), _fingerprints(newer)])
        rows = np.sort(np.unique(keys, return_index=True)[1])
        rows = rows[np.argsort(segments[rows], kind="stable")]
        return Pool(
            offsets_of(np.bincount(segments[rows])),
            np.concatenate([self.features, newer.features]).take(rows, axis=0),
            np.concatenate([self.statistics, newer.statistics]).take(rows, axis=0),
        )

    def steps(self) -> Array:
        """By how much each feature differs within a list where it does: 0 if it never does."""
        sums, counts = np.zeros((2, self.features.shape[1]))
        _sum_differences(self, sums, counts)
        return sums / np.maximum(counts, 1)


def _fingerprints(pool: Pool) -> Array:
    keys = pool.segments
    for columns in (pool.features, pool.statistics):
        _mix_rows(columns.view(np.int32), keys)
    return keys


@kernel
def _mix_rows(columns: Array, keys: Array) -> None:
    for row in range(len(keys)):
        key = keys[row]
        for value in columns[row]:
            key = (key ^ (key >> 29)) * 0x2545F4914F6CDD1D + value
        keys[row] = key


@kernel
def _sum_differences(pool: Pool, sums: Array, counts: Array) -> None:
    for segment in range(len(pool.offsets) - 1):
        first = pool.features[pool.offsets[segment]]
        for row in range(pool.offsets[segment] + 1, pool.offsets[segment + 1]):
            for column in range(len(first)):
                difference = abs(pool.features[row, column] - first[column])
                differs = difference > 1e-6 * (1 + abs(first[column]))  # by more than rounding
                sums[column] += difference * differs
                counts[column] += differs


@kernel
def weigh(features: Array, weights: Array, scores: Array) -> None:
    """Each row's model score. Unlike a matrix product, it rounds alike on any number of threads."""
    for row in range(len(features)):
        total = 0.0
        for column in range(len(weights)):
            total += features[row, column] * weights[column]
        scores[row] = total


@kernel
def _choose(offsets: Array, scores: Array, rows: Array) -> None:
    for segment in range(len(rows)):
        best = offsets[segment]
        for row in range(best + 1, offsets[segment + 1]):
            if scores[row] > scores[best]:
                best = row
        rows[segment] = best


def model_scores(pool: Pool, weights: Array) -> Array:
    scores = np.empty(len(pool.features))
    weigh(pool.features, weights, scores)
    return scores


def best_rows(pool: Pool, weights: Array) -> Array:
    """The candidate that these weights choose for each segment."""
    rows = np.empty(pool.n_segments, np.int64)
    _choose(pool.offsets, model_scores(pool, weights), rows)
    return rows


def totals_of(pool: Pool, rows: Array) -> Array:
    return pool.statistics[rows].sum(axis=0, dtype=np.float64)
