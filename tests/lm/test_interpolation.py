from itertools import product

import numpy as np
import pytest

from slt.core.arrays import Ragged
from slt.core.vocabulary import Vocabulary
from slt.lm.estimate import estimate
from slt.lm.interpolation import fit_weights, interpolate

WORDS = Vocabulary("abcdef")


def text(random, low, high):
    return Ragged.from_rows(random.integers(low, high, size=(15, 6)))


def probability(model, words):
    if words[-1] not in model.vocabulary:
        return 0
    row = Ragged.from_rows([model.encode(words)])
    return np.exp(model.score_tokens(row, False, False).values[-1])


@pytest.mark.parametrize("order", [1, 2, 3])
def test_ngrams_are_mixed_and_contexts_sum_to_one(order):
    random = np.random.default_rng(order)
    models = [estimate(text(random, *span), WORDS, order) for span in [(0, 4), (2, 6)]]
    merged = interpolate(models, np.array([0.3, 0.7]))
    for ngrams in merged.ngrams():
        for words in map(merged.vocabulary.decode, ngrams.words):
            mixed = np.dot([0.3, 0.7], [probability(model, words) for model in models])
            assert probability(merged, words) == pytest.approx(mixed, rel=1e-4)
    for context in product(["<s>", *"ace"], "bf"):
        total = sum(probability(merged, [*context, w]) for w in ["<unk>", "</s>", *"abcdef"])
        assert total == pytest.approx(1, abs=1e-4)


def test_weights_follow_the_held_out_text():
    random = np.random.default_rng(0)
    models = [estimate(text(random, *span), WORDS, 2) for span in [(0, 3), (3, 6)]]
    held_out = Ragged.from_rows([[0, 1, 2], [1, 1, 0], [2, 0, 0], [3, 4, 5]])
    np.testing.assert_allclose(fit_weights(models, held_out, WORDS), [0.75, 0.25])
    assert fit_weights(models, Ragged.from_rows([[]]), WORDS).tolist() == [0.5, 0.5]
