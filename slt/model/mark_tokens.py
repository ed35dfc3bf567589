"""Marks as tokens, for systems that read or write them among otherwise bare words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from slt.core.arrays import Array
from slt.core.engine import Candidate
from slt.core.lattice import Lattice
from slt.enrich.heard import Heard, Punctuator, marks_in
from slt.enrich.marks import COMMA, FULL_STOP, NONE, QUESTION
from slt.lattices.joining import insert_words
from slt.lattices.split import Cuttable

MARK_TOKENS = ("", ",", ".", "?")
"""By class, in every language."""

_CLASSES = {token: mark for mark, token in enumerate(MARK_TOKENS) if token}
_BIASES = np.array([1.0, 1.0, 0.6, 0.6])  # A segment is mostly one sentence.


@dataclass(frozen=True, slots=True)
class Draft(Candidate):
    """A candidate of bare words, with what the search has settled about its punctuation."""

    marks: Sequence[int] = ()
    """The class of the mark that the system wrote after each word; empty if it writes none."""
    ends: Sequence[int] = ()
    """Where in `words` each of the pieces ends that were translated apart."""


def marked_tokens(
    written: Sequence[str], tokens_of: Callable[[str], Sequence[str]], language: str
) -> list[str]:
    """The bare words of a sentence, and a token for each of its marks."""
    tokens: list[str] = []
    for word, mark in zip(written, marks_in(written, language), strict=True):
        tokens += tokens_of(word)
        if mark and tokens:
            tokens.append(MARK_TOKENS[mark])
    return [*tokens, "."] if tokens and tokens[-1] not in _CLASSES else tokens


def add_marks(
    lattices: Sequence[Lattice], language: str, punctuator: Punctuator | None
) -> list[Lattice]:
    """Put marks between the bare words of each best path: the recogniser's, or else a model's."""
    cuttables = list(map(Cuttable, lattices))
    heard = [Heard.of(cuttable.spoken, language) for cuttable in cuttables]
    marks = [one.marks for one in heard]
    open_ended = [n for n, own in enumerate(marks) if len(own) and own[-1] == NONE]
    if punctuator and open_ended:
        words, cues = ([getattr(heard[n], name) for n in open_ended] for name in ("words", "cues"))
        for n, found in zip(open_ended, punctuator.mark_probabilities(words, cues), strict=True):
            marks[n] = np.where(marks[n] == NONE, _likeliest(found) * heard[n].parted, marks[n])
    marked = []
    for lattice, cuttable, own in zip(lattices, cuttables, marks, strict=True):
        own[-1:] = np.maximum(own[-1:], FULL_STOP)
        tokens = {cuttable.node_after(n): MARK_TOKENS[own[n]] for n in np.flatnonzero(own).tolist()}
        marked.append(insert_words(lattice, tokens))
    return marked


def _likeliest(probabilities: Array) -> Array:
    """That there is a mark is one decision, and which mark another."""
    scores = probabilities * _BIASES
    kinds = scores[:, COMMA : QUESTION + 1].argmax(axis=1) + COMMA
    return np.where(probabilities[:, NONE] < 0.5, kinds, NONE)


def fold_marks(path: Lattice, candidate: Candidate) -> tuple[Lattice, Draft]:
    """Take the mark tokens out of both sides, so that positions count words alone."""
    in_source = [word not in _CLASSES for word in path.words]
    in_target = [word not in _CLASSES for word in candidate.words]
    i, j = (list(accumulate(kept, initial=0)) for kept in (in_source, in_target))
    marks = [NONE] * j[-1]
    for word, count in zip(candidate.words, j, strict=False):
        if count and word in _CLASSES:
            marks[count - 1] = max(marks[count - 1], _CLASSES[word])
    kept = [arc for arc, is_word in enumerate(in_source) if is_word]
    phrases = ([i[a], i[b], j[c], j[d]] for a, b, c, d in candidate.phrases)
    draft = Draft(
        [word for word in candidate.words if word not in _CLASSES],
        [candidate.path[arc] for arc in kept],
        candidate.score,
        candidate.features,
        [[i[s], j[t]] for s, t in candidate.alignment if in_source[s] and in_target[t]],
        [[a, b, c, d] for a, b, c, d in phrases if a < b or c < d],
        marks,
    )
    return (path if len(kept) == len(in_source) else path.along(kept)), draft
