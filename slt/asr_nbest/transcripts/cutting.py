"""Segments for a transcript that has none of its own."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from slt.asr_nbest.transcripts.timed import Word, path_of
from slt.core.lattice import Lattice
from slt.lattices.boundaries import SENTENCE_END, boundary_strengths

MAX_WORDS = 60
_MIN_WORDS = 8  # on each side of a cut that only length calls for
_PAUSE = 0.8  # seconds
_PAUSE_IN_SENTENCE = 2.0
"""Where marks show the sentences, a speaker's hesitation is no reason to cut one."""


def cut(words: list[Word]) -> list[Lattice]:
    """Cut `spoken` words at sentence marks, long pauses and changes of speaker."""
    if not words:
        return []
    strengths = boundary_strengths(path_of(words))
    longest = _PAUSE_IN_SENTENCE if max(strengths) >= SENTENCE_END else _PAUSE
    cuts = [0]
    for at, (before, word) in enumerate(pairwise(words), 1):
        pause = 0.0 if word.start is None or before.end is None else word.start - before.end
        if strengths[at] >= SENTENCE_END or pause >= longest or word.speaker != before.speaker:
            cuts += _shortened(strengths, cuts[-1], at)
    cuts += _shortened(strengths, cuts[-1], len(words))
    return [path_of(words[start:end]) for start, end in pairwise(cuts)]


def _shortened(strengths: list[float], start: int, end: int) -> Iterator[int]:
    """The ends of the parts of a stretch, none longer than `MAX_WORDS`."""
    while end - start > MAX_WORDS:
        places = range(min(start + MAX_WORDS, end - _MIN_WORDS), start + _MIN_WORDS - 1, -1)
        start = max(places, key=strengths.__getitem__)
        yield start
    yield end


def in_time_order(segments: Iterable[Lattice]) -> list[Lattice]:
    """The segments of several channels, as a conversation."""
    segments = list(segments)
    if any(segment.start is None for segment in segments):
        return segments
    return sorted(segments, key=lambda segment: segment.start or 0.0)


def numbered(segments: Iterable[Lattice]) -> Iterator[Lattice]:
    """A segment without an id gets its position."""
    for position, segment in enumerate(segments):
        yield segment if segment.id else replace(segment, id=str(position))
