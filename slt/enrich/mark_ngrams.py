"""N-gram models of running text in which marks are tokens. Their units are words or classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, frozen
from slt.core.stored import Stored
from slt.core.vocabulary import Vocabulary
from slt.enrich.hidden_ngram import Events, mark_posteriors
from slt.enrich.marks import COMMA, FULL_STOP, N_MARKS, NONE, QUESTION
from slt.lm.estimate import estimate
from slt.lm.interpolation import fit_weights, interpolate
from slt.lm.model import NgramModel
from slt.lm.table import UNKNOWN

RARE_TOKEN, COMMA_TOKEN = "<rare>", ","
BOUNDARY_TOKENS = ("..", ".?", "?.", "??")
"""The mark that ends a sentence, and the one that will end the next."""

_ORDER = 4
_BEAM = 4e-3
_SENTENCES_PER_PASSAGE = 20
_SMALL_CORPUS = 50_000  # words; from this size on, words seen once stand in for unknown ones
_NEVER = 1e-12  # the weight of a mark that the text does not use


class MarkedText(NamedTuple):
    """Whole sentences."""

    names: Sequence[str]
    units: Array  # int32 [words], indices of `names`
    marks: Array  # int8 [words]

    def part(self, chosen: Array) -> "MarkedText":
        return MarkedText(self.names, self.units[chosen], self.marks[chosen])


@dataclass(frozen=True)
class MarkNgrams:
    ngrams: NgramModel
    weights: list[float]  # for each mark, a factor on the probability of a path that uses it

    def posteriors(self, names: Sequence[str], segments: Ragged, allowed: Array) -> Array:
        """float64 [words, N_MARKS], for segments that index `names`."""
        vocabulary = self.ngrams.vocabulary
        rare, comma = vocabulary.encode([RARE_TOKEN, COMMA_TOKEN], UNKNOWN).tolist()
        boundaries = vocabulary.encode(BOUNDARY_TOKENS, UNKNOWN).reshape(2, 2)
        events = Events(comma, frozen(boundaries), frozen(np.array(self.weights, np.float64)))
        tokens = Ragged(segments.offsets, vocabulary.encode(names, rare)[segments.values])
        return mark_posteriors(self.ngrams.table, events, tokens, allowed, _BEAM)

    def store(self) -> Stored:
        return Stored({"weights": self.weights}, parts={"ngrams": self.ngrams.store()})

    @classmethod
    def restore(cls, stored: Stored) -> "MarkNgrams":
        return cls(NgramModel.restore(stored.parts["ngrams"]), stored.settings["weights"])


def train_mark_ngrams(
    text: MarkedText, corpora: Array | None = None, held_out: MarkedText | None = None
) -> MarkNgrams:
    """Given each word's corpus and held-out text, interpolate a model of each corpus to fit it."""
    vocabulary = Vocabulary([*BOUNDARY_TOKENS, COMMA_TOKEN, RARE_TOKEN])
    counts = np.bincount(text.units, minlength=len(text.names))
    kept = np.flatnonzero(counts > (len(text.units) >= _SMALL_CORPUS))
    vocabulary.add([text.names[unit] for unit in kept.tolist()])

    def model_of(part: MarkedText) -> NgramModel:
        return estimate(_passages(part, vocabulary), vocabulary, _ORDER, quiet=True)

    if corpora is None or held_out is None or corpora.min() == corpora.max():
        return MarkNgrams(model_of(text), _weights(text.marks))
    models = [model_of(text.part(corpora == corpus)) for corpus in np.unique(corpora)]
    shares = fit_weights(models, _passages(held_out, vocabulary), vocabulary)
    return MarkNgrams(interpolate(models, shares), _weights(text.marks))


def _passages(text: MarkedText, vocabulary: Vocabulary) -> Ragged:
    """Running text with its marks as tokens, so that the model sees what follows a sentence.

    Each passage opens with a boundary, as a segment does when it is punctuated.
    """
    ends = np.flatnonzero(text.marks >= FULL_STOP)
    kinds = text.marks[ends].astype(np.int32) - FULL_STOP  # [sentences]
    tokens = np.full((len(text.units), 3), -1, np.int32)  # an opening boundary, the word, its mark
    tokens[:, 1] = vocabulary.encode(text.names, vocabulary.ids[RARE_TOKEN])[text.units]
    tokens[text.marks == COMMA, 2] = vocabulary.ids[COMMA_TOKEN]
    tokens[ends, 2] = 2 * kinds + np.roll(kinds, -1)
    starts = np.append(0, ends[:-1] + 1)[::_SENTENCES_PER_PASSAGE]
    tokens[starts, 0] = kinds[::_SENTENCES_PER_PASSAGE]
    places = np.flatnonzero(tokens >= 0)
    offsets = np.append(np.searchsorted(places, 3 * starts), len(places))
    return Ragged(offsets, tokens.ravel()[places])


def _weights(marks: Array) -> list[float]:
    """The n-grams pay for a sentence's kind at both its ends, so one payment is given back."""
    counts = np.bincount(marks, minlength=N_MARKS).tolist()
    sentences = counts[FULL_STOP] + counts[QUESTION]
    weights = [1.0 if count or mark == NONE else _NEVER for mark, count in enumerate(counts)]
    for mark in FULL_STOP, QUESTION:
        if counts[mark]:
            weights[mark] = sentences / counts[mark]
    return weights
