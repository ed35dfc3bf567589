"""Whether a translation has the numbers of its source."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from text_to_num import text2num

from slt.core.number_words import NUMBER_WORDS
from slt.core.text import primary_language

_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_GROUPING = re.compile(r"[.,’\u00a0\u202f](?=\d{3}(?!\d))")
_MILLION = 10**6
_VAGUE = frozenset(["", "0", "1", "100", "1000"])  # as words, too often articles or estimates


def _in_digits(words: Iterable[str]) -> set[str]:
    """The numbers among some words, the same whichever separators they have."""
    text = _GROUPING.sub("", " ".join(words))
    return {number.replace(",", ".") for number in _DIGITS.findall(text)}


@lru_cache(maxsize=1 << 17)
def _spelt(word: str, language: str) -> str:
    """The digits of a word such as `seven`, or the empty string."""
    code = primary_language(language)
    try:
        value = text2num(word, code) if code in NUMBER_WORDS and word.isalpha() else _MILLION
    except (ValueError, OverflowError):
        return ""
    return str(value) if value < _MILLION else ""


def _mentioned(words: Sequence[str], language: str) -> set[str]:
    return _in_digits(words) | {_spelt(word, language) for word in words}


def lost_numbers(source: Sequence[str], target: Sequence[str], language: str) -> list[int]:
    """The positions of source numbers in digits that the target lacks, in digits and in words."""
    numbers = [at for at, w in enumerate(source) if w[0].isdigit() and _DIGITS.fullmatch(w)]
    kept = _mentioned(target, language) if numbers else set()
    return [at for at in numbers if not _in_digits([source[at]]) <= kept]


def changes_number(
    source: Sequence[str], target: Sequence[str], languages: tuple[str, str]
) -> bool:
    """Whether a number in digits is lost or new, or one in words has become another."""
    said = _mentioned(source, languages[0])
    new = _in_digits(word for word in target if word[0].isdigit()) - said
    if new and primary_language(languages[0]) in NUMBER_WORDS:  # Elsewhere it may have been said.
        return True
    if not said - _VAGUE:
        return bool(lost_numbers(source, target, languages[1]))
    written = _mentioned(target, languages[1])
    lost = _in_digits(word for word in source if word[0].isdigit()) - written
    return bool(lost or (said - written - _VAGUE and written - said - _VAGUE))
