from itertools import pairwise, product

import numpy as np
import pytest

from slt.core.arrays import offsets_of
from slt.enrich.crf import Crf, train_crf


def enumerated_best(crf, items):
    weights = dict(zip(crf.attributes.tolist(), crf.weights, strict=True))

    def score(tags):
        tagged = zip(items.tolist(), tags, strict=True)
        total = sum(weights[a][tag] for item, tag in tagged for a in item if a in weights)
        return total + sum(crf.transitions[pair] for pair in pairwise(tags))

    return max(product(range(3), repeat=len(items)), key=score)


@pytest.mark.parametrize("seed", range(20))
def test_viterbi_equals_enumeration(seed):
    random = np.random.default_rng(seed)
    pool = np.sort(random.integers(2**64, size=12, dtype=np.uint64))
    weights, transitions = (random.normal(size=(n, 3)).astype(np.float32) for n in (9, 3))
    crf = Crf(np.sort(random.choice(pool, 9, replace=False)), weights, transitions)
    offsets = offsets_of(random.integers(6, size=4))
    items = np.array([random.choice(pool, 5, replace=False) for _ in range(offsets[-1])], np.uint64)
    expected = [tag for a, b in pairwise(offsets) for tag in enumerated_best(crf, items[a:b])]
    assert crf.tag(offsets, items).tolist() == expected


def test_training_learns_attributes_and_transitions():
    # The first item names its tag; the second can only be told from the first's.
    items = np.array([[10], [99], [11], [99], [12], [99]] * 20, np.uint64)
    tags = np.array([0, 1, 1, 2, 2, 0] * 20)
    offsets = np.arange(0, len(tags) + 1, 2)
    assert train_crf(offsets, items, tags, 3).tag(offsets, items).tolist() == tags.tolist()
