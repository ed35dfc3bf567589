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


def lost_numbers(source: Sequence[str], target: Sequence[str], language: str) -> list[int]:
    """The positions of source numbers in digits that the target lacks, in digits and in words."""
    numbers = [
        at for at, word in enumerate(source) if word[0].isdigit() and _DIGITS.fullmatch(word)
    ]
    if not numbers:
        return []
    kept = _in_digits(target) | {_spelt(word, language) for word in target}
    return [at for at in numbers if not _in_digits([source[at]]) <= kept]


def changes_number(
    source: Sequence[str], target: Sequence[str], languages: tuple[str, str]
) -> bool:
    """Whether a number is lost, or one appears that was not said. `one` is too often no number."""
    digits = _in_digits(source), _in_digits(target)
    spelt = [
        {_spelt(word, language) for word in words} - {"", "0", "1", "100", "1000"}
        for words, language in zip((source, target), languages, strict=True)
    ]
    if not (digits[0] or digits[1]):
        return bool(spelt[0] - spelt[1] and spelt[1] - spelt[0])
    said, written = (
        own | {_spelt(word, language) for word in words}
        for own, words, language in zip(digits, (source, target), languages, strict=True)
    )
    readable = primary_language(languages[0]) in NUMBER_WORDS
    return bool(digits[0] - written or (readable and digits[1] - said))
