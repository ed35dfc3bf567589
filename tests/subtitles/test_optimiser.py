import random
from itertools import combinations, pairwise, product

import numpy as np
import pytest

from slt.subtitles import optimiser as o


def layout_cost(pieces, breaks, bounds):
    lengths = [pieces[b - 1]["right"] - pieces[a]["left"] for a, b in pairwise(breaks)]
    if max(lengths) > bounds.width:
        return np.inf
    uneven = o.UNEVEN * len(lengths) * np.var(lengths) / bounds.width**2
    return uneven + sum(pieces[at]["line_cost"] for at in breaks[1:-1])


def time_cost(pieces, first, stop, start, following, bounds):
    last, room = pieces[stop - 1], following - start
    duration = min(max(room - bounds.gap, -(-room // 2)), last["latest"] - start, bounds.longest)
    if duration <= 0 or stop > pieces[first]["stop"]:
        return np.inf
    excess = (last["right"] - pieces[first]["left"]) * bounds.pace / duration - 1
    missing, late = bounds.shortest - duration, last["spoken"] - start - bounds.longest
    return (
        pieces[first]["cue_cost"]
        + (excess > 0) * (o.TOO_FAST + o.EXCESS * excess + o.SQUARED_EXCESS * excess**2)
        + (missing > 0) * o.TOO_BRIEF * (1 + missing / 1000)
        + (late > 0) * o.GONE_EARLY * (1 + late / 1000)
    )


def divisions(first, stop, most):
    inner = range(first + 1, stop)
    return ([first, *cuts, stop] for n in range(most) for cuts in combinations(inner, n))


def cost_of(edges, layouts, choices, pieces, offers, prices, bounds):
    times = [offers[at, choice] for at, choice in zip(edges, [*choices, 0], strict=True)]
    spans = zip(pairwise(edges), pairwise(times), strict=True)
    timing = sum(time_cost(pieces, *span, *time, bounds) for span, time in spans)
    return layouts + timing + sum(prices[at] for at in zip(edges, choices, strict=False))


def exhaustive(pieces, offers, prices, bounds):
    for edges in divisions(0, len(pieces), len(pieces)):
        layouts = sum(
            min(layout_cost(pieces, breaks, bounds) for breaks in divisions(*span, bounds.lines))
            for span in pairwise(edges)
        )
        for choices in product(range(offers.shape[1]), repeat=len(edges) - 1):
            yield cost_of(edges, layouts, choices, pieces, offers, prices, bounds)


@pytest.mark.parametrize("seed", range(40))
def test_the_optimiser_equals_exhaustive_search(seed):
    chance, rng = random.Random(seed), np.random.default_rng(seed)
    n = chance.randint(1, 6)
    bounds = o.Bounds(chance.randint(1, 3), 10, 70.0, 700, 1500, chance.choice([0, 80]))
    pieces, lengths = np.zeros(n, o.PIECE), rng.integers(1, 9, n)
    pieces["right"] = np.cumsum(lengths + 1)
    pieces["left"] = pieces["right"] - lengths
    pieces["line_cost"], pieces["cue_cost"] = rng.uniform(0, 6, (2, n))
    wall, times = chance.randint(1, n), np.cumsum(rng.integers(50, 900, n + 1))
    pieces["stop"] = np.where(np.arange(n) < wall, wall, n)
    pieces["spoken"], pieces["latest"] = times[1:], times[pieces["stop"]] + 300
    offers = times[:, None] + [0, chance.randint(-500, 500)]
    offers[-1] = 1 << 40
    problem = pieces, offers, rng.uniform(0, 2, offers.shape), bounds

    cuts, cost = o.optimise(*problem)
    assert cost == pytest.approx(min(exhaustive(*problem)))
    edges = [*(cut.breaks[0] for cut in cuts), n]
    layouts = sum(layout_cost(pieces, cut.breaks, bounds) for cut in cuts)
    options = product(*(np.flatnonzero(offers[cut.breaks[0]] == cut.start) for cut in cuts))
    assert cost == pytest.approx(min(cost_of(edges, layouts, own, *problem) for own in options))
