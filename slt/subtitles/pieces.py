"""Divides a text into the pieces between which a line or a cue may end, and rates each place."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from slt.core.text import lower, primary_language, split_marks
from slt.core.typography import TITLES
from slt.subtitles.function_words import BINDING, OPENING

SENTENCE, CLAUSE, PHRASE, NEUTRAL, BOUND, INSIDE = 0.0, 0.6, 1.6, 3.0, 6.0, 9.0
"""The cost of a break, by what it parts."""

_UNSPACED = "\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U0003ffff"
_OPENERS = "(\\[（「『【《〈“‘"
_NEVER_FIRST = "、。，．！？：；）」』】》〉”’…・ー々ぁぃぅぇぉっゃゅょァィゥェォッャュョ,.!?:;)%"
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_PIECE = re.compile(f"[{_OPENERS}]*(?:[{_UNSPACED}]|[^ {_UNSPACED}]+)[{_NEVER_FIRST}]*")
_WORD = re.compile("[^ ]+")
_SPACE = re.compile("[^\\S\u00a0\u202f]+")
_CONTROLS = re.compile("[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_HIRAGANA = re.compile("[\u3041-\u309f]")
_PARTICLES = frozenset("はがをにでともへの的了")


class Pieces(NamedTuple):
    text: str
    """As `one_line` gives it."""
    lefts: list[int]
    rights: list[int]
    """Where each piece starts and ends in `text`."""
    costs: list[float]
    """Of a break before each piece."""

    def part(self, first: int, stop: int) -> str:
        return self.text[self.lefts[first] : self.rights[stop - 1]]


def one_line(text: str) -> str:
    """The text with single spaces, and without line ends or control characters."""
    if text.isprintable() and "  " not in text:
        return text.strip()
    return " ".join(filter(str.strip, _SPACE.split(_CONTROLS.sub("", text)))).strip()


def is_unspaced(text: str) -> bool:
    """Whether it has a character of Chinese or Japanese."""
    return bool(_IS_UNSPACED.search(text))


def join_texts(texts: Iterable[str]) -> str:
    """With a space between two, except beside Chinese or Japanese."""
    return "".join(
        after if not before or is_unspaced(before[-1] + after[0]) else " " + after
        for before, after in pairwise(["", *filter(None, texts)])
    )


def divide(text: str, language: str, width: int) -> Pieces:
    """Words, or characters of Chinese and Japanese. Only a word wider than a line is split."""
    text, language = one_line(text), primary_language(language)
    spans = [found.span() for found in (_PIECE if is_unspaced(text) else _WORD).finditer(text)]
    if any(right - left > width for left, right in spans):
        spans = [part for span in spans for part in _within(text, *span, width)]
    lefts, rights = [left for left, _ in spans], [right for _, right in spans]
    words = [text[left:right] for left, right in spans]
    costs = [
        _cost(before, after, left > right, language)
        for before, after, right, left in zip(words, words[1:], rights, lefts[1:], strict=False)
    ]
    return Pieces(text, lefts, rights, [SENTENCE, *costs][: len(spans)])


def _within(text: str, left: int, right: int, width: int) -> Iterator[tuple[int, int]]:
    """Parts of a word that fit a line: up to a hyphen or the like, or else to a whole letter."""
    import regex

    while right - left > width:
        ends = [found.end() for found in regex.finditer(r"\X", text[left : left + width + 1])]
        ends = [left + end for end in ends if end <= width] or [left + width]
        joints = [end for end in ends[len(ends) // 3 :] if text[end - 1] in "-/_.?&=\u00a0\u200b"]
        yield left, (joints or ends)[-1]
        left = (joints or ends)[-1]
    yield left, right


def _cost(before: str, after: str, spaced: bool, language: str) -> float:
    ending, opening = _ending(before, language), _opening(after, language)
    if opening == INSIDE or ending == INSIDE:
        return INSIDE
    if ending != NEUTRAL:
        return ending
    if spaced:
        return CLAUSE if is_unspaced(before[-1]) and is_unspaced(after[0]) else opening
    if _HIRAGANA.match(after) or after in _PARTICLES:
        return BOUND
    return PHRASE if before in _PARTICLES else NEUTRAL


@lru_cache(maxsize=1 << 16)
def _ending(word: str, language: str) -> float:
    """The cost of a break after a word, as far as that word tells."""
    _, core, marks = split_marks(word)
    if not core and marks in ("«", "„", "(", "¿", "¡"):
        return INSIDE
    if marks == "." and (lower(core) in TITLES or (0 < len(core) <= 2 and _is_initial(core))):
        return BOUND
    if any(mark in ".?!…。？！؟।" for mark in marks):
        return SENTENCE
    if any(mark in ",;:–—)、，；：）،؛" for mark in marks):
        return CLAUSE
    return BOUND if core.isdigit() or lower(core) in BINDING.get(language, ()) else NEUTRAL


def _is_initial(core: str) -> bool:
    """Or an ordinal, as in `am 3. Mai`."""
    return core.isdigit() or (len(core) == 1 and not is_unspaced(core))


@lru_cache(maxsize=1 << 16)
def _opening(word: str, language: str) -> float:
    """The cost of a break before a word."""
    before, core, marks = split_marks(word)
    if not core:
        return PHRASE if marks in ("«", "„", "(") else INSIDE
    return PHRASE if before or lower(core) in OPENING.get(language, ()) else NEUTRAL
