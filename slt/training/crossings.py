"""Which moves the word alignment asks for: those that uncross the most pairs of links."""

import numpy as np

from slt.alignment.links import MAX_POSITION, SHIFT
from slt.core.arrays import Array, Ragged
from slt.core.jit import inline, kernel
from slt.decoder.order.moves import Moves
from slt.decoder.order.tag_rules import MAX_BLOCK, MAX_GAP

_ODDS_WORTH = 0.1  # crossings for a unit of log odds; enough to break ties


def target_places(source: Ragged, links: Ragged) -> Array:
    """float64 [source words]: the mean position of each word's translation, or NaN."""
    words, size = source.offsets[links.row_numbers()] + (links.values >> SHIFT), len(source.values)
    with np.errstate(invalid="ignore"):
        sums = np.bincount(words, links.values & MAX_POSITION, size)
        return sums / np.bincount(words, minlength=size)


def best_moves(moves: Moves, places: Array) -> Array:
    """bool [moves]: the set without overlaps that gains most."""
    gains, chosen = _ODDS_WORTH * moves.log_odds, np.zeros(len(moves.starts), bool)
    _add_uncrossed(moves.orders, places, gains)
    following = moves.starts.searchsorted(moves.starts + moves.orders.lengths)
    _schedule(gains, following, np.zeros(len(gains) + 1), chosen)
    return chosen


def true_swaps(source: Ragged, places: Array) -> Array:
    """int64 [start, middle or end; swap]: the best swaps of a block and a gap, without overlaps."""
    bounds = np.zeros((len(places), 3), np.int64)
    _best_swaps(source.offsets, places, np.zeros(MAX_GAP + 1, np.int64), bounds)
    bounds = bounds[bounds[:, 2] > 0]
    starts, middles, ends = bounds = bounds[np.argsort(bounds[:, 0], kind="stable")].T
    # Of two that uncross as much, the shorter is better, and then that with the smaller block.
    sizes = ends - starts + np.minimum(middles - starts, ends - middles) / (MAX_BLOCK + 1)
    moves = Moves.of_swaps(starts, middles, ends, -sizes / (2 * MAX_GAP))
    return bounds[:, best_moves(moves, places)]


@inline
def _uncrossed(earlier: float, later: float) -> int:
    """The gain from exchanging two words. It is 0 if either is unaligned."""
    return int(earlier > later) - int(earlier < later)


@kernel
def _add_uncrossed(orders: Ragged, places: Array, gains: Array) -> None:
    for move in range(len(gains)):
        order = orders.values[orders.offsets[move] : orders.offsets[move + 1]]
        for second in range(len(order)):
            for first in range(second):
                if order[second] < order[first]:
                    gains[move] += _uncrossed(places[order[second]], places[order[first]])


@kernel
def _schedule(gains: Array, following: Array, best: Array, chosen: Array) -> None:
    for move in range(len(gains) - 1, -1, -1):
        best[move] = max(best[move + 1], gains[move] + best[following[move]])
    move = 0
    while move < len(gains):
        chosen[move] = best[move] > best[move + 1]
        move = following[move] if chosen[move] else move + 1


@kernel
def _best_swaps(offsets: Array, places: Array, gains: Array, bounds: Array) -> None:
    """The best swap around each middle. `gains` are by the length of the second part."""
    for row in range(len(offsets) - 1):
        for middle in range(offsets[row] + 1, offsets[row + 1]):
            if places[middle - 1] <= places[middle]:
                continue
            gains[:] = best = 0
            for before in range(1, min(MAX_GAP, middle - offsets[row]) + 1):
                longest, gain = MAX_GAP if before <= MAX_BLOCK else MAX_BLOCK, 0
                for after in range(1, min(longest, offsets[row + 1] - middle) + 1):
                    gain += _uncrossed(places[middle - before], places[middle + after - 1])
                    gains[after] += gain
                    if gains[after] > best:
                        best, swap = gains[after], bounds[middle]
                        swap[0], swap[1], swap[2] = middle - before, middle, middle + after
