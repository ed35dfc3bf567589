from difflib import SequenceMatcher
from itertools import pairwise

import pytest

from slt.asr_nbest.registry import read
from slt.core.files import read_lines
from slt.core.text import bare
from slt.lattices.paths import n_best
from slt.training.demo.lecture import LECTURE, REFERENCE, TRANSCRIPT
from slt.training.demo.starter import CORPUS

PAIRS = [line.split("\t") for line in read_lines(CORPUS)]
SIDES = pytest.mark.parametrize(("side", "text"), [(0, TRANSCRIPT), (1, REFERENCE)])


def is_near_copy(first, second):
    """Whether three quarters of their words are the same, and in the same order."""
    return SequenceMatcher(None, first, second).ratio() >= 0.75


def test_the_corpus_has_a_thousand_distinct_written_sentences():
    for side in zip(*PAIRS, strict=True):
        assert len({tuple(bare(line)) for line in side}) == len(PAIRS) >= 1000
        assert [line for line in side if not (line[0].isupper() and line[-1] in ".?!")] == []
    assert [pair for pair in PAIRS if pair[0].endswith("?") != pair[1].endswith("?")] == []


def test_a_sentence_with_a_word_changed_or_added_is_a_near_copy():
    assert is_near_copy(bare("Which group knows more words?"), bare("Which child knows more words"))
    assert is_near_copy(bare("We sleep at night."), bare("And we all sleep at night."))


@SIDES
def test_the_lecture_is_not_in_the_corpus(side, text):
    corpus = [bare(pair[side]) for pair in PAIRS]
    copies = [
        (" ".join(spoken), " ".join(known))
        for spoken in map(bare, read_lines(text))
        for known in corpus
        if len(set(spoken) & set(known)) > 1 and is_near_copy(spoken, known)
    ]
    assert copies == []


@SIDES
def test_the_corpus_has_the_words_of_the_lecture(side, text):
    known = {word for pair in PAIRS for word in bare(pair[side])}
    assert {word for line in read_lines(text) for word in bare(line)} - known == set()


def test_each_sentence_has_fifty_timed_hypotheses():
    recording = read(LECTURE)
    assert len(recording) == len(list(read_lines(REFERENCE))) == 25
    assert all(before.end < after.start for before, after in pairwise(recording))
    for lattice in recording:
        paths = n_best(lattice, 100)
        assert len(paths) == 50
        for path in paths:
            spans = [(lattice.starts[arc], lattice.ends[arc]) for arc in path if lattice.words[arc]]
            times = [lattice.start, *(time for span in spans for time in span), lattice.end]
            assert times == sorted(times)
