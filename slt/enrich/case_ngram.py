"""Hidden-ngram casing: forward-backward over the tags, under a trigram model of cased text."""

import math
from dataclasses import dataclass

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.jit import kernel
from slt.core.stored import Stored
from slt.core.vocabulary import Vocabulary
from slt.enrich.marks import N_MARKS, NONE
from slt.enrich.spelling import N_TAGS
from slt.enrich.stream import Stream
from slt.lm.estimate import estimate
from slt.lm.model import NgramModel
from slt.lm.table import NgramTable, advance, begin_state

_ORDER = 3
_HISTORIES = N_TAGS ** (_ORDER - 1)
_SMALL_CORPUS = 50_000  # words; from this size on, rare words stand in for unknown ones
_LEAST_COUNT = 3


@dataclass(frozen=True)
class CaseNgrams:
    """A rare word's token is one for each tag, which all such words share."""

    ngrams: NgramModel
    tokens: Array  # int32 [lexicon + 1, N_TAGS], a word with a tag, or -1; last, unknown words
    mark_tokens: Array  # int32 [N_MARKS]

    def posteriors(self, offsets: Array, rows: Array, marks: Array) -> Array:
        """float64 [words, N_TAGS], for words that are `rows` of the lexicon.

        At the start of a sentence the tag is the one that the word would have elsewhere.
        """
        marked = marks != NONE
        places = np.arange(len(rows) + 1) + offsets_of(marked)
        choices = np.full((places[-1], N_TAGS), -1, np.int32)
        choices[places[:-1]] = self.tokens[rows]
        choices[places[:-1][marked] + 1, 0] = self.mark_tokens[marks[marked]]
        bounds = places[offsets]
        longest = int(np.diff(bounds).max(initial=0))
        arcs, masses = np.empty((longest, _HISTORIES, N_TAGS)), np.empty((longest + 1, _HISTORIES))
        states, posteriors = np.empty(masses.shape, np.int32), np.zeros(choices.shape)
        _fill_posteriors(self.ngrams.table, bounds, choices, arcs, masses, states, posteriors)
        return posteriors[places[:-1]]

    def store(self) -> Stored:
        arrays = {"tokens": self.tokens, "mark_tokens": self.mark_tokens}
        return Stored(arrays=arrays, parts={"ngrams": self.ngrams.store()})

    @classmethod
    def restore(cls, stored: Stored) -> "CaseNgrams":
        return cls(NgramModel.restore(stored.parts["ngrams"]), **stored.arrays)


def train_case_ngrams(
    stream: Stream, rows: Array, tags: Array, used: Array, size: int
) -> CaseNgrams:
    """From the `used` segments' words, given as rows of a lexicon of `size` words, and tags."""
    rows, tags, marks = rows[used], tags[used], stream.marks[used]
    small = len(rows) < _SMALL_CORPUS
    rare = np.bincount(rows, minlength=size + 1) < (1 if small else _LEAST_COUNT)
    rare[size] = True
    owners = np.where(rare, size, np.arange(size + 1))  # [lexicon + 1]
    codes = np.column_stack([N_MARKS + owners[rows] * N_TAGS + tags, marks])  # word, then mark
    present = codes != NONE
    offsets = np.unique(offsets_of(present.sum(axis=1))[offsets_of(used)[stream.offsets]])
    names = Vocabulary(map(str, range(N_MARKS + (size + 1) * N_TAGS)))
    text = Ragged(offsets, codes[present].astype(np.int32))
    ngrams = estimate(text, names, _ORDER, () if small else (0, 0, 1), quiet=True)

    ids = ngrams.vocabulary.encode(names.words)
    tokens = ids[N_MARKS:].reshape(-1, N_TAGS)
    if tokens[size].max() < 0:
        tokens[size, 0] = ngrams.encode([""])[0]
    choices = tokens[owners]
    # A rare word keeps to the tags that it was seen with.
    seen = np.bincount(rows * N_TAGS + tags, minlength=choices.size).reshape(-1, N_TAGS) > 0
    seen[size] = True
    choices[~seen & seen.any(axis=1, keepdims=True)] = -1
    return CaseNgrams(ngrams, choices, ngrams.encode(names.words[:N_MARKS]))


@kernel
def _fill_posteriors(
    table: NgramTable,
    offsets: Array,
    choices: Array,  # int32 [places, N_TAGS], tokens or -1
    arcs: Array,  # float64 [place, history, tag], the forward mass along each arc
    masses: Array,  # float64 [place, history]; a history is the last two tags
    states: Array,  # int32 [place, history], of the n-gram model
    posteriors: Array,
) -> None:
    for segment in range(len(offsets) - 1):
        start, length = offsets[segment], offsets[segment + 1] - offsets[segment]
        for history in range(_HISTORIES):
            masses[0, history], states[0, history] = history == 0, begin_state(table)
        total = 1.0
        for place in range(length):
            scale, total = 1 / total, 0.0
            for history in range(_HISTORIES):
                masses[place + 1, history] = 0.0
            for history in range(_HISTORIES):
                for tag in range(N_TAGS):
                    token, mass = choices[start + place, tag], 0.0
                    if token >= 0 and masses[place, history] > 0:
                        following = (history * N_TAGS + tag) % _HISTORIES
                        log_prob, state = advance(table, states[place, history], token)
                        mass = masses[place, history] * scale * math.exp(log_prob)
                        masses[place + 1, following] += mass
                        states[place + 1, following] = state
                        total += mass
                    arcs[place, history, tag] = mass
        # Backward, `masses` becomes each node's posterior over its forward mass.
        for history in range(_HISTORIES):
            masses[length, history] = 1 / total
        for place in range(length - 1, -1, -1):
            for history in range(_HISTORIES):
                if masses[place, history] > 0:
                    total = 0.0
                    for tag in range(N_TAGS):
                        following = (history * N_TAGS + tag) % _HISTORIES
                        posterior = arcs[place, history, tag] * masses[place + 1, following]
                        posteriors[start + place, tag] += posterior
                        total += posterior
                    masses[place, history] = total / masses[place, history]
