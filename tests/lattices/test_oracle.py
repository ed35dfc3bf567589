import random

import pytest
from rapidfuzz.distance import Levenshtein

from slt.asr_nbest.registry import read
from slt.core.lattice import Lattice
from slt.core.text import bare
from slt.lattices.oracle import oracle_path
from slt.lattices.paths import best_path
from tests.lattices.oracle import all_paths, random_lattices, words_of


def edits(lattice, path, reference):
    return Levenshtein.distance(bare(" ".join(words_of(lattice, path))), bare(reference))


@pytest.mark.parametrize("block", [1, 1024])
def test_no_path_has_fewer_edits(monkeypatch, block):
    monkeypatch.setattr("slt.lattices.oracle._SHORTEST_BLOCK", block)
    rng = random.Random(0)
    for lattice in random_lattices(words=("a", "B,", "c", "a-b", "?", "")):
        reference = " ".join(rng.choices(["A", "b", "c.", "d"], k=rng.randint(0, 7)))
        path, count = oracle_path(lattice, reference)
        assert path in all_paths(lattice)
        assert count == edits(lattice, path, reference)
        assert count == min(edits(lattice, other, reference) for other in all_paths(lattice))


def test_silence_misses_every_word():
    assert oracle_path(Lattice.from_words([]), "Well-known, yes.") == ([], 3)


def test_librispeech_error_rates(shared):
    folder = shared / "data/talks/librispeech-10best"
    said = dict(line.split(" ", 1) for line in (folder / "ref.text").read_text().splitlines())
    lists = read(folder)
    words = sum(len(bare(said[one.id])) for one in lists)
    best = sum(edits(one, best_path(one), said[one.id]) for one in lists)
    oracle = sum(oracle_path(one, said[one.id]).edits for one in lists)
    assert (round(100 * best / words, 1), round(100 * oracle / words, 1)) == (16.8, 13.0)
