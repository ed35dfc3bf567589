"""Runs of translated words that no long pause, new speaker or new segment interrupts."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from slt.core.document import Segment
from slt.core.lattice import Lattice, Seconds
from slt.subtitles.limits import Limits
from slt.subtitles.pieces import divide, one_line
from slt.subtitles.speech import Speech, speech_of
from slt.subtitles.timing import Placed, place

_JITTER = 0.5  # seconds; a smaller overlap is a recogniser's imprecision, not two people at once


@dataclass(frozen=True, slots=True)
class Stretch:
    segment: int
    path: Lattice
    placed: Placed
    first: int
    """The piece of `placed` with which it starts."""
    starts: list[Seconds]
    ends: list[Seconds]
    """Of each of its pieces."""
    speaker: str | None


def stretches_of(segments: Sequence[Segment], language: str, limits: Limits) -> Iterator[Stretch]:
    """In the order of the text. Some segment must have a time."""
    speeches = speech_of([segment.source for segment in segments])
    for number, (segment, speech) in enumerate(zip(segments, speeches, strict=True)):
        pieces = divide(segment.translation, language, limits.line_length)
        if pieces.text:
            walls = _walls(segment.source, speech, limits.long_pause)
            yield from _between(
                walls, number, segment.source, place(segment, pieces, walls), speech
            )


def _walls(path: Lattice, speech: Speech, long_pause: Seconds) -> list[int]:
    pauses = zip(speech.ends, speech.starts[1:], strict=False)
    walls = {at for at, (end, start) in enumerate(pauses, 1) if start - end >= long_pause - 1e-6}
    named = [(at, speaker) for at, speaker in enumerate(path.speakers or ()) if speaker is not None]
    return sorted(walls | {at for (_, old), (at, new) in pairwise(named) if old != new})


def _between(
    walls: Sequence[int], number: int, path: Lattice, placed: Placed, speech: Speech
) -> Iterator[Stretch]:
    positions, edges = placed.positions, [0, *walls, len(speech.starts)]
    for side, run in groupby(
        range(len(positions) - 1), lambda n: bisect_right(walls, positions[n])
    ):
        own, (low, high) = list(run), edges[side : side + 2]
        inner = positions[own[0] + 1 : own[-1] + 1]
        starts = list(map(speech.start_at, [low, *inner]))
        ends = list(map(speech.end_at, [*inner, high]))
        speaker = next(filter(None, (path.speakers or ())[low:high]), None)
        yield Stretch(number, path, placed, own[0], starts, ends, speaker)


def said(path: Lattice, placed: Placed, first: int, stop: int) -> str:
    """The source of some pieces, as it was written. Each word goes with one piece."""
    low, high = (round(placed.positions[at]) if at else 0 for at in (first, stop))
    return one_line(" ".join((path.written or path.words)[low:high]))


def in_turn(stretches: Sequence[Stretch]) -> list[Stretch]:
    """In order of time. People who speak at once share that time, one after the other."""
    groups: list[list[Stretch]] = []
    end = -_JITTER
    for stretch in sorted(stretches, key=lambda one: one.starts[0]):
        if stretch.starts[0] >= end - _JITTER:
            groups.append([])
        groups[-1].append(stretch)
        end = max(end, stretch.ends[-1])
    return [stretch for group in groups for stretch in (_queued(group) if group[1:] else group)]


def _queued(group: Sequence[Stretch]) -> Iterator[Stretch]:
    time = group[0].starts[0]
    spoken = sum(one.ends[-1] - one.starts[0] for one in group)
    scale = (max(one.ends[-1] for one in group) - time) / spoken
    for one in group:
        starts, ends = (
            [time + scale * (old - one.starts[0]) for old in times]
            for times in (one.starts, one.ends)
        )
        yield Stretch(one.segment, one.path, one.placed, one.first, starts, ends, one.speaker)
        time = ends[-1]
