"""Chooses cue cuts, line breaks and start times together, by dynamic programming.

A state is a piece that starts a cue, and one of the times on offer for that. Times are whole
milliseconds, so what complies here complies in the file.
"""

from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array
from slt.core.jit import inline, kernel, subroutine

PIECE = np.dtype(
    [
        ("left", np.int64),  # where it starts and ends in the text
        ("right", np.int64),
        ("line_cost", np.float64),  # of a line break before it
        ("cue_cost", np.float64),  # of a cue that starts with it
        ("stop", np.int64),  # the next piece that must start a cue
        ("spoken", np.int64),  # when its speech ends
        ("latest", np.int64),  # when a cue that ends with it must be gone
    ]
)

UNEVEN = 4.0  # times the squared deviations of a cue's lines from their mean, in line lengths
TOO_FAST, EXCESS, SQUARED_EXCESS = 12.0, 15.0, 50.0  # excess is a share of the reading speed
TOO_BRIEF = 12.0  # and as much again for each second that is missing
GONE_EARLY = 4.0  # and as much again for each second of speech after the longest duration


class Bounds(NamedTuple):
    lines: int
    width: int
    pace: float
    """Milliseconds for each character."""
    shortest: int
    longest: int
    gap: int


class Cut(NamedTuple):
    breaks: list[int]
    """The piece that starts each line, then the one after the cue's last."""
    start: int
    latest: int


def optimise(
    pieces: Array, offers: Array, prices: Array, bounds: Bounds
) -> tuple[list[Cut], float]:
    """The cheapest cues, and their cost. No piece may be wider than a line.

    `offers` is int64 [pieces + 1, choices]: when a cue might start at each piece; the last row lies
    after everything. `prices` is float64, of the same shape. Some choice must rise throughout.
    """
    totals = np.full(offers.shape, np.inf)
    backs = np.zeros(offers.shape, np.int64)  # the state before, as an index into the flat array
    tables = _tables(len(pieces), bounds.lines)
    _search(pieces, offers, prices, bounds, totals, backs, *tables)
    stop, choice = len(pieces), int(totals[-1].argmin())
    cuts = []
    while stop:
        following = int(offers[stop, choice])
        first, choice = divmod(int(backs[stop, choice]), offers.shape[1])
        start = int(offers[first, choice])
        latest = _latest_end(start, following, int(pieces["latest"][stop - 1]), bounds)
        cuts.append(Cut(_breaks(pieces, first, stop, bounds.width, tables), start, latest))
        stop = first
    return cuts[::-1], float(totals[-1].min())


def line_breaks(pieces: Array, width: int, lines: int) -> list[int]:
    """`Cut.breaks` for one cue of all the pieces, which must fit into so many lines."""
    return _breaks(pieces, 0, len(pieces), width, _tables(len(pieces), lines))


def _tables(n_pieces: int, lines: int) -> tuple[Array, Array]:
    """By lines less one, and the piece after them: their cost, and where the last one starts."""
    return np.empty((lines, n_pieces + 1)), np.zeros((lines, n_pieces + 1), np.int64)


def _breaks(
    pieces: Array, first: int, stop: int, width: int, tables: tuple[Array, Array]
) -> list[int]:
    breaks = [stop]
    for line in reversed(range(_count_lines(pieces, first, stop, width, *tables))):
        breaks.append(int(tables[1][line, breaks[-1]]))
    return breaks[::-1]


@kernel
def _count_lines(
    pieces: Array, first: int, stop: int, width: int, costs: Array, starts: Array
) -> int:
    for end in range(first + 1, stop + 1):
        lines, _ = _lay_out(pieces, first, end, width, costs, starts)
    return lines


@subroutine
def _lay_out(
    pieces: Array, first: int, end: int, width: int, costs: Array, starts: Array
) -> tuple[int, float]:
    """The best number of lines and its cost. Fills column `end`, given those since `first`."""
    right = pieces[end - 1]["right"]
    best_lines, best = 0, np.inf
    for line in range(len(costs)):
        costs[line, end] = np.inf
        for start in range(end - 1, first - 1, -1):
            length = right - pieces[start]["left"]
            if length > width:
                break
            if (line == 0) != (start == first):
                continue
            cost = UNEVEN * (length / width) ** 2
            if line:
                cost += costs[line - 1, start] + pieces[start]["line_cost"]
            if cost < costs[line, end]:
                costs[line, end], starts[line, end] = cost, start
        even = ((right - pieces[first]["left"] - line) / width) ** 2 / (line + 1)
        if costs[line, end] - UNEVEN * even < best:
            best_lines, best = line + 1, costs[line, end] - UNEVEN * even
    return best_lines, best


@kernel
def _latest_end(start: int, following: int, latest: int, bounds: Bounds) -> int:
    """The gap gives way where it would take more than half of a cue's time."""
    room = following - start
    return min(start + max(room - bounds.gap, (room + 1) // 2), latest, start + bounds.longest)


@inline
def _time_cost(duration: int, needed: float, bounds: Bounds) -> float:
    cost = 0.0
    if duration < needed:
        excess = needed / duration - 1
        cost += TOO_FAST + EXCESS * excess + SQUARED_EXCESS * excess**2
    if duration < bounds.shortest:
        cost += TOO_BRIEF * (1 + (bounds.shortest - duration) / 1000)
    return cost


@kernel
def _search(
    pieces: Array,
    offers: Array,
    prices: Array,
    bounds: Bounds,
    totals: Array,
    backs: Array,
    costs: Array,
    starts: Array,
) -> None:
    n_choices = offers.shape[1]
    for choice in range(n_choices):
        totals[0, choice] = 0.0
    for first in range(len(pieces)):
        for stop in range(first + 1, pieces[first]["stop"] + 1):
            lines, layout = _lay_out(pieces, first, stop, bounds.width, costs, starts)
            if not lines:
                break
            last = pieces[stop - 1]
            needed = (last["right"] - pieces[first]["left"]) * bounds.pace
            for choice in range(n_choices):
                start = offers[first, choice]
                so_far = totals[first, choice] + prices[first, choice]
                so_far += pieces[first]["cue_cost"] + layout
                if last["spoken"] > start + bounds.longest:
                    so_far += GONE_EARLY * (1 + (last["spoken"] - start - bounds.longest) / 1000)
                for then in range(n_choices):
                    if so_far >= totals[stop, then]:
                        continue
                    end = _latest_end(start, offers[stop, then], last["latest"], bounds)
                    if end > start:
                        total = so_far + _time_cost(end - start, needed, bounds)
                        if total < totals[stop, then]:
                            totals[stop, then] = total
                            backs[stop, then] = first * n_choices + choice
