"""Training the punctuation model."""

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.vocabulary import Vocabulary
from slt.enrich.marks import COMMA, FULL_STOP, NONE, QUESTION
from slt.enrich.punctuation import BOUNDARY_TOKENS, COMMA_TOKEN, RARE_TOKEN, PunctuationModel
from slt.enrich.stream import Stream
from slt.lm.estimate import estimate

_ORDER = 4
_SENTENCES_PER_PASSAGE = 20
_SMALL_CORPUS = 50_000  # words; from this size on, words seen once stand in for unknown ones
_NEVER = 1e-12  # the weight of a mark that the text does not use


def train_punctuation(stream: Stream, teaching: Array) -> PunctuationModel:
    """Learn from the whole segments whose words are flagged in `teaching` (bool [words])."""
    marks = stream.marks.copy()
    marks[stream.lasts] = np.maximum(marks[stream.lasts], FULL_STOP)
    words, marks = stream.words[teaching], marks[teaching]

    vocabulary = Vocabulary([*BOUNDARY_TOKENS, COMMA_TOKEN, RARE_TOKEN])
    counts = np.bincount(words, minlength=len(stream.vocabulary))
    kept = np.flatnonzero(counts > (len(words) >= _SMALL_CORPUS))
    ids = np.full(len(counts), vocabulary.ids[RARE_TOKEN], np.int32)
    ids[kept] = vocabulary.add(stream.vocabulary.decode(kept))
    ngrams = estimate(_passages(ids[words], marks), vocabulary, _ORDER)
    return PunctuationModel(ngrams, _weights(marks))


def _passages(words: Array, marks: Array) -> Ragged:
    """Running text with its marks as tokens, so that the model sees what follows a sentence.

    Tokens are numbered as in `train_punctuation`. Each passage opens with a boundary, as a segment
    does when it is punctuated.
    """
    ends = np.flatnonzero(marks >= FULL_STOP)
    kinds = marks[ends].astype(np.int32) - FULL_STOP  # [sentences]
    tokens = np.full((len(words), 3), -1, np.int32)  # an opening boundary, the word, its mark
    tokens[:, 1] = words
    tokens[marks == COMMA, 2] = len(BOUNDARY_TOKENS)
    tokens[ends, 2] = 2 * kinds + np.roll(kinds, -1)
    starts = np.append(0, ends[:-1] + 1)[::_SENTENCES_PER_PASSAGE]
    tokens[starts, 0] = kinds[::_SENTENCES_PER_PASSAGE]
    present = tokens >= 0
    return Ragged(offsets_of(np.add.reduceat(present.sum(axis=1), starts)), tokens[present])


def _weights(marks: Array) -> list[float]:
    """The n-grams pay for a sentence's kind at both its ends, so one payment is given back."""
    counts = np.bincount(marks, minlength=QUESTION + 1).tolist()
    sentences = counts[FULL_STOP] + counts[QUESTION]
    weights = [1.0 if count or mark == NONE else _NEVER for mark, count in enumerate(counts)]
    for mark in FULL_STOP, QUESTION:
        if counts[mark]:
            weights[mark] = sentences / counts[mark]
    return weights
