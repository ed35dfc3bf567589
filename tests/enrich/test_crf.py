from itertools import pairwise, product

import numpy as np
import pytest

from slt.core.arrays import offsets_of
from slt.enrich.crf import Crf, train_crf


def enumerated_marginals(crf, items):
    scores = crf.weights[items % len(crf.weights)].sum(axis=1, dtype=float)
    marginals = np.zeros((len(items), 3))
    for tags in product(range(3), repeat=len(items)):
        cells = np.arange(len(items)), np.array(tags, int)
        links = sum(crf.transitions[pair] for pair in pairwise(tags))
        marginals[cells] += np.exp(scores[cells].sum() + links)
    return marginals / marginals.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("seed", range(20))
def test_marginals_equal_enumeration(seed):
    random = np.random.default_rng(seed)
    crf = Crf(*(random.normal(size=(n, 3)).astype(np.float32) for n in (16, 3)))
    offsets = offsets_of(random.integers(6, size=4))
    items = random.integers(2**32, size=(offsets[-1], 5), dtype=np.uint32)
    expected = np.concatenate([enumerated_marginals(crf, items[a:b]) for a, b in pairwise(offsets)])
    assert crf.marginals(offsets, items) == pytest.approx(expected, abs=1e-5)


def test_training_learns_attributes_and_transitions():
    # The first item names its tag; the second can only be told from the first's.
    items = np.array([[10], [99], [11], [99], [12], [99]] * 200, np.uint32)
    tags = np.array([0, 1, 1, 2, 2, 0] * 200)
    offsets = np.arange(0, len(tags) + 1, 2)
    marginals = train_crf(offsets, items, tags, 3).marginals(offsets, items)
    assert marginals.argmax(axis=1).tolist() == tags.tolist()
