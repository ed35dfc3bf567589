"""Which of a recogniser's tokens are words."""

import re
from functools import lru_cache
from typing import Any

from slt.core.lattice import EMPTY, Lattice

_EVENTS = (
    "unk|oov|eps|epsilon|sil|silence|noise|spoken_noise|vocalized-noise|speech|laugh|laughter|"
    "cough|breath|mouth|blank|blank_audio|music|applause|inaudible|unintelligible|smack|lipsmack"
)
_NON_WORD = re.compile(
    rf"<(?:{_EVENTS}|/?s|sos|eos|sos/eos)>|\[(?:{_EVENTS})\]|\*(?:eps|delete)\*|-pau-|%hesitation"
    r"|!(?:null|sil|enter|exit|sent_start|sent_end)|\+\+\w+\+\+",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"<[^<>\s]+>|\[[^\[\]\s]+\]|#\d+")
_VARIANT = re.compile(r"(?<=[^\s(])\(\d{1,2}\)$")


def is_plain(text: str) -> bool:
    """A quick proof that no token of `text` is a non-word."""
    return not any(map(text.__contains__, "<[*!%-+"))


@lru_cache(maxsize=1 << 16)
def word_of(token: str) -> str:
    """The token, or EMPTY if it stands for silence, noise or an unknown word."""
    return EMPTY if _NON_WORD.fullmatch(token) else token


@lru_cache(maxsize=1 << 16)
def clean_token(token: str) -> str:
    """`word_of` an entry in a recogniser's lexicon, where more can be assumed than in text.

    Whatever stands in angle or square brackets is no word, and `and(2)` is a way to say `and`.
    """
    token = _VARIANT.sub("", token.strip())
    return EMPTY if _MARKUP.fullmatch(token) else word_of(token)


def words_in(text: str) -> list[str]:
    """The tokens of a hypothesis that are words, with their case and marks."""
    return text.split() if is_plain(text) else list(filter(None, map(word_of, text.split())))


@lru_cache(maxsize=1 << 16)
def surface_of(token: str) -> str:
    """`word_of` a Moses token, without its factors: `ist|VSFIN` is `ist`."""
    return word_of(token.partition("|")[0] or token)


def nothing_said(**fields: Any) -> Lattice:
    return Lattice.from_words((), **fields)
