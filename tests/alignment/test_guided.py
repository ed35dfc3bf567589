from itertools import product

import numpy as np

from slt.alignment import guided
from slt.alignment.guided import Clues, align_guided, jump_probabilities, link_posteriors


def test_posteriors_equal_a_sum_over_all_alignments():
    emissions = 10 ** np.random.default_rng(0).uniform(-6, -2, (3, 4))
    jumps, sums = jump_probabilities(3), np.zeros((4, 4))
    for partners in product(range(4), repeat=4):  # 0 is no link
        weight, at = 1, 0
        for column, row in enumerate(partners):
            weight *= jumps[at, row] * emissions[row - 1, column] if row else guided._NULL
            at = row or at
        sums[partners, range(4)] += weight
    np.testing.assert_allclose(link_posteriors(emissions), (sums / sums.sum(axis=0))[1:])


def test_a_new_term_finds_its_place_and_a_particle_stays_alone():
    source, target = "we built a flux capacitor", "wir haben doch einen fluxkompensator gebaut"
    affinities = np.zeros((5, 6))
    affinities[[0, 1, 2], [0, 5, 3]] = 0.3
    common = (
        np.array([len(word) < 6 and word not in ("flux", "built") for word in side.split()])
        for side in (source, target)
    )
    (links,) = align_guided([Clues(affinities, *common)]).to_lists()
    assert [divmod(link, 1 << 16) for link in links] == [(0, 0), (1, 5), (2, 3), (3, 4), (4, 4)]
