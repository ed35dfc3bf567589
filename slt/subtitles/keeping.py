"""Shares translated sentences out among cues whose times are given."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from slt.core.lattice import Lattice, Seconds
from slt.subtitles.cue import Cue
from slt.subtitles.limits import Limits
from slt.subtitles.lines import break_lines
from slt.subtitles.pieces import join_texts
from slt.subtitles.stretches import Stretch, said

Span = tuple[Seconds, Seconds]

_REACH = 4  # pieces by which a cut may move from where the alignment puts it
_MOVE = 0.15  # its cost for each character
_OVERFULL = 1.0  # for each character that a cue cannot hold
_EMPTY = 50.0  # for a cue in which something was said, but that gets no word


def spans_of(chunks: Iterable[Lattice]) -> list[Span]:
    """The times of an input's own cues, or of a recogniser's segments."""
    times = ((chunk.start, chunk.end) for chunk in chunks if chunk.words)
    return [(start, end) for start, end in times if start is not None and end is not None]


def fill_cues(
    stretches: Sequence[Stretch], spans: Sequence[Span], language: str, limits: Limits
) -> list[Cue]:
    """A span that gets no word gives no cue."""
    spans = sorted(spans)
    openings = [start for start, _ in spans]
    shares: dict[int, list[tuple[Stretch, int, int]]] = {}
    for stretch in stretches:
        for span, first, stop in _shares(stretch, openings, limits):
            shares.setdefault(span, []).append((stretch, first, stop))
    cues = []
    for span, parts in sorted(shares.items()):
        turns = [
            join_texts([one.placed.pieces.part(first, stop) for one, first, stop in turn])
            for _, turn in groupby(parts, lambda part: part[0].speaker)
        ]
        lines = tuple(line for turn in turns for line in break_lines(turn, language, limits))
        segments = tuple(dict.fromkeys(one.segment for one, _, _ in parts))
        source = join_texts([said(one.path, one.placed, first, stop) for one, first, stop in parts])
        speaker = None if turns[1:] else parts[0][0].speaker
        cues.append(Cue(*spans[span], lines, segments, source, speaker))
    return cues


def _shares(
    stretch: Stretch, openings: Sequence[Seconds], limits: Limits
) -> Iterator[tuple[int, int, int]]:
    """Each span that the stretch is spoken in, with its first piece and the one after its last."""
    low = max(0, bisect_right(openings, stretch.starts[0] + 1e-3) - 1)
    high = max(low, bisect_left(openings, stretch.ends[-1] - 1e-3) - 1)
    pieces, first, stop = stretch.placed.pieces, stretch.first, stretch.first + len(stretch.starts)
    offsets, costs = [*pieces.lefts, len(pieces.text)], [*pieces.costs, 0.0]
    room = limits.lines * limits.line_length

    def share_cost(start: int, end: int) -> float:
        return _OVERFULL * max(0, offsets[end] - offsets[start] - room) if end > start else _EMPTY

    best = {first: (0.0, [first])}  # by the last cut: the cost, and all cuts
    for span in range(low + 1, high + 2):
        aligned = (
            first + bisect_left(stretch.starts, openings[span] - 1e-3) if span <= high else stop
        )
        near = range(max(first, aligned - _REACH), min(stop, aligned + _REACH) + 1)
        before, best = best, {}
        for cut in near if span <= high else [stop]:
            own = costs[cut] + _MOVE * abs(offsets[cut] - offsets[aligned])
            ways = [
                (cost + share_cost(at, cut), way) for at, (cost, way) in before.items() if at <= cut
            ]
            if ways:
                best[cut] = own + min(ways)[0], [*min(ways)[1], cut]
    for span, (start, end) in enumerate(pairwise(best[stop][1]), low):
        if end > start:
            yield span, start, end
