"""Chooses the sentences of general text that are most like a domain's. Lower scores are better."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.lm.estimate import estimate
from slt.lm.mapping import class_symbols
from slt.training.material import Material
from slt.training.model1 import Model1

Method = Literal["perplexity", "source", "target", "bilingual", "ibm1"]
"""Source perplexity; cross-entropy difference on one side or both; the last with Model 1's."""

Sides = Sequence[Ragged]
_Judge = Callable[[Sides, Sides], Array]
"""The cross-entropy of each of the second's rows, under a model that is learnt from the first."""

_ORDER = 3
_LEAST_COUNT = 2  # in the domain's text; rarer words all count as one
_MODEL1_SHARE = 0.2
_MODEL1_WORDS = 1_000_000  # the most that it learns from


def select_pairs(
    material: Material, share: float, method: Method, in_domain: Sequence[int] = (0,), seed: int = 0
) -> Array:
    """The ascending numbers of the pairs of the corpora `in_domain`, and of a share of the rest."""
    kept = np.isin(material.corpus_of, in_domain)
    others = np.flatnonzero(~kept)
    sides = material.source, material.target
    scores = pair_scores(_rows(sides, np.flatnonzero(kept)), _rows(sides, others), method, seed)
    kept[others[_best(scores, share)]] = True
    return np.flatnonzero(kept)


def select_sentences(
    domain: Ragged, general: Ragged, share: float, contrast: bool = True, seed: int = 0
) -> Array:
    """The ascending numbers of a share of the `general` sentences."""
    return _best(sentence_scores(domain, general, contrast, seed), share)


def sentence_scores(domain: Ragged, general: Ragged, contrast: bool = True, seed: int = 0) -> Array:
    """Cross-entropy under the domain's model, less that under a general one if `contrast`.

    The difference is Moore and Lewis's (2010).
    """
    if not contrast:  # As one word, rare words would be likely, and foreign text would win.
        return _ngram_entropy([domain], [general])
    domain, general = _in_domain_words(domain, general)
    return _difference(_ngram_entropy, [domain], [general], seed)


def pair_scores(domain: Sides, general: Sides, method: Method, seed: int = 0) -> Array:
    """Both sides follow Axelrod and others (2011); Model 1 follows Mansour and others (2011)."""
    sides = {"perplexity": [0], "source": [0], "target": [1], "bilingual": [0, 1], "ibm1": [0, 1]}
    contrast = method != "perplexity"
    scores = np.sum(
        [sentence_scores(domain[side], general[side], contrast, seed) for side in sides[method]], 0
    )
    if method != "ibm1":
        return scores
    domain = _rows(domain, _sample(domain[0], np.arange(domain[0].n_rows), _MODEL1_WORDS, seed))
    domain, general = zip(*map(_in_domain_words, domain, general), strict=True)
    lexical = _difference(_model1_entropy, domain, general, seed)
    return (1 - _MODEL1_SHARE) * scores + _MODEL1_SHARE * lexical


def _difference(judge: _Judge, domain: Sides, general: Sides, seed: int) -> Array:
    """The general model learns from as many words as the domain has, never from those judged."""
    scores, numbers = judge(domain, general), np.arange(general[0].n_rows)
    for judged, learnt in ((numbers[::2], numbers[1::2]), (numbers[1::2], numbers[::2])):
        sample = _sample(general[0], learnt, len(domain[0].values), seed)
        scores[judged] -= judge(_rows(general, sample), _rows(general, judged))
    return scores


def _ngram_entropy(learnt: Sides, judged: Sides) -> Array:
    (text,), (sentences,) = learnt, judged
    if not text.n_rows:
        return np.zeros(sentences.n_rows)
    words = class_symbols(max(one.values.max(initial=0) for one in (text, sentences)) + 1)
    model = estimate(text, words, _ORDER, quiet=True)
    ids = model.encode(words.words)[sentences.values]
    scores = model.score_tokens(sentences._replace(values=ids))
    return -np.bincount(scores.row_numbers(), scores.values, scores.n_rows) / scores.lengths


def _model1_entropy(learnt: Sides, judged: Sides) -> Array:
    forward = Model1.learn(learnt[0], learnt[1]).cross_entropy(judged[0], judged[1])
    return forward + Model1.learn(learnt[1], learnt[0]).cross_entropy(judged[1], judged[0])


def _in_domain_words(domain: Ragged, general: Ragged) -> tuple[Ragged, Ragged]:
    """Both texts, with 0 for each word that is rare in the domain."""
    counts = np.bincount(domain.values, minlength=general.values.max(initial=0) + 1)
    common = counts >= _LEAST_COUNT
    ids = np.cumsum(common, dtype=np.int32) * common
    return domain._replace(values=ids[domain.values]), general._replace(values=ids[general.values])


def _sample(text: Ragged, rows: Array, n_words: int, seed: int) -> Array:
    rows = np.random.default_rng(seed).permutation(rows)
    return rows[: np.cumsum(text.lengths[rows]).searchsorted(n_words) + 1]


def _rows(sides: Sides, rows: Array) -> Sides:
    return [side.take(rows) for side in sides]


def _best(scores: Array, share: float) -> Array:
    return np.sort(np.argsort(scores, kind="stable")[: round(share * len(scores))])
