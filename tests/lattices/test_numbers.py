import random

import numpy as np
import pytest

from slt.core.lattice import Lattice
from slt.core.numbers import number_reader
from slt.core.vocabulary import Vocabulary
from slt.lattices.build import from_slots
from slt.lattices.numbers import restate_numbers
from slt.training.numbers import restate_lines

READER = number_reader("en")
WORDS = ["twenty", "five", "hundred", "and", "a", "point", "percent", "$", "7", "cats", "ten,", ""]


def paths(lattice, node=0):
    if node == lattice.final:
        yield []
    for arc, tail in enumerate(lattice.tails):
        if tail == node:
            yield from ([arc, *rest] for rest in paths(lattice, lattice.heads[arc]))


def described(lattice):
    written = " ".join(lattice.written or lattice.words).split()
    return " ".join(lattice.words).split(), written, sum(lattice.scores["asr"])


@pytest.mark.parametrize("seed", range(100))
def test_a_network_is_restated_as_each_of_its_paths_would_be(seed):
    rng = random.Random(seed)
    slots = [rng.sample(WORDS, rng.randint(1, 3)) for _ in range(4)]
    words = [word for slot in slots for word in slot]
    old = from_slots(words, map(len, slots), scores={"asr": [-rng.randint(0, 99) for _ in words]})
    new = restate_numbers(old, READER)
    expected = [described(restate_numbers(old.along(path), READER)) for path in paths(old)]
    assert sorted(described(new.along(path)) for path in paths(new)) == sorted(expected)


def test_training_text_is_restated_as_speech_is():
    rng, written = random.Random(0), Vocabulary()
    lines = [rng.choices(WORDS[:-1], k=rng.randint(0, 6)) for _ in range(300)]
    rows = restate_lines(written.add_sentences(lines), written, READER).to_lists()
    for line, row in zip(lines, rows, strict=True):
        spoken = restate_numbers(Lattice.from_words(line), READER)
        assert written.decode(np.array(row, int)) == list(spoken.words)


def test_times_are_kept():
    times = {"starts": [0, 1, 2, 3], "ends": [1, 2, 3, 4], "confidences": [1, 0.5, 0.9, 1]}
    old = Lattice.from_words(["in", "nineteen", "ninety", "he"], id="u1", **times)
    new = restate_numbers(old, READER)
    assert (new.words, new.starts, new.ends) == (["in", "1990", "he"], [0, 1, 3], [1, 3, 4])
    assert (new.id, new.confidences) == ("u1", [1, 0.5, 1])


def test_a_dense_network_of_numbers_stays_small():
    old = from_slots(["twenty", "five", "hundred"] * 30, [3] * 30)
    assert len(restate_numbers(old, READER).words) < 100_000
