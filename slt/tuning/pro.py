"""Pairwise ranking optimisation (Hopkins and May 2011).

Candidates are ranked by their effect on the whole corpus's score: ranking by sentence BLEU is known
to give output that is too short. That effect changes with the weights, so they move in small steps.
"""

import numpy as np

from slt.core.arrays import Array
from slt.tuning.pool import best_rows, totals_of
from slt.tuning.problem import Problem

_STEPS = 6
_STEP_SIZE = 0.1
_SAMPLED, _KEPT = 100, 20  # pairs for each segment
_REGULARISATION = 1e-3
_NEWTON_STEPS = 5


def pro(problem: Problem) -> Array:
    weights, free = problem.weights.copy(), problem.units.nonzero()[0]
    units, features = problem.units[free], problem.pool.features
    held = np.where(problem.units == 0, weights, 0.0)
    for _ in range(_STEPS):
        better, worse = _sample_pairs(problem, weights)
        if not len(better):
            break
        differences = (features[better] - features[worse]).astype(np.float64)
        # The held weights are one more feature, whose coefficient tells the scale of the others.
        fitted = _logistic(np.column_stack([differences[:, free] * units, differences @ held]))
        target, scale = fitted[:-1], fitted[-1]
        if scale * _REGULARISATION < 1e-6 or abs(differences @ held).mean() < 1e-3:
            scale = abs(target).sum() / (abs(weights[free] / units).sum() or 1.0) or 1.0
        change = target / scale - weights[free] / units
        weights[free] += _STEP_SIZE * units * change / max(abs(change).sum(), 1.0)
    return weights


def _sample_pairs(problem: Problem, weights: Array) -> tuple[Array, Array]:
    """The better and the worse row of the sampled pairs that differ most."""
    pool = problem.pool
    chosen = best_rows(pool, weights)
    others = totals_of(pool, chosen) - pool.statistics[chosen]  # [segments, statistics]
    shape = (_SAMPLED, 2, pool.n_segments)
    rows = problem.random.integers(pool.offsets[:-1], pool.offsets[1:], shape)
    gains = np.array(
        [[problem.formula.gains(others + pool.statistics[side]) for side in pair] for pair in rows]
    )
    leads = gains[:, 0] - gains[:, 1]  # [sampled, segments]
    kept = abs(leads) >= np.maximum(np.sort(abs(leads), axis=0)[-_KEPT], 1e-12)
    one, other, first_wins = rows[:, 0][kept], rows[:, 1][kept], leads[kept] > 0
    return np.where(first_wins, one, other), np.where(first_wins, other, one)


def _logistic(examples: Array) -> Array:
    """The coefficients that make the rows of [examples, features] likely to be positive."""
    coefficients = np.zeros(examples.shape[1])
    ridge = _REGULARISATION * len(examples)
    for _ in range(_NEWTON_STEPS):
        errors = (1 - np.tanh(examples @ coefficients / 2)) / 2
        curvature = (examples.T * (errors * (1 - errors))) @ examples
        curvature += ridge * np.eye(len(coefficients))
        coefficients += np.linalg.solve(curvature, errors @ examples - ridge * coefficients)
    return coefficients
