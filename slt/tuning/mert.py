"""Minimum error rate training (Och 2003): exact line searches, along axes and at random."""

import numpy as np

from slt.core.arrays import Array
from slt.core.jit import kernel
from slt.evaluation.formulas import Formula
from slt.tuning.pool import Pool, model_scores, totals_of
from slt.tuning.problem import Problem

_RUNS = 4
_MOST_SWEEPS = 3
_MOST_AXES, _RANDOM_DIRECTIONS = 32, 8
_RESTART_SPREAD = 0.03
_NEAR, _FAR = 0.25, 4.0
"""How far one search may go. The lists say little about weights far from those that made them,
so it goes far only when nothing near is better."""
_LEAST_GAIN = 1e-3


def mert(problem: Problem) -> Array:
    """The mean of several climbs, which carries to other text better than the highest one."""
    for reach in (_NEAR, _FAR):
        jobs = [(random, run > 0, reach) for run, random in enumerate(problem.random.spawn(_RUNS))]
        peaks = list(problem.executor.map(lambda job: _climb(problem, *job), jobs))
        for weights in (np.mean(peaks, axis=0), peaks[0]):
            if problem.gain(weights) > problem.gain(problem.weights):
                return weights
    return problem.weights


def _climb(problem: Problem, random: np.random.Generator, restart: bool, reach: float) -> Array:
    pool, units = problem.pool, problem.units
    weights = problem.weights + restart * _RESTART_SPREAD * units * random.normal(size=len(units))
    scores, reached = model_scores(pool, weights), problem.gain(weights)
    for _ in range(_MOST_SWEEPS):
        before = reached
        for direction in _directions(units, random):
            slopes = model_scores(pool, direction)
            distance, gain = line_search(pool, problem.formula, scores, slopes, reach)
            if gain > reached + _LEAST_GAIN:
                weights, scores = weights + distance * direction, scores + distance * slopes
                reached = gain
        if reached == before:
            break
    return weights


def _directions(units: Array, random: np.random.Generator) -> Array:
    free = random.permutation(units.nonzero()[0])
    axes = np.arange(len(units)) == free[:_MOST_AXES, None]
    mixed = random.normal(size=(_RANDOM_DIRECTIONS * (len(free) > 1), len(units)))
    return np.vstack([axes, mixed / np.sqrt(len(free))]) * units


def line_search(
    pool: Pool, formula: Formula, scores: Array, slopes: Array, reach: float
) -> tuple[float, float]:
    """The `x` within `reach` of 0 at which `scores + x * slopes` chooses best, and that gain."""
    leftmost = np.empty(pool.n_segments, np.int64)
    places, changes = np.empty(len(scores)), np.empty((len(scores), 2), np.int64)
    count = _envelopes(pool.offsets, scores, slopes, reach, leftmost, places, changes)
    order = np.argsort(places[:count], kind="stable")
    differences = pool.statistics[changes[order, 1]] - pool.statistics[changes[order, 0]]
    gains = formula.gains(np.vstack([totals_of(pool, leftmost), differences]).cumsum(axis=0))
    bounds = np.concatenate([[-reach], places[order], [reach]])
    gains[np.diff(bounds) < 1e-7 * reach] = -np.inf  # Rounding decides what happens in these.
    middles = (bounds[:-1] + bounds[1:]) / 2
    best = np.lexsort((abs(middles), -gains))[0]
    return float(middles[best]), float(gains[best])


@kernel
def _envelopes(
    offsets: Array,
    scores: Array,
    slopes: Array,
    reach: float,
    leftmost: Array,
    places: Array,
    changes: Array,
) -> int:
    """Walk each list's upper envelope, noting where the best row changes, and between which."""
    count = 0
    for segment in range(len(leftmost)):
        first, end = offsets[segment], offsets[segment + 1]
        top, place = first, -reach
        for row in range(first + 1, end):
            if scores[row] - reach * slopes[row] > scores[top] - reach * slopes[top]:
                top = row
        leftmost[segment] = top
        while True:
            successor, nearest = top, reach
            for row in range(first, end):
                rise, lead = slopes[row] - slopes[top], scores[top] - scores[row]
                if lead < nearest * rise and rise > 0:
                    successor, nearest = row, lead / rise
            if successor == top:
                break
            place = max(place, nearest)
            places[count], changes[count, 0], changes[count, 1] = place, top, successor
            top, count = successor, count + 1
    return count
