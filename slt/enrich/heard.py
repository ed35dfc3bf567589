"""What a recogniser gave between the words of one path: marks, pauses and changes of speaker."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from slt.core.arrays import Array
from slt.core.lattice import Lattice
from slt.core.text import split_marks
from slt.enrich.cues import Cues
from slt.enrich.marks import COMMA, EXCLAMATION_MARKS, FULL_STOP, NONE, is_ordinal, mark_class
from slt.lattices.boundaries import is_abbreviation

_SAME_PACE = 1e-5  # seconds a letter
_OPENING = tuple("¿¡([„«“「『（")


class Punctuator(Protocol):
    def mark_probabilities(
        self, sentences: Sequence[Sequence[str]], cues: Sequence[Cues | None] | None = None
    ) -> list[Array]:
        """For each segment, float64 [words, (none, comma, full stop, question)]."""


class Heard(NamedTuple):
    """Each array says what follows each word."""

    words: Sequence[str]
    marks: Array  # int8
    parted: Array  # bool: the next word is not the rest of this one as written, nor its mark
    pauses: Array  # float64 seconds, NaN if unknown, negative if times overlap or start again
    turns: Array  # bool: another speaker

    @classmethod
    def of(cls, path: Lattice, language: str) -> "Heard":
        """`path` is a lattice with one path and no empty arcs."""
        texts, count = path.written or path.words, len(path.words)
        pauses, turns = np.full(count, np.nan), np.zeros(count, bool)
        if path.starts is not None and path.ends is not None:
            pauses[:-1] = _pauses(np.array(path.starts, float), np.array(path.ends, float), texts)
        if path.speakers is not None:
            turns[:-1] = [a != b and None not in (a, b) for a, b in pairwise(path.speakers)]
        parted = np.ones(count, bool)
        parted[:-1] = [text.isalnum() or _begins_word(text) for text in texts[1:]]
        return cls(path.words, np.array(marks_in(texts, language), np.int8), parted, pauses, turns)

    @property
    def cues(self) -> Cues:
        return Cues(self.pauses, self.turns)

    def part(self, start: int, end: int) -> "Heard":
        words, *arrays = self
        return Heard(words[start:end], *(np.asarray(array)[start:end] for array in arrays))


def _pauses(starts: Array, ends: Array, texts: Sequence[str]) -> Array:
    """Times that were shared out by letters show no pause, but that is no sign of fluent speech."""
    pauses = starts[1:] - ends[:-1]
    paces = (ends - starts) / np.maximum(np.fromiter(map(len, texts), int, len(texts)), 1)
    return np.where((pauses == 0) & (abs(np.diff(paces)) < _SAME_PACE), np.nan, pauses)


def _begins_word(text: str) -> bool:
    return text.startswith(_OPENING) or any(map(str.isalnum, text))


def marks_in(texts: Sequence[str], language: str) -> list[int]:
    """The class of the mark after each token, given as a lattice's `written` column has them.

    A mark goes to the last token of its word, or to the last of the lone marks that follow that.
    """
    marks = [NONE] * len(texts)
    if not texts or "".join(texts).isalnum():
        return marks
    mark, following = NONE, [*texts[1:], None]
    for place, (text, after) in enumerate(zip(texts, following, strict=True)):
        if text and not text.isalnum():
            found = written_mark(text, language, after is None)
            if found == FULL_STOP and after and after.islower() and text != text.lower():
                found = NONE  # as in `Inc. and`
            mark = max(mark, found)
        if mark and (after is None or _begins_word(after)):
            marks[place], mark = mark, NONE
    return marks


def exclaims(texts: Sequence[str], place: int) -> bool:
    """Whether the mark that `marks_in` gives to this token was written as an exclamation mark."""
    for earlier in range(place, -1, -1):
        if not EXCLAMATION_MARKS.isdisjoint(split_marks(texts[earlier])[2]):
            return True
        if _begins_word(texts[earlier]):
            break
    return False


@lru_cache(maxsize=1 << 16)
def written_mark(word: str, language: str, final: bool = False) -> int:
    """The class of a word's own marks. An abbreviation's stop counts only at a segment's end."""
    _, core, after = split_marks(word)
    inner_stop = core and after.startswith(".") and not after.startswith("..") and not final
    if inner_stop and (is_abbreviation(core + ".") or is_ordinal(core, language)):
        after = after[1:]
    return COMMA if word == "-" else mark_class(after, language)
