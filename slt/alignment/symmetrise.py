"""One alignment from the two directions, by grow-diag-final-and (Koehn and others 2005)."""

import numpy as np

from slt.alignment.links import MAX_POSITION, SHIFT
from slt.core.arrays import Array, Ragged, frozen
from slt.core.errors import SltError
from slt.core.jit import inline, kernel, subroutine

# Which directions have a link. One that both have is chosen, and choosing one marks it so.
_FORWARD, _REVERSE, _CHOSEN = 1, 2, 3


def symmetrise(forward: Ragged, reverse: Ragged) -> Ragged:
    """The links that both have, and those of either that reach words still without a link.

    Links are tried in sorted order, as in fast_align's `atools`. Both alignments have the source
    position first.
    """
    if forward.n_rows != reverse.n_rows:
        counts = f"{forward.n_rows:,} and {reverse.n_rows:,}"
        raise SltError(f"the two directions must align the same sentence pairs, but have {counts}")
    offsets = np.zeros(forward.n_rows + 1, np.int64)
    links = np.empty(len(forward.values) + len(reverse.values), np.uint32)
    states = np.empty((forward.lengths + reverse.lengths).max(initial=0), np.uint8)
    linked = np.zeros((2, MAX_POSITION + 1), np.bool_)  # [side, position]
    directions = Ragged(*map(frozen, forward)), Ragged(*map(frozen, reverse))
    _symmetrise(*directions, offsets, links, states, linked)
    return Ragged(offsets, links[: offsets[-1]].copy())


@kernel
def _symmetrise(
    forward: Ragged, reverse: Ragged, offsets: Array, links: Array, states: Array, linked: Array
) -> None:
    for row in range(len(offsets) - 1):
        first = forward.values[forward.offsets[row] : forward.offsets[row + 1]]
        second = reverse.values[reverse.offsets[row] : reverse.offsets[row + 1]]
        free = links[offsets[row] :]
        union = free[: _merge(first, second, free, states)]
        _choose(union, states, linked)
        n_chosen = 0
        for at in range(len(union)):
            if states[at] == _CHOSEN:
                _mark(linked, union[at], False)
                union[n_chosen] = union[at]
                n_chosen += 1
        offsets[row + 1] = offsets[row] + n_chosen


@subroutine
def _merge(forward: Array, reverse: Array, union: Array, states: Array) -> int:
    left = right = size = 0
    while left < len(forward) or right < len(reverse):
        first = np.int64(forward[left]) if left < len(forward) else 1 << 32
        second = np.int64(reverse[right]) if right < len(reverse) else 1 << 32
        union[size] = min(first, second)
        states[size] = _FORWARD * (first <= second) + _REVERSE * (second <= first)
        left += int(first <= second)
        right += int(second <= first)
        size += 1
    return size


@subroutine
def _choose(union: Array, states: Array, linked: Array) -> None:
    for at in range(len(union)):
        if states[at] == _CHOSEN:
            _mark(linked, union[at], True)
    growing = True
    while growing:
        growing = False
        for at in range(len(union)):
            if _linked_ends(linked, union[at]) < 2 and _has_chosen_neighbour(union, states, at):
                states[at], growing = _CHOSEN, True
                _mark(linked, union[at], True)
    for direction in range(_FORWARD, _REVERSE + 1):
        for at in range(len(union)):
            if states[at] == direction and _linked_ends(linked, union[at]) == 0:
                states[at] = _CHOSEN
                _mark(linked, union[at], True)


@inline
def _has_chosen_neighbour(union: Array, states: Array, at: int) -> bool:
    source, target = union[at] >> SHIFT, union[at] & MAX_POSITION
    while at > 0 and union[at - 1] >> SHIFT >= source - 1:
        at -= 1
    while at < len(union) and union[at] >> SHIFT <= source + 1:
        if states[at] == _CHOSEN and abs((union[at] & MAX_POSITION) - target) <= 1:
            return True
        at += 1
    return False


@inline
def _mark(linked: Array, link: int, value: bool) -> None:
    linked[0, link >> SHIFT] = linked[1, link & MAX_POSITION] = value


@inline
def _linked_ends(linked: Array, link: int) -> int:
    return int(linked[0, link >> SHIFT]) + int(linked[1, link & MAX_POSITION])
