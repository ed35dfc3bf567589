"""From a translated document to its cues. The text is never changed here."""

from collections.abc import Sequence
from itertools import chain, pairwise
from math import ceil

import numpy as np

from slt.core.arrays import Array
from slt.core.document import Document
from slt.subtitles.cue import Cue
from slt.subtitles.keeping import Span, fill_cues
from slt.subtitles.limits import Limits
from slt.subtitles.lines import records
from slt.subtitles.optimiser import Bounds, Cut, optimise
from slt.subtitles.speech import check_timed, is_timed
from slt.subtitles.stretches import Stretch, in_turn, said, stretches_of

_CHOICES = np.linspace(-1, 1, 13)  # of a cue's start, as shares of how far it may stray
_STRAY, _STRAY_AT_OPENING = 1200, 180  # milliseconds
_STRAY_COST, _STRAY_COST_AT_OPENING = 4.0, 1.0  # of going all the way
_CUE, _CUE_BREAK = 1.5, 1.5  # the cost of one more cue, and the weight of where it starts
_PAUSE_BONUS = 3.0  # off the cost of a break, for each second of silence
_INTO_PAUSE = 0.75  # the share of a long pause for which a cue may stay
_LINGER = 400  # milliseconds for which a cue outlasts its speech, given room
_FLICKER = 250  # a shorter gap between two cues is closed
_STEP = 10  # the least time from one piece to the next


def cut_cues(
    document: Document, limits: Limits | None = None, keep: Sequence[Span] | None = None
) -> list[Cue]:
    """Cues in order of time. `keep` gives the start and end of cues to fill in place of new ones.

    Each segment starts a new cue. Its `translation` may have been edited.
    """
    language = document.target_language
    limits = limits or Limits.for_language(language)
    check_timed(segment.source for segment in document)
    if not any(is_timed(segment.source) for segment in document):
        return []
    stretches = list(stretches_of(document.segments, language, limits))
    if not stretches:
        return []
    return (
        fill_cues(stretches, keep, language, limits) if keep else _cut(in_turn(stretches), limits)
    )


def _cut(stretches: Sequence[Stretch], limits: Limits) -> list[Cue]:
    sizes = [len(stretch.starts) for stretch in stretches]
    owners = np.repeat(np.arange(len(sizes)), sizes)  # int [pieces], like all below
    edges = np.cumsum([0, *sizes])
    steps = _STEP * np.arange(len(owners))
    starts = _milliseconds([stretch.starts for stretch in stretches])
    starts = np.maximum.accumulate(starts - steps) + steps
    ends = np.maximum(_milliseconds([stretch.ends for stretch in stretches]), starts + _STEP)
    bounds = _bounds(limits)

    lefts, rights, costs = (_column(stretches, name) for name in ("lefts", "rights", "costs"))
    pieces = records(lefts, rights, costs)
    pauses = np.append(0, starts[1:] - ends[:-1]).clip(0, 1000) / 1000
    pieces["cue_cost"] = _CUE + _CUE_BREAK * (np.array(costs) - _PAUSE_BONUS * pauses).clip(0)
    pieces["stop"], pieces["spoken"] = edges[1:][owners], ends
    silence = round(1000 * _INTO_PAUSE * limits.long_pause)
    pieces["latest"] = ends[pieces["stop"] - 1] + silence

    cuts, _ = optimise(pieces, *_offers(stretches, edges, starts, ends), bounds)
    followers = [*(cut.start for cut in cuts[1:]), None]
    cues = []
    for cut, following in zip(cuts, followers, strict=True):
        owner = owners[cut.breaks[0]]
        stretch, spoken = stretches[owner], int(ends[cut.breaks[-1] - 1])
        breaks = [at - int(edges[owner]) + stretch.first for at in cut.breaks]
        length = len(stretch.placed.pieces.part(breaks[0], breaks[-1]))
        end = _end(cut, spoken, length, following, bounds)
        lines = tuple(stretch.placed.pieces.part(*line) for line in pairwise(breaks))
        source = said(stretch.path, stretch.placed, breaks[0], breaks[-1])
        times = cut.start / 1000, end / 1000
        cues.append(Cue(*times, lines, (stretch.segment,), source, stretch.speaker))
    return cues


def _milliseconds(rows: Sequence[Sequence[float]]) -> Array:
    return np.rint(1000 * np.array(list(chain.from_iterable(rows)))).astype(np.int64)


def _column(stretches: Sequence[Stretch], name: str) -> list:
    parts = (getattr(s.placed.pieces, name)[s.first : s.first + len(s.starts)] for s in stretches)
    return list(chain.from_iterable(parts))


def _bounds(limits: Limits) -> Bounds:
    times = (round(1000 * time) for time in (limits.min_duration, limits.max_duration, limits.gap))
    return Bounds(limits.lines, limits.line_length, 1000 / limits.reading_speed, *times)


def _offers(
    stretches: Sequence[Stretch], edges: Array, starts: Array, ends: Array
) -> tuple[Array, Array]:
    """When a cue might start at each piece, and at what price. See `optimise`."""
    openers, sizes = edges[:-1], np.diff(edges)
    reach, price = np.full(len(starts), _STRAY), np.full(len(starts), _STRAY_COST)
    reach[openers], price[openers] = _STRAY_AT_OPENING, _STRAY_COST_AT_OPENING
    turns = [False, *(a.speaker != b.speaker for a, b in pairwise(stretches))]
    reach[openers[turns]] = 0
    offers = starts[:, None] + np.rint(reach[:, None] * _CHOICES).astype(np.int64)
    offers = offers.clip(0, np.repeat(ends[edges[1:] - 1], sizes)[:, None])
    never = np.full((1, len(_CHOICES)), 1 << 40)
    return np.vstack([offers, never]), np.append(price, 0)[:, None] * _CHOICES**2


def _end(cut: Cut, spoken: int, length: int, following: int | None, bounds: Bounds) -> int:
    """A cue stays until it has been spoken and read, as far as it may."""
    end = max(spoken + _LINGER, cut.start + max(ceil(length * bounds.pace), bounds.shortest))
    flickers = following is not None and following - end < bounds.gap + _FLICKER
    return cut.latest if flickers else min(end, cut.latest)
