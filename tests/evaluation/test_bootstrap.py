import numpy as np
import pytest

from slt.core.errors import SltError
from slt.evaluation.bootstrap import paired_bootstrap
from slt.evaluation.result import Score


def mean_score(values):
    statistics = np.column_stack([values, np.ones(len(values))])
    return Score("mean", np.mean(values), "", {}, False, statistics, lambda t: t[0] / t[1])


def test_intervals_and_p_values_agree_with_the_normal_theory_of_a_mean():
    random = np.random.default_rng(1)
    base, noise = 10 * random.normal(size=400), random.normal(size=400)
    noise = (noise - noise.mean()) / noise.std()
    first, second = paired_bootstrap([mean_score(base), mean_score(base + noise + 0.1)], 4000)
    assert first.score.high - first.score.low == pytest.approx(3.92 * base.std() / 20, rel=0.06)
    # The difference is two standard errors, which only a paired test can see.
    assert (second.difference.low, second.difference.high) == pytest.approx((0, 0.2), abs=0.01)
    assert second.p_value == pytest.approx(0.0455, abs=0.012)


def test_a_system_does_not_differ_from_itself_and_the_seed_decides():
    scores = [mean_score(np.arange(30.0))] * 2
    assert paired_bootstrap(scores)[1].p_value == 1
    assert paired_bootstrap(scores) == paired_bootstrap(scores) != paired_bootstrap(scores, seed=2)


def test_the_test_set_must_be_the_same():
    with pytest.raises(SltError, match="2 and 3"):
        paired_bootstrap([mean_score([1, 2]), mean_score([1, 2, 3])])
