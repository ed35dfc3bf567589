import random
from itertools import chain

import numpy as np
import pytest

from slt.core.arrays import Ragged, span_positions


@pytest.mark.parametrize("seed", range(20))
def test_ragged_rows_act_as_lists_do(seed):
    rng = random.Random(seed)
    lists = [rng.choices(range(9), k=rng.randrange(4)) for _ in range(rng.randrange(6))]
    rows = Ragged.from_rows(lists)
    assert rows.row_numbers().tolist() == [n for n, own in enumerate(lists) for _ in own]
    assert rows.reversed().to_lists() == [own[::-1] for own in lists]
    assert Ragged.joined([rows, Ragged.from_rows([]), rows]).to_lists() == lists * 2
    order = rng.sample(range(len(lists)), len(lists))
    assert rows.take(np.array(order, np.int64)).to_lists() == [lists[n] for n in order]


def test_spans_may_overlap_and_be_empty():
    starts, lengths = np.array([3, 0, 2]), np.array([2, 0, 3])
    spans = [[3, 4], [], [2, 3, 4]]
    assert span_positions(starts, lengths).tolist() == list(chain(*spans))
    assert Ragged.of_spans(np.arange(5), starts, lengths).to_lists() == spans
