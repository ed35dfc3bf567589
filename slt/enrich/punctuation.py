"""The punctuation model: an n-gram model of running text in which marks are tokens."""

from collections.abc import Sequence

import numpy as np

from slt.core.arrays import Array, Ragged, frozen
from slt.core.stored import Stored
from slt.enrich.hidden_ngram import Events, mark_posteriors
from slt.enrich.marks import COMMA, FULL_STOP, N_MARKS, NONE, QUESTION
from slt.enrich.stream import Stream
from slt.lm.model import NgramModel
from slt.lm.table import UNKNOWN

RARE_TOKEN, COMMA_TOKEN = "<rare>", ","
BOUNDARY_TOKENS = ("..", ".?", "?.", "??")
"""The mark that ends a sentence, and the one that will end the next."""

# Factors on the posteriors. A short segment is mostly one sentence; a long one is running text.
_COMMA_BIAS = 1.8
_SEGMENT_LENGTHS, _ENDING_BIASES = (30, 100), (0.15, 2.0)
_ANY_MARK = (1 << N_MARKS) - 1


class PunctuationModel:
    """`weights` holds, for each mark, a factor on the probability of a path that uses it."""

    def __init__(self, ngrams: NgramModel, weights: Sequence[float]) -> None:
        self.ngrams, self.weights = ngrams, list(weights)

    def posteriors(self, stream: Stream, odds: Array | float = 1.0) -> Array:
        """float64 [words, N_MARKS], given factors from other evidence. Written marks are certain."""
        vocabulary = self.ngrams.vocabulary
        rare, comma = vocabulary.encode([RARE_TOKEN, COMMA_TOKEN], UNKNOWN).tolist()
        boundaries = vocabulary.encode(BOUNDARY_TOKENS, UNKNOWN).reshape(2, 2)
        events = Events(comma, frozen(boundaries), frozen(np.array(self.weights, np.float64)))
        words = vocabulary.encode(stream.vocabulary.words, rare)[stream.words]
        segments = Ragged(stream.offsets, words)
        scores = odds * mark_posteriors(self.ngrams.table, events, segments, allowed_marks(stream))
        return scores / scores.sum(axis=1, keepdims=True)

    def decide(self, stream: Stream, posteriors: Array) -> Array:
        """int8 [words], the mark after each word."""
        scores = posteriors.copy()
        lengths = np.diff(stream.offsets)
        # That a sentence ends is one decision, and how it ends another.
        endings = FULL_STOP + (scores[:, QUESTION] > scores[:, FULL_STOP])
        scores[:, FULL_STOP] += scores[:, QUESTION]
        scores[:, FULL_STOP] *= np.interp(lengths, _SEGMENT_LENGTHS, _ENDING_BIASES).repeat(lengths)
        scores[:, COMMA] *= _COMMA_BIAS
        marks = scores[:, :QUESTION].argmax(axis=1)
        return np.where(marks == FULL_STOP, endings, marks).astype(np.int8)

    def store(self) -> Stored:
        return Stored({"weights": self.weights}, parts={"ngrams": self.ngrams.store()})

    @classmethod
    def restore(cls, stored: Stored) -> "PunctuationModel":
        return cls(NgramModel.restore(stored.parts["ngrams"]), stored.settings["weights"])


def allowed_marks(stream: Stream) -> Array:
    """uint8 [words], a bit for each mark that may follow the word.

    A segment that ends in a mark has been punctuated, and is given no more.
    """
    lasts = stream.lasts
    allowed = np.where(stream.abbreviated, 1 << NONE | 1 << COMMA, _ANY_MARK)
    allowed[lasts] = 1 << FULL_STOP | 1 << QUESTION
    closing = np.zeros(len(allowed), bool)
    closing[lasts] = stream.marks[lasts] != NONE
    settled = (stream.marks != NONE) | (stream.hosts < 0) | stream.in_segment_with(closing)
    return np.where(settled, 1 << stream.marks, allowed).astype(np.uint8)
