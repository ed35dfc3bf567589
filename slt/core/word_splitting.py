"""Finds the words of Chinese and Japanese, which are written without spaces.

Spaces between their characters are ignored, so text that another tool has split gives the same
words as text that none has. Numbers, marks and other scripts are left to the usual rules.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate
from threading import Lock

from slt.core.extras import import_extra
from slt.core.text import primary_language

Cutter = Callable[[str], Sequence[str]]

_HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_KANA = "\u3041-\u309a\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
# Sudachi refuses long texts, so an endless run is taken in pieces.
_RUN = re.compile(rf"[{_HAN}{_KANA}](?:[^\S\n]*[{_HAN}{_KANA}]){{0,2000}}")


@cache
def _chinese() -> Cutter:
    return import_extra("rjieba", "zh", "Splitting Chinese into words").cut


@cache
def _japanese() -> Cutter:
    purpose = "Splitting Japanese into words"
    import_extra("sudachidict_small", "ja", purpose)
    dictionary = import_extra("sudachipy", "ja", purpose).Dictionary(dict="small")
    tokeniser, lock = dictionary.tokenizer(mode="A"), Lock()

    def cut(run: str) -> list[str]:
        with lock:
            return [morpheme.surface() for morpheme in tokeniser.tokenize(run)]

    return cut


_CUTTERS = {"zh": _chinese, "yue": _chinese, "ja": _japanese}


def needs_splitting(language: str) -> bool:
    return primary_language(language) in _CUTTERS


def split_words(text: str, language: str) -> str:
    """The text with spaces around each word. That of other languages is returned as it is."""
    if not needs_splitting(language):
        return text
    cut = _CUTTERS[primary_language(language)]()
    return _RUN.sub(lambda run: f" {' '.join(cut(''.join(run[0].split())))} ", text)


def regroup_words(pieces: Sequence[str], language: str) -> list[str]:
    """Split a text that comes in pieces. For each piece: the words that begin in it, spaced."""
    ends = list(accumulate(len("".join(piece.split())) for piece in pieces))
    groups: list[list[str]] = [[] for _ in pieces]
    position = 0
    for word in split_words(" ".join(pieces), language).split():
        groups[bisect_right(ends, position)].append(word)
        position += len(word)
    return list(map(" ".join, groups))
