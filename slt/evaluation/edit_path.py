"""The alignment of two long texts with the fewest edits, by Myers's bit-parallel method.

A column of the edit table is two bit vectors over the reference: where the distance rises, and
where it falls. Only every so many columns are kept; the others are computed again on the way back.
"""

from math import isqrt
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, offsets_of
from slt.core.jit import inline, kernel

_ONE, _TOP = np.uint64(1), np.uint64(63)
_RISES, _FALLS = 0, 1


class _Matches(NamedTuple):
    """For each word, the blocks of 64 reference positions in which it occurs."""

    offsets: Array  # int64 [words + 1]
    blocks: Array  # int64 [entries + 1], rising for each word
    masks: Array  # uint64 [entries]


def prefix_lengths(hypothesis: Array, reference: Array) -> Array:
    """int64 [reference + 1]: the most hypothesis words that a best alignment gives a prefix."""
    lengths = np.zeros(len(reference) + 1, np.int64)
    lengths[-1] = len(hypothesis)
    if not (len(hypothesis) and len(reference)):
        return lengths
    matches = _matches(reference, int(max(hypothesis.max(), reference.max())) + 1)
    step = isqrt(len(hypothesis))
    starts = range(0, len(hypothesis), step)
    columns = np.zeros((step + 1, 2, -(-len(reference) // 64)), np.uint64)
    columns[0, _RISES] = ~np.uint64(0)
    checkpoints = []
    for start in starts:
        checkpoints.append(columns[0].copy())
        _fill(columns, hypothesis[start : start + step], matches)
        columns[0] = columns[step]
    row = len(reference)
    for start in reversed(starts):
        words, columns[0] = hypothesis[start : start + step], checkpoints.pop()
        _fill(columns, words, matches)
        row = _trace(columns, row, start, len(words), lengths)
    return lengths


def _matches(reference: Array, n_words: int) -> _Matches:
    positions = np.arange(len(reference))
    keys, entries = np.unique(
        reference.astype(np.int64) << 32 | positions >> 6, return_inverse=True
    )
    masks = np.zeros(len(keys), np.uint64)
    np.bitwise_or.at(masks, entries, _ONE << (positions & 63).astype(np.uint64))
    offsets = offsets_of(np.bincount(keys >> 32, minlength=n_words))
    return _Matches(offsets, np.append(keys & 0xFFFFFFFF, -1), masks)


@kernel
def _fill(columns: Array, words: Array, matches: _Matches) -> None:
    """From `columns[0]`, the column after each word."""
    for column in range(len(words)):
        entry, end = matches.offsets[words[column]], matches.offsets[words[column] + 1]
        gain_in, loss_in = _ONE, np.uint64(0)  # the horizontal step just above the block
        for block in range(columns.shape[2]):
            equal = loss_in
            if entry < end and matches.blocks[entry] == block:
                equal |= matches.masks[entry]
                entry += 1
            rises, falls = columns[column, _RISES, block], columns[column, _FALLS, block]
            level = (((equal & rises) + rises) ^ rises) | equal | falls  # along the diagonal
            gains, losses = falls | ~(level | rises), level & rises
            gains, gain_in = gains << _ONE | gain_in, gains >> _TOP
            losses, loss_in = losses << _ONE | loss_in, losses >> _TOP
            columns[column + 1, _RISES, block] = losses | ~(level | gains)
            columns[column + 1, _FALLS, block] = gains & level


@inline
def _has(columns: Array, column: int, kind: int, row: int) -> bool:
    return bool(columns[column, kind, (row - 1) >> 6] >> np.uint64((row - 1) & 63) & _ONE)


@kernel
def _trace(columns: Array, row: int, start: int, column: int, lengths: Array) -> int:
    """Follow the alignment back to `columns[0]`, and return the row at which it gets there."""
    while row and column:
        if not _has(columns, column, _RISES, row):
            column -= 1
            if _has(columns, column, _FALLS, row):
                continue  # an insertion
        row -= 1
        lengths[row] = start + column
    return row
