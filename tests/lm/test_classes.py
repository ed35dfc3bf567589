from collections import Counter
from itertools import pairwise
from math import log

import numpy as np
import pytest

from slt.core.arrays import Ragged
from slt.core.vocabulary import Vocabulary
from slt.lm import exchange as module
from slt.lm.classes import RARE_CLASS, WordClasses
from slt.lm.exchange import cluster_words


def likelihood(sentences, classes):
    text = [-1]
    for sentence in sentences:
        text += [*classes[sentence].tolist(), -1]
    pairs, sizes = Counter(pairwise(text)).values(), Counter(text).values()
    return sum(n * log(n) for n in pairs) - 2 * sum(n * log(n) for n in sizes)


@pytest.mark.parametrize("seed", range(5))
def test_no_single_move_makes_the_text_likelier(seed, monkeypatch):
    monkeypatch.setattr(module, "_TABULATED", 8)
    random = np.random.default_rng(seed)
    sentences = [random.integers(14, size=random.integers(9)) for _ in range(40)]
    classes = cluster_words(Ragged.from_rows(sentences), 15, 4, seed)
    best = likelihood(sentences, classes)
    for word, home in np.ndindex(15, 4):
        moved = np.where(np.arange(15) == word, home, classes)
        assert likelihood(sentences, moved) <= best + 1e-5


def test_words_that_fill_the_same_place_share_a_class():
    sentences = np.random.default_rng(0).integers(5, size=(300, 3)) + np.array([0, 5, 10])
    classes = cluster_words(Ragged.from_rows(sentences), 15, 3).reshape(3, 5)
    assert sorted(classes.tolist()) == [[0] * 5, [1] * 5, [2] * 5]


def test_no_text():
    assert cluster_words(Ragged.from_rows([]), 0, 3).tolist() == []
    assert set(cluster_words(Ragged.from_rows([[]]), 5, 2).tolist()) == {0, 1}


def test_rare_and_unknown_words_share_a_class():
    vocabulary = Vocabulary()
    sentences = vocabulary.add_sentences([["a", "b"], ["a", "c"]])
    classes = WordClasses.restore(WordClasses.learn(sentences, vocabulary, 5).store())
    assert (classes.of(["a", "b", "z"]) == RARE_CLASS).tolist() == [False, True, True]
