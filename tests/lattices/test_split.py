from itertools import product

import pytest

from slt.core.lattice import ASR, Lattice
from slt.lattices.build import from_paths, from_slots
from slt.lattices.paths import best_path
from slt.lattices.split import split_long
from tests.lattices.oracle import all_paths, check_valid, names_of, random_lattices, words_of


def lengths(pieces):
    return [piece.final for piece in pieces]


@pytest.mark.parametrize("limit", [1, 2, 3, 5])
def test_pieces_are_short_and_join_into_real_paths(limit):
    for lattice in random_lattices(200, ("a", "b", "c.", "d,", ""), most_nodes=11):
        paths, pieces = all_paths(lattice), split_long(lattice, limit)
        if max(len(words_of(lattice, path)) for path in paths) <= limit:
            assert pieces == [lattice]
        for piece in pieces:
            check_valid(piece)
            assert max(len(words_of(piece, path)) for path in all_paths(piece)) <= limit
        parts = [[names_of(piece, path) for path in all_paths(piece)] for piece in pieces]
        joined = {sum(choice, ()) for choice in product(*parts)}
        assert tuple(best_path(lattice)) in joined
        assert joined <= set(map(tuple, paths))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a b c d e f g h i j k l", [6, 6]),
        ("a b c d, e f g h i j k l", [4, 8]),
        ("a b c d, e f go.” h i j k l", [7, 5]),
        ("a b c d, e f Dr. h i j k l", [4, 8]),
        ("a b c d . f g h i j k l", [5, 7]),
    ],
)
def test_marks(text, expected):
    assert lengths(split_long(Lattice.from_words(text.split()), 10)) == expected


def test_pauses_speakers_and_the_callback():
    words = list("abcdefghijkl")
    starts = [index + 3.0 * (index >= 4) for index in range(12)]
    timed = Lattice.from_words(words, starts=starts, ends=[s + 1 for s in starts], start=0, end=15)
    assert [(p.start, p.end) for p in split_long(timed, 10)] == [(0, 4), (7, 15)]
    spoken = Lattice.from_words(words, speakers=list("AAAAAAAABBBB"))

    def rate(words):
        return [-1.0 if word == "d" else -5.0 for word in words]

    assert lengths(split_long(spoken, 10, rate)) == [8, 4]
    assert lengths(split_long(Lattice.from_words(words), 10, rate)) == [3, 9]


def test_a_written_word_is_not_cut():
    lattice = Lattice.from_words(list("abcdef"), written=["a", "b", "c-d.", "", "e", "f"])
    assert lengths(split_long(lattice, 5)) == [4, 2]


def test_shared_nodes_lose_nothing():
    words = list("abcdefghijkl")
    lattice = from_paths([(words, 0), ([*words[:4], *"WXYZ", *words[8:]], -1)])
    assert sum(len(piece.words) for piece in split_long(lattice, 10)) == 16


def test_long_inputs():
    words = [f"w{index}" for index in range(15_000)]
    slots = [word for pair in zip(words, [""] * 15_000, strict=True) for word in pair]
    network = from_slots(slots, [2] * 15_000, scores={ASR: [-0.1, -2.0] * 15_000})
    listed = from_paths([(words, 0), (["x", *words[1:-1], "y"], -1)])
    for lattice in (Lattice.from_words(words), network, listed):
        pieces = split_long(lattice, 100)
        assert len(pieces) == 150
        assert [word for p in pieces for word in words_of(p, best_path(p))] == words
