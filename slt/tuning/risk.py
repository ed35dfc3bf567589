"""Minimum risk training (Smith and Eisner 2006) of the whole corpus's score.

Each list is a distribution, and the metric is that of the expected statistics. This is smooth, so
a quasi-Newton method climbs it, knowing from the start how the features are correlated.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from slt.core.arrays import Array
from slt.tuning.expectation import Lists, slopes_of
from slt.tuning.pool import best_rows, model_scores, totals_of
from slt.tuning.problem import Problem

_EVALUATIONS, _LEAST_GAIN = 15, 0.01
_CAUTION = 0.05
"""What it costs a segment to have its distribution changed, since its list holds only what the
last weights found. This and `_RIDGE` are in units of the metric's usual spread within a list."""
_RIDGE = 0.7
"""The cost of leaving the prior. It does not grow with the set: a rare feature needs evidence."""
_LEAST_PROBABILITY = 1e-3
_EMPHASIS = (0.6, 1.4)
"""Each call weighs the segments at random, so the mean of several leans less on any one."""


def risk(problem: Problem) -> Array:
    pool = problem.pool
    lists = Lists(pool.offsets)
    emphasis = lists.repeated(problem.random.uniform(*_EMPHASIS, (pool.n_segments, 1)))
    statistics = (pool.statistics * emphasis).astype(np.float32)
    problem = replace(problem, pool=pool._replace(statistics=statistics))
    sharpness = lists.sharpness(model_scores(pool, problem.weights))
    objective = Objective.around(problem, lists, sharpness * problem.weights)
    free = np.ix_(problem.units > 0, problem.units > 0)
    inverse = np.zeros_like(objective.caution)
    inverse[free] = np.linalg.inv((2 * objective.caution + np.diag(objective.ridge))[free])
    reached = _climb(objective, objective.start, inverse)
    return problem.weights + (reached - objective.start) / sharpness


def _climb(function: Callable[[Array], tuple[float, Array]], place: Array, inverse: Array) -> Array:
    """BFGS, from a guess at the inverse curvature. It stays put on an axis where that is 0."""
    (value, gradient), length = function(place), 1.0
    for _ in range(_EVALUATIONS):
        step = length * inverse @ gradient
        if step @ gradient < _LEAST_GAIN:
            break
        new_value, new_gradient = function(place + step)
        if not new_value > value:
            length /= 4
            continue
        change = gradient - new_gradient
        if (bend := step @ change) > 0:
            across = np.eye(len(place)) - np.outer(step, change) / bend
            inverse = across @ inverse @ across.T + np.outer(step, step) / bend
        place, value, gradient, length = place + step, new_value, new_gradient, min(2 * length, 1)
    return place


@dataclass(frozen=True)
class Objective:
    """The expected metric less the penalties. Only the weights' direction counts."""

    problem: Problem
    lists: Lists
    start: Array  # float64 [features]
    totals: Array  # float64 [statistics], of the best candidates at the start
    correction: Array  # float64 [statistics]
    """From the expected totals to those of the best candidates, whose length is what matters."""
    spread: float
    caution: Array  # float64 [features, features]
    ridge: Array  # float64 [features]
    prior: Array  # float64 [features]

    @classmethod
    def around(cls, problem: Problem, lists: Lists, start: Array) -> "Objective":
        pool, units = problem.pool, problem.units
        shares = lists.softmax(model_scores(pool, start))
        totals = totals_of(pool, best_rows(pool, start))
        rewards = np.einsum("rs,s->r", pool.statistics, slopes_of(problem.formula, totals))
        spread = lists.spread(rewards, shares)
        caution = _CAUTION * _covariance(pool.features, lists, shares)
        ridge = np.divide(_RIDGE, units**2, out=np.zeros_like(units), where=units > 0)
        correction = totals - np.einsum("r,rs->s", shares, pool.statistics)
        prior = np.where(units > 0, start if problem.prior is None else problem.prior, 0.0)
        prior *= max(prior @ (ridge * start), 0.0) / (prior @ (ridge * prior) or 1.0)
        return cls(problem, lists, start, totals, correction, spread, caution, ridge, prior)

    def __call__(self, weights: Array) -> tuple[float, Array]:
        """The value and its gradient. Scores keep their spread, or growing would always pay."""
        size, wanted = (one @ self.caution @ one for one in (weights, self.start))
        if min(size, wanted) < 1e-9:
            return self._at(weights)
        factor = np.sqrt(wanted / size)
        value, gradient = self._at(factor * weights)
        return value, factor * (gradient - self.caution @ weights * (gradient @ weights) / size)

    def _at(self, weights: Array) -> tuple[float, Array]:
        pool, formula = self.problem.pool, self.problem.formula
        shares = self.lists.softmax(model_scores(pool, weights))
        totals = self.correction + np.einsum("r,rs->s", shares, pool.statistics)
        rewards = np.einsum("rs,s->r", pool.statistics, slopes_of(formula, totals))
        pulls = shares * self.lists.centred(rewards, shares)
        gain = formula.gain(totals) - formula.gain(self.totals)
        moved = weights - self.start
        strayed = weights - self.prior
        value = gain / self.spread - (moved @ self.caution @ moved + self.ridge @ strayed**2) / 2
        gradient = np.einsum("r,rf->f", pulls, pool.features) / self.spread
        return value, gradient - self.caution @ moved - self.ridge * strayed


def _covariance(features: Array, lists: Lists, shares: Array) -> Array:
    """The features' covariance within a list, summed over the lists."""
    tops = np.maximum.reduceat(shares, lists.offsets[:-1])
    likely = shares >= _LEAST_PROBABILITY * lists.repeated(tops)
    lists, rows, shares = lists.only(likely), features[likely].astype(np.float64), shares[likely]
    shares = shares / lists.repeated(lists.sums(shares))
    rows -= lists.repeated(lists.sums(rows * shares[:, None]))
    rows *= np.sqrt(shares)[:, None]
    return np.asarray(rows.T @ rows)
