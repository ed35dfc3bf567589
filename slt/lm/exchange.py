"""Word classes by the exchange algorithm (Kneser and Ney, 1993).

Each word in turn moves to the class that makes the text likeliest under a class bigram model.
"""

import math
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.jit import inline, kernel, subroutine

_MOST_PASSES = 12
_SETTLED_SHARE = 0.005  # of the words; when fewer move in a pass, it is the last
_TABULATED = 1 << 18
_LEAST_GAIN = 1e-6  # so that rounding moves no word


class _Neighbours(NamedTuple):
    """Row `2 * w` lists the other words after `w`, and row `2 * w + 1` those before it."""

    offsets: Array
    words: Array
    counts: Array
    repeats: Array  # int64 [words], how often each follows itself


def cluster_words(sentences: Ragged, n_words: int, n_classes: int, seed: int = 0) -> Array:
    """The int32 class, below `n_classes`, of each word id below `n_words`."""
    tokens = sentences.values[sentences.offsets[0] : sentences.offsets[-1]]
    counts = np.bincount(tokens, minlength=n_words)
    ranking = np.argsort(-counts, kind="stable")
    classes = np.full(n_words + 1, n_classes, np.int32)  # The last word parts the sentences.
    classes[ranking] = np.random.default_rng(seed).integers(n_classes, size=n_words)
    classes[ranking[:n_classes]] = np.arange(min(n_classes, n_words))
    if n_words <= n_classes:
        return classes[:-1]

    text = np.insert(tokens.astype(np.int64), sentences.offsets - sentences.offsets[0], n_words)
    size = n_classes + 1
    pairs = np.bincount(classes[text[:-1]] * size + classes[text[1:]], minlength=size * size)
    pairs = np.stack([pairs.reshape(size, size).T, pairs.reshape(size, size)])
    sizes = pairs[0].sum(axis=0)
    neighbours = _neighbours(text, n_words + 1)
    table = np.arange(_TABULATED) * np.log(np.maximum(np.arange(_TABULATED), 1))
    seen = ranking[: np.count_nonzero(counts)]
    state = classes, np.ascontiguousarray(pairs), sizes
    scratch = np.zeros((2, size), np.int64), np.zeros(n_classes)
    for _ in range(_MOST_PASSES):
        moved = _exchange(seen, counts, neighbours, table, *state, *scratch)
        if moved <= _SETTLED_SHARE * len(seen):
            break
    return classes[:-1]


def _neighbours(text: Array, n_words: int) -> _Neighbours:
    bigrams, counts = np.unique(text[:-1] * n_words + text[1:], return_counts=True)
    first, second = np.divmod(bigrams, n_words)
    differ = first != second
    repeats = np.zeros(n_words, np.int64)
    repeats[first[~differ]] = counts[~differ]
    first, second, counts = first[differ], second[differ], counts[differ]
    rows = np.append(2 * first, 2 * second + 1)
    order = np.argsort(rows)
    offsets = offsets_of(np.bincount(rows, minlength=2 * n_words))
    return _Neighbours(offsets, np.append(second, first)[order], np.tile(counts, 2)[order], repeats)


@kernel
def _exchange(
    words: Array,
    counts: Array,
    neighbours: _Neighbours,
    table: Array,  # n log n
    classes: Array,
    pairs: Array,  # int64 [side, a neighbour's class, class]: the bigram counts, both ways round
    sizes: Array,  # int64 [classes], in tokens
    around: Array,  # int64 [side, classes], the neighbours of the word in hand
    gains: Array,  # float64 [classes]
) -> int:
    """Offer each word a move. Returns the number that moved."""
    moved = 0
    for word in words:
        for side in range(2):
            for other in range(around.shape[1]):
                around[side, other] = 0
            row = 2 * word + side
            for entry in range(neighbours.offsets[row], neighbours.offsets[row + 1]):
                around[side, classes[neighbours.words[entry]]] += neighbours.counts[entry]
        best, repeats = classes[word], neighbours.repeats[word]
        _count(pairs, around, repeats, best, -1)
        sizes[best] -= counts[word]
        _fill_gains(table, pairs, sizes, around, repeats, counts[word], gains)
        for candidate in range(len(gains)):
            if gains[candidate] > gains[best] + _LEAST_GAIN:
                best = candidate
        _count(pairs, around, repeats, best, 1)
        sizes[best] += counts[word]
        moved += best != classes[word]
        classes[word] = best
    return moved


@subroutine
def _count(pairs: Array, around: Array, repeats: int, home: int, sign: int) -> None:
    """Add a word's bigrams to those of the class `home`, or take them away."""
    for side in range(2):
        pairs[side, home, home] += sign * repeats
        for other in range(around.shape[1]):
            if around[side, other]:
                pairs[side, other, home] += sign * around[side, other]
                pairs[1 - side, home, other] += sign * around[side, other]


@subroutine
def _fill_gains(
    table: Array, pairs: Array, sizes: Array, around: Array, repeats: int, count: int, gains: Array
) -> None:
    """The rise in log likelihood if a word that is in no class joins each."""
    for home in range(len(gains)):
        # A class's pairs with itself grow from both sides at once; below, each is taken alone.
        own, after, before = pairs[0, home, home], around[0, home], around[1, home]
        gains[home] = _rise(table, own + after, before + repeats) - _rise(table, own, before)
        gains[home] -= 2 * _rise(table, sizes[home], count)
    for side in range(2):
        for other in range(around.shape[1]):
            added = around[side, other]
            if added:
                for home in range(len(gains)):
                    gains[home] += _rise(table, pairs[side, other, home], added)


@inline
def _rise(table: Array, count: int, added: int) -> float:
    total = count + added
    if total < len(table):
        return table[np.uint64(total)] - table[np.uint64(count)]
    return total * math.log(total) - count * math.log(max(count, 1))
