"""Paired bootstrap resampling (Koehn 2004), on each segment's statistics."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slt.core.arrays import Array
from slt.core.errors import SltError
from slt.evaluation.result import Score

SAMPLES, SEED = 1000, 12345
LEVEL = 0.05
"""Intervals leave out this share of the samples, and a lower p-value is significant."""


@dataclass(frozen=True)
class Estimate:
    """A value, and its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Comparison:
    """One system under one metric. The baseline has no difference and no p-value."""

    score: Estimate
    difference: Estimate | None = None
    """The system's score less the baseline's."""
    p_value: float | None = None
    """Two-sided: how often chance alone would give so large a difference."""

    @property
    def significant(self) -> bool:
        return self.p_value is not None and self.p_value < LEVEL


def paired_bootstrap(
    scores: Sequence[Score], samples: int = SAMPLES, seed: int = SEED
) -> list[Comparison]:
    """Each of several systems' scores, of one metric on one test set, against the first."""
    values = _resampled(scores, samples, seed)
    comparisons = [Comparison(_estimate(scores[0].value, values[0]))]
    for score, own in zip(scores[1:], values[1:], strict=True):
        difference, differences = score.value - scores[0].value, own - values[0]
        # Centred, the samples show how a difference varies between systems that are equally good.
        as_large = np.abs(differences - differences.mean()) >= abs(difference) - 1e-9
        p_value = (int(as_large.sum()) + 1) / (samples + 1)
        comparisons.append(
            Comparison(_estimate(score.value, own), _estimate(difference, differences), p_value)
        )
    return comparisons


def _resampled(scores: Sequence[Score], samples: int, seed: int) -> Array:
    """[systems, samples]. In a sample, every system is scored on the same draw of segments."""
    systems = []
    for score in scores:
        if score.statistics is None or score.formula is None:
            raise SltError(f"{score.name} is no sum over segments, so it cannot be resampled")
        systems.append((score.statistics, score.formula))
    n_segments = len(systems[0][0])
    if any(len(statistics) != n_segments for statistics, _ in systems):
        counts = " and ".join(f"{len(statistics):,}" for statistics, _ in systems)
        raise SltError(f"a paired test needs the same segments, but the systems have {counts}")
    random, values = np.random.default_rng(seed), np.empty((len(systems), samples))
    for sample in range(samples):
        times = np.bincount(random.integers(n_segments, size=n_segments), minlength=n_segments)
        # Unlike BLAS, einsum adds in the same order on any number of threads.
        values[:, sample] = [formula(np.einsum("s,sk", times, rows)) for rows, formula in systems]
    return values


def _estimate(value: float, samples: Array) -> Estimate:
    low, high = np.quantile(samples, [LEVEL / 2, 1 - LEVEL / 2]).tolist()
    return Estimate(value, low, high)
