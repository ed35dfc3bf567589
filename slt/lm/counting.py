"""Counts the n-grams of a text, order by order, by splitting each context's occurrences.

Nothing is sorted or hashed. An n-gram that is too rare to keep is never extended, so pruned orders
cost little.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array
from slt.core.intrinsics import prefetch
from slt.core.jit import inline, kernel
from slt.lm.keys import AHEAD
from slt.lm.table import END


class Counts(NamedTuple):
    """The n-grams of one order. All columns are int32 [n-grams]. Unigram `i` is word `i`."""

    contexts: Array  # the row of the n-gram without its last word, in the order below
    suffixes: Array  # the same without its first word
    words: Array
    counts: Array


class _Groups(NamedTuple):
    """N-grams with their occurrences: `positions[starts[i]:starts[i] + counts[i]]` for row `i`."""

    contexts: Array  # int32 [n-grams]
    words: Array  # int32 [n-grams]
    counts: Array  # int32 [n-grams]
    starts: Array  # int32 [n-grams]
    positions: Array  # int32 [occurrences]: where in the text the last word is


def count_ngrams(text: Array, n_words: int, floors: Sequence[int]) -> Iterator[Counts]:
    """All unigrams, then for each of `floors` the next order's n-grams that occur that often.

    `text` is int32, with `<s>` and `</s>` around each sentence. Floors do not decrease.
    """
    groups = _unigrams(text, n_words)
    yield Counts(groups.contexts, groups.contexts, groups.words, groups.counts)
    rows = text.copy()  # [positions]: the row of the last order's n-gram that ends there
    for order, floor in enumerate(floors, 2):
        groups = _extended(text, n_words, groups, floor)
        suffixes = rows[groups.positions[groups.starts]]
        if order <= len(floors):
            _label_positions(groups, rows)
        yield Counts(groups.contexts, suffixes, groups.words, groups.counts)


def _unigrams(text: Array, n_words: int) -> _Groups:
    zero, size = np.zeros(1, np.int32), np.array([len(text)], np.int32)
    empty_context = _Groups(zero, zero, size, zero, np.arange(-1, len(text) - 1, dtype=np.int32))
    seen = _extended(text, n_words, empty_context, 1)
    contexts, counts, starts = np.zeros((3, n_words), np.int32)
    counts[seen.words], starts[seen.words] = seen.counts, seen.starts
    return _Groups(contexts, np.arange(n_words, dtype=np.int32), counts, starts, seen.positions)


def _extended(text: Array, n_words: int, shorter: _Groups, floor: int) -> _Groups:
    size = len(shorter.positions)  # an upper bound; pages that stay unused take no memory
    longer = _Groups(*(np.empty(size, np.int32) for _ in _Groups._fields))
    following = np.empty(size, np.int32)
    tallies, seen = np.zeros((2, n_words + 1), np.int32)
    n_rows, n_positions = _extend(text, shorter, floor, following, tallies, seen, longer)
    contexts, words, counts, starts = (column[:n_rows] for column in longer[:-1])
    return _Groups(contexts, words, counts, starts, longer.positions[:n_positions])


@kernel
def _extend(
    text: Array,
    shorter: _Groups,
    floor: int,
    following: Array,
    tallies: Array,
    seen: Array,
    longer: _Groups,
) -> tuple[int, int]:
    """Split each group by the next word: a counting sort over just the words that follow it."""
    _gather_following(text, shorter.positions, following)
    n_rows = n_positions = 0
    for context in range(len(shorter.counts)):
        if shorter.counts[context] < floor or shorter.words[context] == END:
            continue
        start = shorter.starts[context]
        stop = start + shorter.counts[context]
        n_seen = _tally(following[start:stop], tallies, seen)
        for word in seen[:n_seen]:  # Each tally becomes the word's next free place, or -1.
            count, tallies[word] = tallies[word], -1
            if count >= floor:
                longer.contexts[n_rows], longer.words[n_rows] = context, word
                longer.counts[n_rows], longer.starts[n_rows] = count, n_positions
                tallies[word] = n_positions
                n_rows += 1
                n_positions += count
        for i in range(start, stop):
            place = tallies[following[i]]
            if place >= 0:
                longer.positions[place] = shorter.positions[i] + 1
                tallies[following[i]] = place + 1
        for word in seen[:n_seen]:
            tallies[word] = 0
    return n_rows, n_positions


@inline
def _gather_following(text: Array, positions: Array, following: Array) -> None:
    # In a loop of their own, these scattered reads overlap.
    for i in range(len(positions)):
        following[i] = text[min(positions[i] + 1, len(text) - 1)]


@inline
def _tally(words: Array, tallies: Array, seen: Array) -> int:
    """Count `words`, list the distinct ones in `seen`, and return their number."""
    n_seen = 0
    for word in words:
        seen[n_seen] = word
        n_seen += tallies[word] == 0
        tallies[word] += 1
    return n_seen


@kernel
def _label_positions(groups: _Groups, rows: Array) -> None:
    for row in range(len(groups.starts)):
        for i in range(groups.starts[row], groups.starts[row] + groups.counts[row]):
            if i + AHEAD < len(groups.positions):
                prefetch(rows, groups.positions[i + AHEAD])
            rows[groups.positions[i]] = row
