from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from slt.alignment import gibbs
from slt.alignment.gibbs import FERTILITIES, NO_JUMP, NULL
from slt.alignment.sampler import Sampler
from slt.core.arrays import Ragged, frozen
from tests.alignment.oracles import synthetic_corpus


def jumps_of(links, given_length):
    path = [-1, *(link for link in links if link != NULL), given_length]
    return [NO_JUMP + after - before for before, after in pairwise(path)]


@pytest.mark.parametrize("seed", range(3))
def test_counts_follow_the_links(seed):
    given, emitted, _ = synthetic_corpus(30, seed)
    sampler = Sampler(given, emitted, np.random.SeedSequence(seed))
    for model in 1, 2, 3:
        factors = sampler.estimate(np.zeros(len(given.values), np.uint8), model)
        for part in range(3):
            sampler.sweep(factors, part, 3)
    state = sampler.state
    totals, jumps = np.zeros(len(state.totals)), Counter()
    fertilities = np.zeros((len(totals) - 1, FERTILITIES), np.int32)
    rows = Ragged(emitted.offsets, state.links).to_lists()
    for words, links in zip(given.to_lists(), rows, strict=True):
        totals[-1] += links.count(NULL)
        jumps.update(jumps_of(links, len(words)) if set(links) - {NULL} else [])
        for position, word in enumerate(words):
            totals[word] += links.count(position)
            fertilities[word, min(links.count(position), FERTILITIES - 1)] += 1
    found = np.zeros(2 * NO_JUMP + 1, np.int64), np.zeros_like(fertilities)
    gibbs.tally(Ragged(*map(frozen, given)), Ragged(*map(frozen, emitted)), state, *found)
    assert {width: n for width, n in enumerate(found[0].tolist()) if n} == jumps
    assert found[1].tolist() == fertilities.tolist()
    assert state.totals == pytest.approx(totals + factors.prior * len(set(emitted.values)))
    assert not state.counts.any()


@pytest.mark.parametrize("seed", range(20))
def test_odds_of_a_link_are_those_of_the_model(seed):
    """The running sums that a sweep leaves behind are those of the last token that it drew."""
    random = np.random.default_rng(seed)
    words = random.permutation(6).tolist()  # distinct, so that no appeal is out of date
    given, emitted = Ragged.from_rows([words]), Ragged.from_rows([random.integers(3, size=8)])
    sampler = Sampler(given, emitted, np.random.SeedSequence(seed))
    factors = sampler.estimate(random.integers(8, size=6).astype(np.uint8), 3)
    factors = factors._replace(prior=0.5, null_odds=20.0)
    state, sums = sampler.state, np.zeros(NULL, np.float32)
    mass = state.totals[-1]  # No link starts as NULL.
    gibbs.sweep(state, factors, 0, len(state.word_offsets) - 1, sums, seed)

    token, links = int(state.occurrences[-1]["token"]), state.links.tolist()
    odds = []
    for position, word in enumerate(words):
        others = [j for j, link in enumerate(links) if link == position and j != token]
        count = sum(emitted.values[j] == emitted.values[token] for j in others)
        path = factors.jumps[jumps_of([*links[:token], position, *links[token + 1 :]], 6)]
        odds.append(
            (count + factors.prior)
            / (len(others) + mass)
            * path.prod(dtype=np.float64)
            * factors.gains[word, len(others)]
            * (factors.agreement if factors.opposite[position] == token else 1)
        )
    assert sums[:6] / sums[5] == pytest.approx(np.cumsum(odds) / sum(odds), abs=1e-5)


def test_the_commonest_link_is_elected():
    samples = np.random.default_rng(0).choice([0, 1, 7, NULL], (9, 60)).astype(np.uint8)
    winners = np.empty(50, np.uint8)
    gibbs.elect(samples, 10, winners, np.zeros(NULL + 1, np.int64))
    for winner, column in zip(winners.tolist(), samples.T[10:].tolist(), strict=True):
        assert column.count(winner) == max(Counter(column).values())
