from collections import defaultdict
from math import log

import numpy as np
import pytest

from slt.core.arrays import Ragged
from slt.core.vocabulary import Vocabulary
from slt.lm.estimate import estimate
from slt.training import model1
from slt.training.material import Material
from slt.training.model1 import Model1
from slt.training.selection import pair_scores, select_pairs, select_sentences, sentence_scores

WORDS = Vocabulary(map(str, range(40)))


def sentences(random, n, low, high):
    return [random.integers(low, high, random.integers(4, 9)).tolist() for _ in range(n)]


def test_model_1_equals_the_textbook(monkeypatch):
    monkeypatch.setattr(model1, "_BATCH_CELLS", 50)
    random = np.random.default_rng(0)
    source, target = ([*sentences(random, 12, 0, 9), *end] for end in ([[], [1]], [[2], []]))
    probs = defaultdict(lambda: 1.0)
    for _ in range(3):
        counts, totals = defaultdict(float), defaultdict(float)
        for given, words in zip(source, target, strict=True):
            for word in words:
                for one in [None, *given]:
                    share = probs[one, word] / sum(probs[other, word] for other in [None, *given])
                    counts[one, word] += share
                    totals[one] += share
        probs = defaultdict(float, {pair: n / totals[pair[0]] for pair, n in counts.items()})
    model = Model1.learn(Ragged.from_rows(source), Ragged.from_rows(target), 3)
    source, target = sentences(random, 9, 0, 11), sentences(random, 9, 0, 11)
    expected = [
        np.mean([-log(max(np.mean([probs[s, t] for s in [None, *given]]), 1e-7)) for t in words])
        for given, words in zip(source, target, strict=True)
    ]
    found = model.cross_entropy(Ragged.from_rows(source), Ragged.from_rows(target))
    np.testing.assert_allclose(found, expected)


def test_scores_are_cross_entropies_and_their_differences():
    random = np.random.default_rng(0)
    domain, general = sentences(random, 50, 0, 6), sentences(random, 10, 3, 9)

    def entropy(text, sentence):  # Words from 6 up are not in the domain.
        model = estimate(Ragged.from_rows([np.minimum(row, 6) for row in text]), WORDS, 3)
        return -model.score(WORDS.decode(np.minimum(sentence, 6))) / (len(sentence) + 1)

    texts = Ragged.from_rows(domain), Ragged.from_rows(general)
    own = np.array([entropy(domain, one) for one in general])
    other = [entropy(general[1 - at % 2 :: 2], one) for at, one in enumerate(general)]
    np.testing.assert_allclose(sentence_scores(*texts, contrast=False), own, atol=1e-5)
    np.testing.assert_allclose(sentence_scores(*texts), own - other, atol=1e-5)
    assert select_sentences(*texts, 0.3).tolist() == sorted(np.argsort(own - other)[:3])


@pytest.mark.parametrize("method", ["perplexity", "source", "target", "bilingual", "ibm1"])
def test_hidden_pairs_of_the_domain_are_found(method):
    random = np.random.default_rng(0)
    rows = Ragged.from_rows([*sentences(random, 120, 0, 10), *sentences(random, 80, 8, 40)])
    material = Material(rows, rows, rows, WORDS, WORDS, np.repeat([0, 1], 100))
    assert select_pairs(material, 0.2, method).tolist() == list(range(120))
    assert len(select_pairs(material, 0.2, method, in_domain=(0, 1))) == 200
    assert len(select_pairs(material.take(np.arange(101)), 1, method)) == 101


def test_model_1_sees_that_a_pair_is_no_translation():
    random = np.random.default_rng(0)
    domain = Ragged.from_rows(sentences(random, 300, 0, 40))
    source, unrelated = sentences(random, 200, 0, 40), sentences(random, 180, 0, 40)
    general = Ragged.from_rows(source), Ragged.from_rows(source[:20] + unrelated)
    found = {
        method: (np.argsort(pair_scores([domain, domain], general, method))[:20] < 20).sum()
        for method in ("bilingual", "ibm1")
    }
    assert found["ibm1"] >= 15 > found["bilingual"]
