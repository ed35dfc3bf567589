"""Bare text: the form in which models see words.

It is lower-cased and has no punctuation or symbols. Apostrophes inside words (made straight) and
separators inside numbers stay, as do combining marks. Hyphens split words.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

APOSTROPHES = "'’‘´`＇"
_INVISIBLE = "\u00ad\u200e\u200f\u2060\ufeff"  # soft hyphen, direction marks, word joiners
_JOINERS = "\u200c\u200d"  # part of the spelling in Persian and in Indian scripts
_PART = f"[^ '.,{_JOINERS}]+"
_WORD = re.compile(rf"{_PART}(?:(?:'|[{_JOINERS}]+|(?<=\d)[.,](?=\d)){_PART})*")


def is_word_character(character: str) -> bool:
    """Whether this is a letter, a digit or a combining mark."""
    # Variation selectors count as combining marks, but they belong to the symbol before them.
    return unicodedata.category(character)[0] in "LNM" and not "\ufe00" <= character <= "\ufe0f"


class _Blanking(dict[int, str]):
    """A table for `str.translate` that leaves only what can be inside a word."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        self[code] = kept = character if is_word_character(character) else " "
        return kept


_BLANKING = _Blanking(
    {ord(character): character for character in ".," + _JOINERS}
    | dict.fromkeys(map(ord, APOSTROPHES), "'")
    | dict.fromkeys(map(ord, _INVISIBLE), "")
)


def cased_tokens(word: str) -> tuple[str, ...]:
    """`bare_tokens` with their case kept."""
    if word.isalnum():
        return (word,)
    return tuple(_WORD.findall(unicodedata.normalize("NFC", word.translate(_BLANKING))))


@lru_cache(maxsize=1 << 17)
def bare_tokens(word: str) -> tuple[str, ...]:
    """The bare words in one written word: none for a lone mark, two for `Well-known,`."""
    return tuple(map(lower, cased_tokens(word)))


def bare(text: str) -> list[str]:
    """The bare words of a text."""
    return list(chain.from_iterable(map(bare_tokens, text.split())))


def lower(word: str) -> str:
    """Lower case, in which the Turkish `İ` becomes a plain `i`, not one with a second dot."""
    return unicodedata.normalize("NFC", word.replace("İ", "i").lower())


def split_marks(word: str) -> tuple[str, str, str]:
    """What stands before a word's first letter or digit, the word, and what follows its last.

    Without a letter or digit, everything is in the last of the three.
    """
    start, end = 0, len(word)
    while end and not is_word_character(word[end - 1]):
        end -= 1
    while start < end and not is_word_character(word[start]):
        start += 1
    return word[:start], word[start:end], word[end:]


def primary_language(language: str) -> str:
    """`pt` for `pt-BR`, `pt_BR` or `PT`."""
    return language.replace("_", "-").partition("-")[0].lower()
