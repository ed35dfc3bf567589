from itertools import combinations, pairwise

import numpy as np
import pytest

from slt.core.arrays import offsets_of
from slt.core.executor import Executor
from slt.evaluation.formulas import WER, Formula
from slt.tuning.expectation import Lists
from slt.tuning.mert import line_search, mert
from slt.tuning.mira import mira
from slt.tuning.pool import Pool, best_rows
from slt.tuning.pro import pro
from slt.tuning.problem import Problem
from slt.tuning.risk import Objective, risk

ERRORS = Formula(WER)


def pool_of(sizes, features, errors):
    statistics = np.column_stack([np.full((len(errors), 2), 20), errors])
    return Pool(offsets_of(sizes), np.float32(features), np.float32(statistics))


@pytest.mark.parametrize("seed", range(30))
def test_the_line_search_equals_trying_every_interval(seed):
    random = np.random.default_rng(seed)
    sizes = random.integers(1, 7, 4)
    pool = pool_of(sizes, np.zeros((sizes.sum(), 1)), random.integers(0, 9, sizes.sum()))
    scores, slopes = random.integers(-4, 5, (2, sizes.sum())).astype(float)  # with many ties

    def gain_at(x):
        rows = [a + np.argmax((scores + x * slopes)[a:b]) for a, b in pairwise(pool.offsets)]
        return ERRORS.gain(pool.statistics[rows].sum(axis=0))

    pairs = [(a, b) for a, b in combinations(range(len(scores)), 2) if slopes[a] != slopes[b]]
    crossings = {(scores[a] - scores[b]) / (slopes[b] - slopes[a]) for a, b in pairs}
    bounds = sorted({-3.0, 3.0} | {x for x in crossings if abs(x) < 3})
    place, gain = line_search(pool, ERRORS, scores, slopes, 3.0)
    assert gain == max(gain_at((a + b) / 2) for a, b in pairwise(bounds))
    assert gain == gain_at(place + 1e-9)


@pytest.mark.parametrize("optimiser", [risk, mira, mert, pro])
@pytest.mark.parametrize("n_features", [5, 60])
def test_optimisers_find_what_predicts_errors_and_leave_held_weights(optimiser, n_features):
    random = np.random.default_rng(0)
    features = random.normal(size=(2000, n_features))
    errors = (10 - 2 * features[:, 1] + 2 * features[:, 2]).round().clip(0)
    pool, weights = pool_of([20] * 100, features, errors), np.full(n_features, 1 / n_features)
    units = np.append(0.0, np.ones(n_features - 1))
    for _ in range(6):
        problem = Problem(pool, ERRORS, weights, units, random, Executor(1))
        weights = optimiser(problem)
    assert weights[0] == pytest.approx(1 / n_features)
    assert weights[1] > 0 > weights[2]
    least = errors.reshape(100, 20).min(axis=1).mean()
    assert errors[best_rows(pool, weights)].mean() < least + 1 < errors.mean() - 3


def test_the_risk_objective_has_the_gradient_of_its_values():
    random = np.random.default_rng(0)
    pool = pool_of([8] * 10, random.normal(size=(80, 4)), random.integers(0, 9, 80))
    start, place = random.normal(size=(2, 4))
    problem = Problem(pool, ERRORS, start, np.ones(4), random, Executor(1))
    objective = Objective.around(problem, Lists(pool.offsets), start)
    rises = [objective(place + step)[0] - objective(place - step)[0] for step in 1e-5 * np.eye(4)]
    assert objective(place)[1] == pytest.approx(np.array(rises) / 2e-5, rel=1e-4)


def test_risk_tells_twins_apart_from_zero_and_distrusts_a_rare_indicator():
    random = np.random.default_rng(0)
    shared, telling, rare = *random.normal(size=(2, 4000)), np.arange(4000) == 0
    features = np.column_stack([shared + 0.1 * telling, shared, rare])
    errors = np.where(rare, 0, (10 - 2 * telling).round().clip(0))
    pool, weights = pool_of([20] * 200, features, errors), np.zeros(3)
    for _ in range(6):
        weights = risk(Problem(pool, ERRORS, weights, np.ones(3), random, Executor(1), np.zeros(3)))
    assert weights[0] == pytest.approx(-weights[1], rel=0.05)
    assert 0 < weights[2] < 0.1 * weights[0]


def test_merging_drops_repeats_within_a_segment_only():
    old = pool_of([2, 1], [[1], [2], [1]], [5, 5, 5])
    merged = old.merged(pool_of([2, 2], [[2], [2], [2], [1]], [5, 6, 5, 5]))
    assert merged.offsets.tolist() == [0, 3, 5]
    assert merged.features.ravel().tolist() == [1, 2, 2, 1, 2]
    assert merged.statistics[:, 2].tolist() == [5, 5, 6, 5, 5]


def test_a_feature_that_differs_only_between_lists_has_no_step():
    pool = pool_of([3, 2], [[1, 0], [1, 0], [1, -100], [7, 0], [7, 0]], [0] * 5)
    assert pool.steps().tolist() == [0, 100]
