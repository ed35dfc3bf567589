"""Hesitations, which users may want left out."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from slt.asr_nbest.source import Source
from slt.asr_nbest.words import nothing_said
from slt.core.lattice import EMPTY, Lattice
from slt.core.text import primary_language

_ANYWHERE = "uh+m*|umm+|erm+|ehm+|euh+|äh+m*|öh+m*|hm+|mmm+"
_BY_LANGUAGE = {
    "en": "um|er|ah+|eh+",
    "de": "ah+",
    "es": "eh+|em+|ah+",
    "fr": "heu+|hum",
    "it": "eh+|ah+",
    "nl": "eh+",
    "pt": "ahn|hum|ãh+",
    "ru": "э+м*|э(?:-э)+|хм+",
    "ja": "えー+と?|えっと|あのー+",
    "zh": "呃|嗯",
}
"""Each of these is a word in some other language."""

_SENTENCE_MARKS = ".?!。"
_MARKS = _SENTENCE_MARKS + ",;:…-—、，"


def without_fillers(source: Source, segments: Iterable[Lattice]) -> Iterator[Lattice]:
    """The segments, with an empty arc for each filler. Paths keep their scores."""
    language = primary_language(source.options.language or "")
    pattern = re.compile(f"{_ANYWHERE}|{_BY_LANGUAGE.get(language, _ANYWHERE)}", re.IGNORECASE)
    if language:
        source.note("Fillers were removed.")
    else:
        source.note("Fillers were removed, but for those like 'um' that need --filler-language.")

    @lru_cache(maxsize=1 << 16)
    def is_filler(word: str) -> bool:
        return bool(pattern.fullmatch(word.strip(_MARKS)))

    for segment in segments:
        yield _blanked(segment, is_filler) if any(map(is_filler, segment.words)) else segment


def _blanked(lattice: Lattice, is_filler: Callable[[str], bool]) -> Lattice:
    words = [EMPTY if is_filler(word) else word for word in lattice.words]
    if not any(words):
        return nothing_said(id=lattice.id, talk=lattice.talk, start=lattice.start, end=lattice.end)
    written = list(lattice.written or lattice.words)
    previous = None
    for arc, word in enumerate(words):
        if word:
            previous = arc
        elif lattice.words[arc]:
            filler, written[arc] = written[arc], EMPTY
            if lattice.is_linear and previous is not None:
                written[previous] = _ended_like(written[previous], filler)
    if lattice.written is None:
        return replace(lattice, words=written)
    return replace(lattice, words=words, written=written)


def _ended_like(word: str, filler: str) -> str:
    """A sentence that ended on a filler now ends on the word before."""
    ends = filler.endswith(tuple(_SENTENCE_MARKS)) and not filler.endswith("...")
    if ends and not word.endswith(tuple(_SENTENCE_MARKS)):
        return word.rstrip(",、，") + filler[-1]
    return word
