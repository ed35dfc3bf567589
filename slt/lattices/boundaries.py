"""What the recogniser's own marks, times and speakers say of where sentences end."""

import re

from slt.core.lattice import Lattice

SENTENCE_END = 10.0
"""The strength of a sentence mark, above that of all other cues together."""

FORBIDDEN = -1.0
"""The strength inside a written word, and between a word and its mark."""

_CLOSERS = "\"'”“’»«)]}」』） "
_SENTENCE_MARKS = tuple(".!?…。！？؟।")
_OTHER_MARKS = tuple(",;:—–，、；：،؛")
_ABBREVIATION = re.compile(r"(?:[^\W\d]\.)+|(?:mrs?|ms|dra?|prof|sra?|st|vs|nr)\.", re.IGNORECASE)
_SHORTEST_PAUSE = 0.25  # seconds
_LONGEST_PAUSE = 2.0  # A longer one says no more.


def boundary_strengths(path: Lattice) -> list[float]:
    """How strongly a one-path lattice suggests a cut before each of its words; 0 is no cue.

    A comma and a change of speaker each count as much as a pause of a second.
    """
    strengths = []
    last_text, last_arc = "", None
    for arc, (word, text) in enumerate(zip(path.words, path.written or path.words, strict=True)):
        if word:
            if last_arc is None or not text or _is_closing_mark(text):
                strengths.append(FORBIDDEN)
            else:
                strengths.append(_mark_strength(last_text) + _speech_strength(path, last_arc, arc))
            last_arc = arc
        if text.strip(_CLOSERS):
            last_text = text
    return strengths


def ends_sentence(word: str) -> bool:
    return _mark_strength(word) == SENTENCE_END


def is_abbreviation(word: str) -> bool:
    return bool(_ABBREVIATION.fullmatch(word))


def _is_closing_mark(text: str) -> bool:
    return text.startswith(_SENTENCE_MARKS + _OTHER_MARKS) and not any(map(str.isalnum, text))


def _mark_strength(text: str) -> float:
    text = text.rstrip(_CLOSERS)
    if text.endswith(_SENTENCE_MARKS):
        return 0.0 if is_abbreviation(text) else SENTENCE_END
    return 1.0 if text.endswith(_OTHER_MARKS) else 0.0


def _speech_strength(path: Lattice, before: int, after: int) -> float:
    strength = 0.0
    if path.starts is not None and path.ends is not None:
        end, start = path.ends[before], path.starts[after]
        if end is not None and start is not None and start - end >= _SHORTEST_PAUSE:
            strength += min(start - end, _LONGEST_PAUSE)
    if path.speakers is not None:
        first, second = path.speakers[before], path.speakers[after]
        strength += first is not None and second is not None and first != second
    return strength
