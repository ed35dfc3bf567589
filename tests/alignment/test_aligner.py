from contextlib import nullcontext

import numpy as np
import pytest

from slt.alignment import aligner
from slt.alignment.aligner import align
from slt.core.arrays import Ragged
from slt.core.errors import SltError
from slt.core.executor import Executor
from slt.core.progress import showing
from tests.alignment.oracles import error_rate, synthetic_corpus, to_sets


def test_finds_known_links():
    source, target, true = synthetic_corpus(1000)
    assert error_rate(align(source, target, Executor(1)), true) < 0.1


@pytest.mark.parametrize("seed", range(3))
def test_four_pairs(seed):
    source = Ragged.from_rows([[0, 1], [0, 2], [3, 2], [3, 1, 4, 5]])
    target = Ragged.from_rows([[5, 4], [5, 3], [2, 3], [2, 4, 1, 0]])
    found = to_sets(align(source, target, Executor(1), seed))
    assert found == [{(i, i) for i in range(length)} for length in source.lengths]


def test_only_the_seed_changes_the_result(monkeypatch):
    monkeypatch.setattr(aligner, "_CELLS_PER_CALL", 10_000)
    source, target, _ = synthetic_corpus(200)
    first = align(source, target, Executor(1), 1, sweeps=12).to_lists()
    monkeypatch.setattr(aligner, "_PAIRS_PER_CALL", 7)
    assert align(source, target, Executor(3), 1, sweeps=12).to_lists() == first
    assert align(source, target, Executor(1), 2, sweeps=12).to_lists() != first


@pytest.mark.parametrize(
    ("source", "target"), [([], []), ([[]], [[]]), ([[1]], [[]]), ([[], [3]], [[2, 2], []])]
)
def test_an_empty_side_has_no_links(source, target):
    links = align(Ragged.from_rows(source), Ragged.from_rows(target), Executor(1))
    assert links.to_lists() == [[]] * len(source)
    assert links.values.dtype == np.uint32


def test_long_pairs_keep_their_positions():
    random = np.random.default_rng(0)
    rows = [random.integers(50, size=n).tolist() for n in [5] * 300 + [254, 255, 2000, 5]]
    source, target = Ragged.from_rows([*rows, [1] * 600]), Ragged.from_rows([*rows, [1]])
    *found, lopsided = to_sets(align(source, target, Executor(1), sweeps=40))
    for links, row in zip(found[-4:], rows[-4:], strict=True):
        assert len(links ^ {(i, i) for i in range(len(row))}) <= 0.1 * len(row)
    assert all(i < 600 and j == 0 for i, j in lopsided)


def test_what_cannot_be_aligned_is_refused():
    one = Ragged.from_rows([[0]])
    with pytest.raises(SltError, match="pair 1 has 70,000 words"):
        align(one, Ragged.from_rows([[0] * 70_000]), Executor(1))
    with pytest.raises(SltError, match="1 sentences cannot be aligned with 2"):
        align(one, Ragged.from_rows([[0], [0]]), Executor(1))


def test_progress_adds_up():
    totals, steps = [], []
    with showing(lambda title, total: totals.append(total) or nullcontext(steps.append)):
        align(*synthetic_corpus(10)[:2], Executor(1), sweeps=9)
    assert totals == [sum(steps)] == [9]
