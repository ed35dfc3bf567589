"""Prefers a shorter translation of nearly equal score where a cue would be too fast to read."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from slt.core.document import Document, Flag, Segment
from slt.core.engine import Candidate
from slt.core.lattice import Lattice
from slt.core.text import bare
from slt.subtitles.cue import Cue
from slt.subtitles.cutting import cut_cues
from slt.subtitles.keeping import Span
from slt.subtitles.limits import Limits

Shorter = Callable[[Sequence[Segment], float], Sequence[Sequence[Segment]]]
"""For each segment, other translations whose scores are within a margin of the best."""

_Choice = tuple[Lattice, Candidate]


class Subtitles(NamedTuple):
    document: Document
    """With the translations that the cues show, and flags on those that are still too fast."""
    cues: list[Cue]
    shortened: int
    """How many segments were given a shorter translation."""


def subtitle(
    document: Document,
    limits: Limits | None = None,
    keep: Sequence[Span] | None = None,
    shorter: Shorter | None = None,
) -> Subtitles:
    """`cut_cues`, after a choice among each segment's alternatives and what `shorter` finds.

    A translation whose words were edited stays.
    """
    limits = limits or Limits.for_language(document.target_language)
    cues = cut_cues(document, limits, keep)
    excess = _excess(cues, limits) if limits.shorten else {}
    places = [place for place in excess if not _is_edited(document.segments[place])]
    fast = [document.segments[place] for place in places]
    found = shorter(fast, limits.shorten) if shorter and fast else [()] * len(fast)
    segments, changed = list(document), 0
    for place, segment, others in zip(places, fast, found, strict=True):
        segments[place] = _preferred(segment, others, excess[place], limits.shorten)
        changed += segments[place] is not segment
    if changed:
        document = replace(document, segments=segments)
        cues = cut_cues(document, limits, keep)
    return Subtitles(flagged(document, cues, limits), cues, changed)


def flagged(document: Document, cues: Sequence[Cue], limits: Limits) -> Document:
    """The document with `TOO_FAST` on just those segments that have such a cue."""
    fast = _excess(cues, limits)
    segments = [
        replace(segment, flags=segment.flags ^ {Flag.TOO_FAST})
        if (place in fast) != (Flag.TOO_FAST in segment.flags)
        else segment
        for place, segment in enumerate(document)
    ]
    return replace(document, segments=segments)


def ever_shorter(ranked: Sequence[_Choice], margin: float) -> list[_Choice]:
    """The first, then each within `margin` of its score that is shorter than all before it."""
    kept = list(ranked[:1])
    for path, candidate in ranked[1:]:
        close = candidate.score >= ranked[0][1].score - margin
        if close and len(" ".join(candidate.words)) < len(" ".join(kept[-1][1].words)):
            kept.append((path, candidate))
    return kept


def _excess(cues: Sequence[Cue], limits: Limits) -> dict[int, float]:
    """By segment, the characters that there is no time to read."""
    excess: dict[int, float] = defaultdict(float)
    for cue in cues:
        for place in cue.segments if cue.too_fast(limits) else ():
            excess[place] += len(cue.text) - cue.duration * limits.reading_speed
    return excess


def _is_edited(segment: Segment) -> bool:
    return _letters(segment.translation) != _letters(" ".join(segment.words))


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, "".join(bare(text))))


def _preferred(
    segment: Segment, others: Sequence[Segment], excess: float, margin: float
) -> Segment:
    """The best that saves enough, or else the shortest."""
    close = [
        other
        for other in (*segment.alternatives, *others)
        if other.score >= segment.score - margin
        and 0 < len(other.translation) < len(segment.translation)
        and other.flags <= segment.flags
    ]
    if not close:
        return segment
    enough = len(segment.translation) - excess
    best = min(close, key=lambda other: (max(len(other.translation), enough), -other.score))
    rest = [replace(segment, alternatives=()), *(a for a in segment.alternatives if a is not best)]
    return replace(best, alternatives=rest, confidence=segment.confidence, flags=segment.flags)
