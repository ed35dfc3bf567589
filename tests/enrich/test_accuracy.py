"""Figures on real development sets. `pytest -s` shows them."""

import numpy as np
import pytest

from slt.core.files import read_lines
from slt.enrich.training import train_enricher

MARKS = {"O": "", "COMMA": ",", "PERIOD": ".", "QUESTION": "?"}


@pytest.fixture(scope="module")
def enricher(shared):
    lines = read_lines(shared / "data/punctuation-en/ted.en.gz")
    return train_enricher("en", [lines], effort=400_000)


def test_punctuation_of_a_stream(shared, enricher):
    words, marks = [], []
    for line in read_lines(shared / "data/punctuation-en/dev2012.tsv"):
        word, label = line.split("\t")
        if word == "n't" or word.startswith("'"):
            word = words.pop() + word
            marks.pop()
        words.append(word)
        marks.append(MARKS[label])
    found, true = np.array(enricher.enrich_words([words], case=False)[0].marks), np.array(marks)
    f1 = 200 * np.sum((found == true) & (true != "")) / (np.sum(found != "") + np.sum(true != ""))
    print(f"punctuation F1: {f1:.1f}")
    assert f1 >= 56


def test_case_of_punctuated_segments(shared, enricher):
    lines = list(read_lines(shared / "data/lectures-en-de/dev2010.en"))
    results = enricher.enrich_words([line.lower().split() for line in lines], punctuation=False)
    errors = [
        true != found
        for line, result in zip(lines, results, strict=True)
        for true, found in zip(line.split(), result.words, strict=True)
        if any(map(str.isalpha, true))
    ]
    print(f"case errors: {np.mean(errors):.2%}")
    assert np.mean(errors) <= 0.013
