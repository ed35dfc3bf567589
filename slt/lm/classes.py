"""Word classes by the exchange algorithm (Kneser and Ney, 1993).

Each word in turn moves to the class that makes the text likeliest under a class bigram model.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.jit import inline, kernel, subroutine
from slt.core.stored import Stored
from slt.core.vocabulary import Vocabulary
from slt.lm.endings import endings_of, shared_endings
from slt.lm.keys import commonest_places

RARE_CLASS = 0
"""In `WordClasses`, the class of words that were seen too seldom, or never."""

_RARE_COUNT = 2  # Words this rare show how unknown words behave.
_MOST_PASSES = 12
_SETTLED_SHARE = 0.005  # of the words; when fewer move in a pass, it is the last
_TABULATED = 1 << 18
_LEAST_GAIN = 1e-6  # so that rounding moves no word


@dataclass(frozen=True)
class WordClasses:
    """Classes by spelling, for use on new text."""

    vocabulary: Vocabulary
    classes: Array  # int32 [vocabulary + 1]; the last entry is for unknown words
    by_ending: bool = False
    """Whether `vocabulary` also has endings, which stand for the words that it lacks."""

    @classmethod
    def learn(
        cls,
        sentences: Ragged,
        vocabulary: Vocabulary,
        n_classes: int,
        least_count: int = 2,
        by_ending: bool = False,
    ) -> "WordClasses":
        """Classes below `n_classes`. Rare words share one, and so show how unknown words behave.

        With `by_ending`, only the rare words that end alike must share a class.
        """
        counts = np.bincount(sentences.values, minlength=len(vocabulary))
        kept = np.flatnonzero(counts >= least_count)
        spellings = Vocabulary(vocabulary.decode(kept))
        ids = np.full(len(vocabulary), len(kept), np.int32)
        ids[kept] = np.arange(len(kept))
        if by_ending:
            rare = np.flatnonzero((counts > 0) & (counts < least_count))
            ids[rare] = spellings.add(shared_endings(vocabulary.decode(rare)))
        text = Ragged(sentences.offsets, ids[sentences.values])
        classes = cluster_words(text, len(spellings) + 1, n_classes - 1) + 1
        classes[-1] = RARE_CLASS
        return cls(spellings, classes, by_ending)

    @classmethod
    def commonest(
        cls, words: Array, vocabulary: Vocabulary, classes: Array, by_ending: bool = True
    ) -> "WordClasses":
        """Each word gets the class that it most often has in a text, whose `classes` are given.

        With `by_ending`, other words get the class of most rare words that end as they do.
        """
        places = commonest_places(words, classes)
        seen, classes = words[places], classes[places]
        spellings = Vocabulary(vocabulary.decode(seen))
        if by_ending:
            rare = np.bincount(words)[seen] <= _RARE_COUNT
            endings = spellings.add(shared_endings(vocabulary.decode(seen[rare])))
            guesses = classes[rare][commonest_places(endings, classes[rare])]
            classes = np.append(classes, guesses)
        return cls(spellings, np.append(classes, RARE_CLASS).astype(np.int32), by_ending)

    def of(self, words: Sequence[str]) -> Array:
        """The int32 class of each word."""
        ids = self.vocabulary.encode(words)
        if self.by_ending:
            known = self.vocabulary.ids
            for at in np.flatnonzero(ids < 0).tolist():
                ids[at] = next((known[one] for one in endings_of(words[at]) if one in known), -1)
        return self.classes[ids]

    def store(self) -> Stored:
        arrays = {"words": self.vocabulary.to_array(), "classes": self.classes}
        return Stored({"by_ending": True} if self.by_ending else {}, arrays)

    @classmethod
    def restore(cls, stored: Stored) -> "WordClasses":
        vocabulary = Vocabulary.from_array(stored.arrays["words"])
        return cls(vocabulary, stored.arrays["classes"], "by_ending" in stored.settings)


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
        if _exchange(seen, counts, neighbours, table, *state, *scratch) <= _SETTLED_SHARE * len(
            seen
        ):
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
