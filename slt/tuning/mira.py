"""Batch MIRA on k-best lists (Cherry and Foster 2012).

A candidate is judged by the score of the whole corpus, with the other segments as the model now
translates them. So the output's length is held to the corpus's brevity penalty, not a sentence's.
"""

from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array
from slt.core.jit import inline, kernel
from slt.evaluation.formulas import Formula, gain
from slt.tuning.pool import Pool, best_rows, totals_of, weigh
from slt.tuning.problem import Problem

_RUNS = 2
_UPDATES = 10_000
"""The segments that a run visits, in whole passes."""
_MOST_PASSES = 30
_LARGEST_STEP = 0.0015
_MARGINS = (0.2, 0.02, 0.004)
"""The lead in model score that is asked for a point of the metric, on a segment of mean length.
A small one follows the metric closely; a large one sees past a plateau, so it wins a tie."""


class _Learner(NamedTuple):
    weights: Array  # float64 [features]
    weight_sums: Array  # float64 [features], over all visits
    rates: Array  # float64 [features]
    chosen: Array  # int64 [segments], the model's best row at the last visit
    totals: Array  # float64 [statistics], of `chosen`
    trial: Array  # float64 [statistics]
    scores: Array  # float64 [the longest list]
    margin: float
    largest_step: float


def mira(problem: Problem) -> Array:
    """For the margin that does best, the mean of the weights at all visits of several runs."""
    jobs = zip(np.repeat(_MARGINS, _RUNS), problem.random.spawn(len(_MARGINS) * _RUNS), strict=True)
    runs = list(problem.executor.map(lambda job: _run(problem, *job), jobs))
    return max(np.reshape(runs, (len(_MARGINS), _RUNS, -1)).mean(axis=1), key=problem.gain)


def _run(problem: Problem, margin: float, random: np.random.Generator) -> Array:
    pool = problem.pool
    passes = min(-(-_UPDATES // pool.n_segments), _MOST_PASSES)
    chosen = best_rows(pool, problem.weights)
    totals = totals_of(pool, chosen)
    learner = _Learner(
        problem.weights.copy(),
        np.zeros_like(problem.weights),
        problem.units**2,
        chosen,
        totals,
        np.empty_like(totals),
        np.empty(np.diff(pool.offsets).max()),
        float(margin * pool.n_segments),
        _LARGEST_STEP,
    )
    for _ in range(passes):
        _learn(pool, problem.formula, random.permutation(pool.n_segments), learner)
    return learner.weight_sums / (passes * pool.n_segments)


@kernel
def _learn(pool: Pool, formula: Formula, order: Array, learner: _Learner) -> None:
    for segment in order:
        hope, fear, loss = _visit(pool, formula, segment, learner)
        if loss > 0:
            _update(pool.features[hope], pool.features[fear], loss, learner)
        for column in range(len(learner.weights)):
            learner.weight_sums[column] += learner.weights[column]


@inline
def _visit(pool: Pool, formula: Formula, segment: int, learner: _Learner) -> tuple[int, int, float]:
    """The hope and the fear, and by how much the hope's lead is too small."""
    first, end = pool.offsets[segment], pool.offsets[segment + 1]
    totals, trial, scores = learner.totals, learner.trial, learner.scores
    weigh(pool.features[first:end], learner.weights, scores)
    for column in range(len(totals)):
        totals[column] -= pool.statistics[learner.chosen[segment], column]

    best = hope = fear = first
    most_hoped = most_feared = hope_lead = -np.inf
    for row in range(first, end):
        for column in range(len(totals)):
            trial[column] = totals[column] + pool.statistics[row, column]
        score, reward = scores[row - first], learner.margin * gain(formula, trial)
        if score > scores[best - first]:
            best = row
        if score + reward > most_hoped:
            hope, most_hoped, hope_lead = row, score + reward, score - reward
        if score - reward > most_feared:
            fear, most_feared = row, score - reward

    learner.chosen[segment] = best
    for column in range(len(totals)):
        totals[column] += pool.statistics[best, column]
    return hope, fear, most_feared - hope_lead


@inline
def _update(hope: Array, fear: Array, loss: float, learner: _Learner) -> None:
    norm = 0.0
    for column in range(len(hope)):
        norm += learner.rates[column] * (hope[column] - fear[column]) ** 2
    if norm > 0:
        step = min(learner.largest_step, loss / norm)
        for column in range(len(hope)):
            learner.weights[column] += step * learner.rates[column] * (hope[column] - fear[column])
