"""Cuts one side of a corpus into shards, each of which has every occurrence of its phrases."""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, frozen, offsets_of
from slt.core.intrinsics import prefetch
from slt.core.jit import kernel
from slt.phrases.bitext import BOUNDARY, Side

_STEP = 1 << 20
_AHEAD = 32


class Shard(NamedTuple):
    """The phrases that begin at `positions` and have from `shortest` to `longest` words."""

    positions: Array  # int32
    shortest: int
    longest: int


def cut_shards(side: Side, n_words: int, max_length: int, size: int) -> list[Shard]:
    """Shards of about `size` positions: of single words, then of longer phrases, each in order.

    Longer phrases are parted by their first two words, so that a common word's are spread out.
    """
    positions, words = _by_first_two_words(side.tokens[:-1], n_words), side.tokens["word"]
    shards = []
    for shortest, longest in [(1, 1), (2, max_length)][:max_length]:

        def opening(position: int, length: int = shortest) -> list[int]:
            return list(words[position : position + length].tolist())

        start = 0
        while start < len(positions):
            last = min(start + size, len(positions)) - 1
            end = bisect_right(positions, opening(positions[last]), last, key=opening)
            shards.append(Shard(positions[start:end], shortest, longest))
            start = end
    return shards


def _by_first_two_words(tokens: Array, n_words: int) -> Array:
    """The positions of words, sorted by the word there and then by the next."""
    steps = range(0, len(tokens), _STEP)
    counts = np.zeros(n_words + 1, np.int64)
    for start in steps:
        counts += np.bincount(tokens["word"][start : start + _STEP] + 1, minlength=n_words + 1)
    by_word, by_two = np.empty(len(tokens), np.int32), np.empty(len(tokens), np.int32)
    free = offsets_of(counts)
    for start in steps:
        positions = np.arange(start, min(start + _STEP, len(tokens)), dtype=np.int32)
        _distribute(tokens, positions, free, by_word)
    free = offsets_of(counts)
    for start in steps:  # The first boundary, at `by_word[0]`, follows nothing.
        _distribute(tokens, by_word[start + 1 : start + 1 + _STEP] - 1, free, by_two)
    return frozen(by_two[counts[0] :])


@kernel
def _distribute(tokens: Array, positions: Array, free: Array, ordered: Array) -> None:
    for number, position in enumerate(positions):
        prefetch(tokens, np.int64(positions[min(number + _AHEAD, len(positions) - 1)]))
        bucket = tokens[position]["word"] - BOUNDARY
        ordered[free[bucket]] = position
        free[bucket] += 1
