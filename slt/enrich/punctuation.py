"""The punctuation model: hidden n-grams of words and classes, and a network that reads them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.core.stored import Stored
from slt.enrich.mark_ngrams import MarkNgrams
from slt.enrich.marks import COMMA, FULL_STOP, N_MARKS, NONE, QUESTION
from slt.enrich.network import Network, embedding_rows, evidence_of
from slt.enrich.stream import Stream

Method = Literal["network", "hidden-ngram"]

ANY_MARK, ANY_ENDING = (1 << N_MARKS) - 1, 1 << FULL_STOP | 1 << QUESTION

# Chosen on development text. The biases are factors on a comma and on a sentence's end.
_WORD_POWER, _CLASS_POWER = 0.5, 0.5
_NGRAM_BIASES, _NETWORK_BIASES = (1.8, 2.0), (1.25, 1.4)
# A short segment is mostly one sentence. The network has learnt part of that.
_SEGMENT_LENGTHS = 30, 100
_NGRAM_ENDING_ODDS, _NETWORK_ENDING_ODDS = (0.075, 1.0), (0.3, 1.0)
# People pause where the words suggest a break, mark or no mark, so full odds would count it twice.
_NGRAM_PAUSE_POWER, _NETWORK_PAUSE_POWER = 0.7, 0.5
_LEAST_POSTERIOR = 1e-9  # for a mark that the beam dropped
_MARKS_OF_BITS = (np.arange(ANY_MARK + 1)[:, None] >> np.arange(N_MARKS) & 1).astype(float)


@dataclass(frozen=True)
class PunctuationModel:
    words: MarkNgrams
    classes: MarkNgrams | None = None
    network: Network | None = None

    @property
    def pause_power(self) -> float:
        """The power of a pause's odds that is news to this model."""
        return _NETWORK_PAUSE_POWER if self.network else _NGRAM_PAUSE_POWER

    def scores(self, stream: Stream, allowed: Array) -> Array:
        """float64 [words, N_MARKS], in proportion to each `allowed` mark's probability."""
        names, offsets = stream.vocabulary.words, stream.offsets
        scores = self.words.posteriors(names, Ragged(offsets, stream.words), allowed)
        if self.classes:
            segments = Ragged(offsets, stream.classes[stream.words])
            by_class = self.classes.posteriors(class_names(stream.classes), segments, allowed)
            if self.network:
                rows = embedding_rows(self.network.lexicon, names, stream.classes)
                evidence = evidence_of([scores, by_class], offsets)
                scores = self.network.probabilities(rows, stream.words, evidence, offsets)
            else:
                scores = (scores + _LEAST_POSTERIOR) ** _WORD_POWER
                scores *= (by_class + _LEAST_POSTERIOR) ** _CLASS_POWER
        lengths = np.diff(offsets)
        odds = _NETWORK_ENDING_ODDS if self.network else _NGRAM_ENDING_ODDS
        prior = np.interp(lengths, _SEGMENT_LENGTHS, odds).repeat(lengths)
        scores[:, FULL_STOP:] *= prior[:, None]
        return (scores + _LEAST_POSTERIOR) * _MARKS_OF_BITS.take(allowed, axis=0)

    def decide(self, posteriors: Array) -> Array:
        """int8 [words], the mark after each word. The biases trade precision for recall."""
        comma_bias, ending_bias = _NETWORK_BIASES if self.network else _NGRAM_BIASES
        none, comma, full_stop, question = posteriors.T
        # That a sentence ends is one decision, and how it ends another.
        ends = ending_bias * (full_stop + question) > np.maximum(none, comma_bias * comma)
        inside = np.where(comma_bias * comma > none, COMMA, NONE)
        return np.where(ends, FULL_STOP + (question > full_stop), inside).astype(np.int8)

    def store(self) -> Stored:
        parts = {"words": self.words, "classes": self.classes, "network": self.network}
        return Stored(parts={name: part.store() for name, part in parts.items() if part})

    @classmethod
    def restore(cls, stored: Stored) -> "PunctuationModel":
        classes, network = stored.parts.get("classes"), stored.parts.get("network")
        return cls(
            MarkNgrams.restore(stored.parts["words"]),
            MarkNgrams.restore(classes) if classes else None,
            Network.restore(network) if network else None,
        )


def class_names(classes: Array) -> list[str]:
    return list(map(str, range(classes.max(initial=0) + 1)))


def possible_marks(stream: Stream) -> Array:
    """uint8 [words], a bit for each mark that could follow the word if none were written."""
    possible = np.where(stream.abbreviated, 1 << NONE | 1 << COMMA, ANY_MARK)
    possible[stream.lasts] = ANY_ENDING
    return np.where(stream.hosts < 0, 1 << NONE, possible).astype(np.uint8)


def allowed_marks(stream: Stream, punctuated: Array) -> Array:
    """Like `possible_marks`, but written marks are certain, and none is new where `punctuated`."""
    settled = (stream.marks != NONE) | punctuated
    return np.where(settled, 1 << stream.marks, possible_marks(stream)).astype(np.uint8)


def in_closed_segment(stream: Stream) -> Array:
    """bool [words]: whether the segment ends in a mark, and so counts as punctuated."""
    closing = np.zeros(len(stream.marks), bool)
    closing[stream.lasts] = stream.marks[stream.lasts] != NONE
    return stream.in_segment_with(closing)
