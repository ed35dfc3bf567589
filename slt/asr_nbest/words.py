"""Which of a recogniser's tokens are words."""

import re
from functools import lru_cache
from typing import Any

from slt.core.lattice import EMPTY, Lattice

_EVENTS = (
    "unk|oov|eps|epsilon|sil|silence|noise|spoken_noise|vocalized-noise|speech|laugh|laughter|"
    "cough|breath|mouth|blank|blank_audio"
)
_NON_WORD = re.compile(
    rf"<(?:{_EVENTS}|/?s|sos|eos|sos/eos)>|\[(?:{_EVENTS})\]|\*(?:eps|delete)\*|-pau-|%hesitation"
    r"|!(?:null|sil|enter|exit|sent_start|sent_end)",
    re.IGNORECASE,
)


def is_plain(text: str) -> bool:
    """A quick proof that no token of `text` is a non-word."""
    return not (
        "<" in text or "[" in text or "*" in text or "!" in text or "%" in text or "-" in text
    )


@lru_cache(maxsize=1 << 16)
def word_of(token: str) -> str:
    """The token, or EMPTY if it stands for silence, noise or an unknown word."""
    return EMPTY if _NON_WORD.fullmatch(token) else token


@lru_cache(maxsize=1 << 16)
def surface_of(token: str) -> str:
    """`word_of` a Moses token, without its factors: `ist|VSFIN` is `ist`."""
    return word_of(token.partition("|")[0] or token)


def nothing_said(**fields: Any) -> Lattice:
    return Lattice.from_words((), **fields)
