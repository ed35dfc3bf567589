from itertools import product

import numpy as np
import pytest

from slt.core.arrays import Ragged, frozen
from slt.core.vocabulary import Vocabulary
from slt.enrich import hidden_ngram
from slt.enrich.hidden_ngram import Events, mark_posteriors
from slt.enrich.marks import COMMA, FULL_STOP, N_MARKS, NONE, QUESTION
from slt.lm.estimate import estimate

BOUNDARIES = ["..", ".?", "?.", "??"]
TOKENS = [*BOUNDARIES, ",", "a", "b", "c"]


def paths(words, allowed, kind):
    """Every way to go on from a sentence of this kind, as tokens and marks."""
    if not words:
        yield [], []
        return
    choices = [(NONE, [], kind), (COMMA, [","], kind)]
    ending = FULL_STOP + kind if allowed[0] >> (FULL_STOP + kind) & 1 else QUESTION - kind
    choices += [(ending, [BOUNDARIES[2 * (ending - FULL_STOP) + k]], k) for k in (0, 1)]
    for mark, hidden, next_kind in choices:
        if allowed[0] >> mark & 1:
            for tokens, marks in paths(words[1:], allowed[1:], next_kind):
                yield [words[0], *hidden, *tokens], [mark, *marks]


def enumerated_posteriors(model, weights, words, allowed):
    mass = np.zeros((len(words), N_MARKS))
    for kind in 0, 1:
        for tokens, marks in paths(words, allowed, kind):
            score = model.score([BOUNDARIES[kind], *tokens], eos=False)
            mass[range(len(words)), marks] += np.exp(score) * weights[marks].prod()
    return mass / mass.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(("seed", "order"), list(product(range(4), [1, 2, 4])))
def test_posteriors_equal_enumeration(seed, order, monkeypatch):
    monkeypatch.setattr(hidden_ngram, "_ARCS_PER_WORD", 1)  # so that the trellis has to grow
    random = np.random.default_rng(seed)
    text = Ragged.from_rows(random.integers(len(TOKENS), size=(20, 12)))
    model = estimate(text, Vocabulary(TOKENS), order)
    weights = frozen(random.uniform(0.2, 3, N_MARKS))
    boundaries = frozen(model.encode(BOUNDARIES).reshape(2, 2))
    events = Events(model.vocabulary.ids[","], boundaries, weights)
    segments = [random.choice(list("abcz"), length).tolist() for length in (1, 0, 4, 5, 2)]
    allowed = [random.choice([15, *range(1, 16, 2), 2, 4, 8, 12], len(s)) for s in segments]
    words = Ragged.from_rows(list(map(model.encode, segments)))
    masks = np.concatenate(allowed).astype(np.uint8)

    expected = np.concatenate(
        [
            enumerated_posteriors(model, weights, *pair)
            for pair in zip(segments, allowed, strict=True)
        ]
    )
    exact = mark_posteriors(model.table, events, words, masks, beam=0.0)
    np.testing.assert_allclose(exact, expected, atol=1e-5)
    np.testing.assert_allclose(
        mark_posteriors(model.table, events, words, masks), expected, atol=0.03
    )
