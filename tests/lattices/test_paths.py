from math import exp

import pytest

from slt.lattices.build import from_slots
from slt.lattices.paths import best_path, keep_best, n_best, posteriors
from tests.lattices.oracle import (
    all_paths,
    check_valid,
    names_of,
    random_lattices,
    score_of,
    sentences,
    words_of,
)


@pytest.mark.parametrize("n", [1, 3, 1000])
def test_n_best_are_the_best_distinct_sentences(n):
    for lattice in random_lattices():
        paths, expected = n_best(lattice, n), sentences(lattice)
        assert paths[0] == best_path(lattice)
        assert set(map(tuple, paths)) <= set(map(tuple, all_paths(lattice)))
        assert len({words_of(lattice, path) for path in paths}) == len(paths)
        scores = [score_of(lattice, path) for path in paths]
        assert scores == pytest.approx(sorted(expected.values(), reverse=True)[:n])
        assert scores == pytest.approx([expected[words_of(lattice, path)] for path in paths])


@pytest.mark.parametrize("n", [1, 4])
def test_keep_best_makes_no_other_path(n):
    for lattice in random_lattices():
        kept = keep_best(lattice, n)
        check_valid(kept)
        assert kept.id == lattice.id
        assert sorted((names_of(kept, p), score_of(kept, p)) for p in all_paths(kept)) == sorted(
            (tuple(path), score_of(lattice, path)) for path in n_best(lattice, n)
        )


def test_n_best_ends_when_countless_paths_say_the_same():
    assert len(n_best(from_slots(["a", "a"] * 500, [2] * 500), 5)) == 1
    assert len(n_best(from_slots(["a", ""] * 60, [2] * 60), 100)) == 61


@pytest.mark.parametrize("scale", [1.0, 0.3])
def test_posteriors(scale):
    for lattice in random_lattices():
        masses = [(path, exp(scale * score_of(lattice, path))) for path in all_paths(lattice)]
        total = sum(mass for _, mass in masses)
        expected = [
            sum(mass for path, mass in masses if arc in path) / total
            for arc in range(len(lattice.words))
        ]
        assert posteriors(lattice, scale) == pytest.approx(expected)
