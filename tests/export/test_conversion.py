from math import exp

import pytest

from slt.asr_nbest.registry import read
from slt.core.errors import SltError
from slt.core.lattice import ASR, Lattice
from slt.export.conversion import write_lattices
from slt.lattices.network import to_network
from slt.lattices.paths import best_path
from tests.lattices.oracle import random_lattices, sentences, words_of

WORDS = ("it's", '"Añejo,"', "a\\", "('x',1,1),", "0.5", "")


def relative(lattice):
    scores = sentences(lattice) if lattice.scores else {words_of(lattice, best_path(lattice)): 0}
    return {words: exp(score - max(scores.values())) for words, score in scores.items()}


def through(path, lattices):
    write_lattices(lattices, path)
    return read(path)


@pytest.mark.parametrize("format", ["nbest", "plf", "cn", "jsonl"])
def test_sentences_and_their_odds_come_back(tmp_path, format):
    lattices = list(random_lattices(120, WORDS, most_nodes=4))
    back = through(tmp_path / f"out.{format}", lattices)
    assert back.format == format
    for lattice, again in zip(lattices, back, strict=True):
        expected = to_network(lattice) if format == "cn" else lattice
        assert relative(again) == pytest.approx(relative(expected), abs=1e-4)


def test_text_is_the_best_path(tmp_path):
    lattices = list(random_lattices(120, ("it's", '"Añejo,"', "a|b", "")))
    back = through(tmp_path / "out.txt", lattices)
    assert [tuple(one.words) for one in back] == [words_of(one, best_path(one)) for one in lattices]


def test_positive_logs_do_not_come_back_as_probabilities(tmp_path):
    lattice = Lattice(["a", "b"], [0, 0], [1, 1], {ASR: [0.9, 0.1]})
    assert relative(through(tmp_path / "x.plf", [lattice]).segments[0]) == pytest.approx(
        relative(lattice)
    )


@pytest.mark.parametrize("format", ["nbest", "plf", "cn", "jsonl"])
@pytest.mark.parametrize("word", ["|||", "a|b", "new york", "*EPS*", "<unk>", "'", "|0-1|"])
def test_an_awkward_word_stays_or_is_refused(tmp_path, format, word):
    path = tmp_path / f"out.{format}"
    path.write_text("old")
    if format == "jsonl" or word == "'" or (format, word) == ("plf", "new york"):
        assert through(path, [Lattice.from_words(["a", word])]).segments[0].words == ["a", word]
    else:
        with pytest.raises(SltError, match="jsonl keeps any word"):
            write_lattices([Lattice.from_words(["a", word])], path)
        assert path.read_text() == "old"
