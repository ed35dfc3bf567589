from functools import cache

import numpy as np
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st

from slt.core.errors import SltError
from slt.core.files import read_lines
from slt.core.vocabulary import Vocabulary
from slt.evaluation.formulas import BLEU, Formula
from slt.evaluation.metrics import METRICS, References, length_ratio

PIECES = [
    "a ",
    "a ",
    "b ",
    "b ",
    "ab",
    " ",
    "1",
    ".",
    ",",
    "-",
    "'",
    "&amp;",
    "é",
    "語",
    "\r",
    "\xa0",
]
TEXTS = st.lists(st.sampled_from([*PIECES, "<skipped>"]), max_size=16).map("".join)
CORPORA = st.lists(
    st.tuples(TEXTS, st.lists(TEXTS, min_size=1, max_size=3)), min_size=1, max_size=4
)
PEERS = {"bleu": sacrebleu.BLEU, "chrf": sacrebleu.CHRF}


@pytest.mark.parametrize("name", PEERS)
@settings(max_examples=150)
@given(corpus=CORPORA)
def test_statistics_and_scores_equal_sacrebleu(name, corpus):
    texts, references = zip(*corpus, strict=True)
    streams = [[row[n] if n < len(row) else None for row in references] for n in range(3)]
    rows = References(METRICS[name], references).of_texts(texts)
    expected = PEERS[name]()._extract_corpus_statistics(texts, streams)
    assert rows[:, -len(expected[0]) :].tolist() == expected
    score = PEERS[name]().corpus_score(texts, streams).score
    assert METRICS[name].score(rows.sum(axis=0)) == pytest.approx(score, abs=1e-9)


@cache
def edits(one, other):
    if not one or not other:
        return len(one) + len(other)
    replaced = edits(one[1:], other[1:]) + (one[0] != other[0])
    return min(replaced, edits(one[1:], other) + 1, edits(one, other[1:]) + 1)


@given(CORPORA)
def test_word_errors_are_the_edits_to_the_nearest_reference(corpus):
    texts, references = zip(*corpus, strict=True)
    rows = References(METRICS["wer"], references).of_texts(texts)
    for (text, row), statistics in zip(corpus, rows, strict=True):
        words, wanted = tuple(text.split()), [tuple(line.split()) for line in row]
        nearest = min(edits(words, other) for other in wanted)
        assert statistics.tolist() == [len(words), np.mean(list(map(len, wanted))), nearest]


def test_word_error_rate_is_a_percentage():
    totals = References(METRICS["wer"], [["a b c d"]]).of_texts(["a x c"])[0]
    assert (METRICS["wer"].score(totals), length_ratio(totals)) == (50, 0.75)


@pytest.mark.parametrize("name", METRICS)
@given(lists=st.lists(st.lists(TEXTS, min_size=1, max_size=4), min_size=2, max_size=2))
def test_a_candidate_scores_alike_in_any_list(name, lists):
    segments = [["b"], ["a b a b", "ab a"], ["a a 1."]]
    vocabulary = Vocabulary(["unused"])
    words = vocabulary.add_sentences([text.split() for texts in lists for text in texts])
    offsets = np.cumsum([0, *map(len, lists)])
    rows = References(METRICS[name], segments).of_lists(words, vocabulary.words, offsets, first=1)
    assert rows.tolist() == [
        References(METRICS[name], [references]).of_texts([text])[0].tolist()
        for texts, references in zip(lists, segments[1:], strict=True)
        for text in texts
    ]


def test_doubt_about_length_costs_most_where_the_penalty_begins():
    def kept(reference_length):
        totals = np.array([100.0, reference_length, 60, 30, 20, 10, 100, 90, 80, 70])
        return Formula(BLEU, 0.02).gain(totals) / Formula(BLEU).gain(totals)

    assert kept(100) == pytest.approx(2**-0.02)
    assert [kept(70), kept(130)] == pytest.approx([1, 1])


def test_unequal_counts_are_refused():
    with pytest.raises(SltError, match=r"3 segments.* 1 line"):
        References(METRICS["bleu"], [["a"]]).of_texts(["a", "b", "c"])


@pytest.mark.parametrize("name", PEERS)
def test_real_references_score_as_in_sacrebleu(shared, name):
    files = (shared / f"data/calls-es-en/dev.en.{number}" for number in range(4))
    texts, *streams = (list(read_lines(file))[:1000] for file in files)
    rows = References(METRICS[name], list(zip(*streams, strict=True))).of_texts(texts)
    expected = PEERS[name]().corpus_score(texts, streams).score
    assert METRICS[name].score(rows.sum(axis=0)) == pytest.approx(expected)
