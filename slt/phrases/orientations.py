"""How an occurrence of a phrase pair lies to the words before it (backward) and after (forward).

The phrase is `start:end` in the source and `left:right` in the target. A block is a phrase pair of
any length (Galley and Manning 2008). Doubtful cases are settled as Moses settles them.
"""

from typing import Any

import numpy as np

from slt.core.arrays import Array
from slt.core.intrinsics import prefetch
from slt.core.jit import inline, kernel, subroutine
from slt.phrases.bitext import BOUNDARY, MAX_TOKENS, Side
from slt.phrases.instances import link_range, spans_of
from slt.phrases.table import MSD, MSLR

MONOTONE, SWAP, DISCONTINUOUS = range(3)
LEFT, RIGHT = 2, 3  # `MSLR` has these in place of `DISCONTINUOUS`.

# Where a block lies in the source. One that touches has only unlinked words between.
_NOWHERE, _BEFORE, _TOUCHES_BEFORE, _AFTER, _TOUCHES_AFTER = range(5)
_AHEAD = 8


def no_orientations(n_pairs: int, hierarchical: bool) -> Array:
    """int32 zeros: a row for each pair, of backward then forward `MSD` or `MSLR`."""
    return np.zeros((n_pairs, 2 * len(MSLR if hierarchical else MSD)), np.int32)


@kernel
def count_orientations(
    source: Side, target: Side, instances: Array, pair_of: Array, counts: Array
) -> None:
    for number in range(len(instances)):
        prefetch(
            source.tokens,
            np.int64(instances[min(number + _AHEAD, len(instances) - 1)]["source_start"]),
        )
        add_orientations(source, target, instances[number], counts[pair_of[number]])


@inline
def add_orientations(source: Side, target: Side, instance: Any, counts: Array) -> None:
    """`counts` is a row of `no_orientations`."""
    start, end, left, right = spans_of(instance)
    if len(counts) == 2 * len(MSLR):
        counts[_backward_by_blocks(source, target, start, end, left)] += 1
        counts[len(MSLR) + _forward_by_blocks(source, target, start, end, right)] += 1
    else:
        counts[_by_words(source, start - 1, end, left - 1)] += 1
        counts[len(MSD) + _by_words(source, end, start - 1, right)] += 1


@inline
def _by_words(source: Side, in_order: int, swapped: int, neighbour: int) -> int:
    """By which of the two source words beside a phrase is linked to a target word beside it."""
    monotone, swap = _is_linked(source, in_order, neighbour), _is_linked(source, swapped, neighbour)
    if monotone == swap:
        return DISCONTINUOUS
    return MONOTONE if monotone else SWAP


@inline
def _backward_by_blocks(source: Side, target: Side, start: int, end: int, left: int) -> int:
    lies = _by_words(source, start - 1, end, left - 1)
    if lies != DISCONTINUOUS:
        return lies
    place = _place_of_block(source, target, start, end, 0, left - 1)
    if place == _TOUCHES_BEFORE:
        return MONOTONE
    return SWAP if place == _TOUCHES_AFTER else LEFT if place == _AFTER else RIGHT


@inline
def _forward_by_blocks(source: Side, target: Side, start: int, end: int, right: int) -> int:
    """As in Moses, only a block of the next target word alone is looked for."""
    lies = _by_words(source, end, start - 1, right)
    if lies != DISCONTINUOUS:
        return lies
    place = _place_of_block(source, target, start, end, right, right)
    if place == _TOUCHES_AFTER:
        return MONOTONE
    return SWAP if place == _TOUCHES_BEFORE else LEFT if place == _BEFORE else RIGHT


@subroutine
def _place_of_block(
    source: Side, target: Side, start: int, end: int, earliest: int, last: int
) -> int:
    """Where the nearest block lies whose target words end at `last` and go back to `earliest`."""
    low, high, place = MAX_TOKENS, -1, _NOWHERE
    for first in range(last, earliest - 1, -1):
        if target.tokens[first]["word"] == BOUNDARY:
            break
        link, stop = link_range(target, first)
        if link == stop:
            continue
        low, high = min(low, target.partners[link]), max(high, target.partners[stop - 1])
        if low < end and high >= start:
            break
        if _count_links(source, low, high + 1) != _count_links(target, first, last + 1):
            continue
        if high < start:
            if not _count_links(source, high + 1, start):
                return _TOUCHES_BEFORE
            place = _BEFORE
        elif not _count_links(source, end, low):
            return _TOUCHES_AFTER
        # Moses overlooks a block that can only begin at the sentence's last word.
        elif source.tokens[low + 1]["word"] != BOUNDARY or not _count_links(source, low - 1, low):
            place = _AFTER
    return place


@inline
def _count_links(side: Side, start: int, end: int) -> int:
    return int(side.tokens[end]["links"] - side.tokens[start]["links"])


@inline
def _is_linked(side: Side, position: int, partner: int) -> bool:
    first, stop = link_range(side, position)
    linked = False
    for link in range(first, stop):
        linked |= side.partners[link] == partner
    return linked
