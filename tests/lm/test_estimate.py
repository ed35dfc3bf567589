import logging
import random

import numpy as np
import pytest

from slt.core.arrays import Ragged
from slt.core.errors import SltError
from slt.core.files import read_lines
from slt.core.vocabulary import Vocabulary
from slt.lm.arpa import read_arpa
from slt.lm.estimate import estimate
from tests.lm.oracles import entries_of, kneser_ney


def model_of(sentences, order, prune=(), known=(), **options):
    vocabulary = Vocabulary(known)
    return estimate(vocabulary.add_sentences(sentences), vocabulary, order, prune, **options)


def random_corpus(rng):
    words = ["<unk>"] * rng.randint(0, 1) + [f"w{i}" for i in range(rng.choice([1, 3, 40]))]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    distinct = [rng.choices(words, weights, k=rng.randint(0, 12)) for _ in range(60)]
    return rng.choices(distinct, k=rng.choice([1, 4, 60]))


def assert_same_entries(found, expected, tolerance):
    assert found.keys() == expected.keys()
    wanted = [expected[gram] for gram in found]
    np.testing.assert_allclose(list(found.values()), wanted, rtol=0, atol=tolerance)


@pytest.mark.parametrize("order", range(1, 10))
def test_estimates_equal_the_oracle(order):
    rng = random.Random(order)
    for _ in range(25):
        corpus = random_corpus(rng)
        prune = sorted(rng.choices(rng.choice([[0], [0, 1], [0, 1, 2, 3]]), k=order))
        found = entries_of(model_of(corpus, order, prune))
        assert_same_entries(found, kneser_ney(corpus, order, prune), 1e-5)


@pytest.mark.parametrize("prune", [(), (0, 0, 1), (1, 2)])
@pytest.mark.parametrize("order", range(1, 10))
def test_probabilities_sum_to_one(order, prune):
    rng = random.Random(order)
    for _ in range(5):
        corpus = random_corpus(rng)
        model = model_of(corpus, order, prune)
        predicted = model.encode([word for word in model.vocabulary.words if word != "<s>"])
        for length in range(10):
            history = model.encode(rng.choice(corpus)[:length])
            rows = Ragged.from_rows([[*history, word] for word in predicted])
            scores = model.score_tokens(rows, eos=False)
            assert np.exp(scores.values[scores.offsets[1:] - 1]).sum() == pytest.approx(1, abs=1e-5)


def test_the_callers_numbering_and_unused_words_do_not_matter():
    corpus = [["a", "b"], ["b", "<unk>", "c"]]
    found = model_of(corpus, 3, known=["unused", "c", "</s>", "<unk>", "a"])
    assert_same_entries(entries_of(found), entries_of(model_of(corpus, 3)), 1e-6)


def test_sentence_marks_in_the_text_are_skipped():
    marked = model_of([["<s>", "a", "b", "</s>"], ["b", "</s>", "<s>", "a"]], 3)
    assert entries_of(marked) == entries_of(model_of([["a", "b"], ["b", "a"]], 3))


def test_the_fallback_is_announced_unless_expected(caplog):
    caplog.set_level(logging.INFO, "slt")
    model_of([["a"]], 5, quiet=True)
    assert "discounts" not in caplog.text
    model_of([["a"]], 5)
    assert "discounts for 1-grams, 2-grams, 3-grams;" in caplog.text


@pytest.mark.parametrize(
    ("corpus", "order", "prune", "cause"),
    [
        ([], 3, (), "no text"),
        ([["a"]], 0, (), "from 1 to 9"),
        ([["a"]], 10, (), "from 1 to 9"),
        ([["a"]], 3, (0, 1, 0), "decrease"),
        ([["a"]], 3, (-1,), "negative"),
    ],
)
def test_mistakes_are_named(corpus, order, prune, cause):
    with pytest.raises(SltError, match=cause):
        model_of(corpus, order, prune)


@pytest.mark.parametrize(("name", "order", "prune"), [("lm4", 4, ()), ("lm5-pruned", 5, (0, 0, 1))])
def test_estimates_equal_those_of_lmplz(shared, name, order, prune):
    folder = shared / "moses/training"
    corpus = [line.split() for line in read_lines(folder / "corpus.de")]
    expected = entries_of(read_arpa(folder / f"{name}.arpa.gz"))
    assert_same_entries(entries_of(model_of(corpus, order, prune)), expected, 1e-5)
