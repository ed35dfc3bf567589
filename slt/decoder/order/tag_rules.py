"""Rules over tags, by which a short block of words passes over a gap of any words.

Short gaps give the rules of Rottmann and Vogel (2007), and long ones those of Niehues and Kolss
(2009). Some rules say whether a block leaves its place, and others, after each word that it
passes, whether it lands. A move to the left is one to the right in the mirrored sentence.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.core.stored import Stored
from slt.core.vocabulary import Vocabulary
from slt.decoder.order.moves import Moves, Sentences
from slt.decoder.order.patterns import compile_patterns, log_odds
from slt.lm.classes import WordClasses

MAX_BLOCK, MAX_GAP = 3, 15
SCREENING, LEAVING, LANDING = range(3)
"""A few rules screen all blocks, so that the many others need only look at the likely ones."""
LEAST_SCREENED = -4.0  # log odds

_MOST_MOVED = 4
"""A sentence's moves are together at most so many times its length."""

_MARGIN = 6  # rows between sentences, which patterns may look into
_OUTSIDE = -2
_ANCHORS = ("first", "last", "passed", "size", "gap")
_SCREENING = "X@first-1 X@first; X@first X@first+1 X@last; X@last X@last+1; X@last"
_LEAVING = """X@first; X@last; X@first-1; X@last+1; X@first X@first+1 X@last; X@first-1 X@first;
    X@first-2 X@first-1; X@first-2 X@first-1 X@first; X@last X@last+1; X@last X@last+1 X@last+2;
    X@first-1 X@first X@last X@last+1; X@first-3 X@first-2 X@first-1"""
_LEAVING_MIXED = """word@first-1 X@first; word@first-2 X@first; word@first-3 X@first;
    word@first-4 X@first; word@first-5 X@first; X@last word@last+1; X@first-1 word@first;
    word@last X@last+1; word@first-2 X@first-1 X@first X@last; word@first-3 X@first-1 X@first"""
_LANDING = """X@passed; X@passed+1; X@passed+2; X@passed X@passed+1; X@passed+1 X@passed+2;
    X@passed-1 X@passed X@passed+1; X@passed X@passed+1 X@passed+2; X@last X@passed;
    X@last X@passed+1; X@first gap size; X@passed+1 gap; X@last X@last+1 gap;
    X@first-1 X@first gap; X@passed+1 X@passed+2 X@passed+3"""
_LANDING_MIXED = """X@last word@passed+1; X@passed word@passed+1; word@passed X@passed+1;
    word@passed+1 X@passed+2; X@last X@passed X@passed+1"""


@cache
def patterns_of(n_taggings: int) -> list[Ragged]:
    """Those for `SCREENING`, `LEAVING` and `LANDING`."""
    columns = ["word", *(f"tag{number}" for number in range(n_taggings))]

    def spelt(alike: str, mixed: str) -> list[str]:
        texts = [alike.replace("X", name) for name in columns]
        return ";".join(texts + [mixed.replace("X", name) for name in columns[1:]]).split(";")

    screening, leaving = (
        ["size", *(f"{pattern} size" for pattern in spelt(*own) if pattern)]
        for own in ((_SCREENING, ""), (_LEAVING, _LEAVING_MIXED))
    )
    landing = ["gap size", *spelt(_LANDING, _LANDING_MIXED)]
    return [compile_patterns(own, columns, _ANCHORS) for own in (screening, leaving, landing)]


class Reading:
    """Sentences as patterns see them, from the left or from the right."""

    def __init__(self, words: Ragged, columns: Array, mirrored: bool) -> None:
        """`columns` is int32 [vocabulary, column]."""
        self.n_words, self._mirrored = len(words.values), mirrored
        step = -1 if mirrored else 1
        lengths, positions = words.lengths[::step], np.arange(self.n_words)
        self._rows = positions + _MARGIN * np.repeat(np.arange(len(lengths)) + 1, lengths)
        n_rows = self.n_words + _MARGIN * (len(lengths) + 1)
        self.table = np.full((n_rows, columns.shape[1]), _OUTSIDE, np.int32)
        self.table[self._rows] = columns[words.values[::step]]
        self.room = np.repeat(lengths.cumsum(), lengths) - positions
        """The words from each to the end of its sentence."""

    def blocks(self, least_gap: int) -> tuple[Array, Array]:
        """The first position and the size of each block that has room to move."""
        firsts, sizes = np.nonzero(self.room[:, None] > np.arange(MAX_BLOCK) + least_gap)
        return firsts, sizes + 1

    def places(self, firsts: Array, sizes: Array, gaps: Array | int = 0) -> Array:
        places = np.empty((len(firsts), len(_ANCHORS)), np.int64)
        places[:, 0], places[:, 3], places[:, 4] = self._rows[firsts], sizes, np.minimum(gaps, 7)
        places[:, 1] = places[:, 0] + sizes - 1
        places[:, 2] = places[:, 1] + gaps
        return places

    def turned(self, bounds: Array) -> Array:
        """Swaps, [start, middle or end; swap], from spoken order to this one, or back."""
        return self.n_words - bounds[::-1] if self._mirrored else bounds


def directions(leftwards: bool) -> Iterable[tuple[bool, int]]:
    """Whether each is mirrored, and its least gap. A swap of two short blocks is the first's."""
    return (leftwards, 1), (not leftwards, MAX_BLOCK + 1)


def word_columns(words: list[str], known: Vocabulary, taggings: Sequence[WordClasses]) -> Array:
    columns = [known.encode(words), *(tags.of(words) for tags in taggings)]
    return np.column_stack(columns).astype(np.int32)


@dataclass(frozen=True)
class TagRules:
    known: Vocabulary
    """The words that rules may name."""
    taggings: Sequence[WordClasses]
    weights: Array  # float32 [direction, SCREENING, LEAVING or LANDING, rule]
    leftwards: bool
    """Whether most long moves go to the left."""
    least_probability: float = 0.1
    """Of a move that is offered."""
    kind, needs_trees = "tags", False

    def moves(self, sentences: Sentences) -> Moves:
        columns = word_columns(sentences.vocabulary, self.known, self.taggings)
        found = []
        for weights, (mirrored, gap) in zip(self.weights, directions(self.leftwards), strict=True):
            found += self._swaps(Reading(sentences.words, columns, mirrored), weights, gap)
        (starts, middles, ends), odds = (np.hstack(part) for part in zip(*found, strict=True))
        kept = _affordable(starts, ends, odds, sentences.words)
        return Moves.of_swaps(starts[kept], middles[kept], ends[kept], odds[kept])

    def _swaps(self, text: Reading, weights: Array, least_gap: int) -> list[tuple[Array, Array]]:
        """For each gap, the bounds of the likely swaps and their log odds."""
        patterns, least = patterns_of(len(self.taggings)), np.log(self.least_probability)

        def odds_of(stage: int, firsts: Array, sizes: Array, gap: int = 0) -> Array:
            places = text.places(firsts, sizes, gap)
            return log_odds(weights[stage], patterns[stage], text.table, places)

        firsts, sizes = text.blocks(least_gap)
        likely = odds_of(SCREENING, firsts, sizes) > LEAST_SCREENED
        firsts, sizes = firsts[likely], sizes[likely]
        leaves = odds_of(LEAVING, firsts, sizes)
        staying = -np.logaddexp(0, leaves)
        under_way, found = staying + leaves, []  # log probabilities
        for gap in range(least_gap, MAX_GAP + 1):
            live = np.flatnonzero((under_way >= least) & (text.room[firsts] >= sizes + gap))
            firsts, sizes, staying = firsts[live], sizes[live], staying[live]
            lands = odds_of(LANDING, firsts, sizes, gap)
            under_way = under_way[live] - np.logaddexp(0, lands)
            likely = under_way + lands >= least
            bounds = np.array([firsts, firsts + sizes, firsts + sizes + gap])[:, likely]
            found.append((text.turned(bounds), (under_way + lands - staying)[likely]))
        return found

    def store(self) -> Stored:
        return Stored(
            {"leftwards": self.leftwards, "least_probability": self.least_probability},
            {"words": self.known.to_array(), "weights": self.weights},
            {f"tags{number}": tags.store() for number, tags in enumerate(self.taggings)},
        )

    @classmethod
    def restore(cls, stored: Stored) -> "TagRules":
        taggings = [WordClasses.restore(stored.parts[f"tags{n}"]) for n in range(len(stored.parts))]
        known = Vocabulary.from_array(stored.arrays["words"])
        settings = stored.settings["leftwards"], stored.settings["least_probability"]
        return cls(known, taggings, stored.arrays["weights"], *settings)


def _affordable(starts: Array, ends: Array, odds: Array, words: Ragged) -> Array:
    """The numbers of each sentence's likeliest swaps, as far as `_MOST_MOVED` allows."""
    rows = words.offsets.searchsorted(starts, "right") - 1
    rank = np.lexsort((-odds, rows))
    rows, spent = rows[rank], np.append(0, (ends - starts)[rank].cumsum())
    return rank[spent[1:] - spent[rows.searchsorted(rows)] <= _MOST_MOVED * words.lengths[rows]]
