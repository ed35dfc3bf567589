"""The features of a table's rows: a template, filled in with words, classes or numbers."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.phrases.table import MAX_PHRASE_WORDS, PhraseTable

HIDDEN = -1
"""The symbol of a word that a template passes over."""

START, END, WORDS, FIRST_GAP = range(MAX_PHRASE_WORDS + 1, MAX_PHRASE_WORDS + 5)
FIXED_SYMBOLS = [
    *map(str, range(MAX_PHRASE_WORDS + 1)),
    *(f"\t{name}" for name in ("<s>", "</s>", "w")),
    *(f"\tX{number + 1}" for number in range(MAX_PHRASE_WORDS)),
]
"""The first symbols of every feature set. A number is its own symbol; a tab marks a non-word."""


class Symbols(NamedTuple):
    """What stands for each word of a vocabulary, or `HIDDEN`."""

    word: Array  # int32 [words], like the rest
    frequent: Array
    word_class: Array
    is_gap: Array  # bool


class Found(NamedTuple):
    """The occurrences of one template."""

    template: str
    rules: Array  # [occurrences], places among the rows that were asked about
    parts: tuple[Array | Ragged, ...]  # each with a symbol, or a row of them, for each occurrence


class Side:
    """One side of some rules. Arrays have an entry for each token."""

    def __init__(self, name: str, words: Ragged, symbols: Symbols) -> None:
        self.name, self.offsets, self.lengths = name, words.offsets, words.lengths
        self.rule_of = words.row_numbers()
        self.word, self.frequent, self.word_class, self.is_gap = (
            of_word[words.values] for of_word in symbols
        )


class Rules:
    """Some rows of a table: phrase pairs, or rules with gaps."""

    def __init__(self, table: PhraseTable, rows: Array, source: Symbols, target: Symbols) -> None:
        self._table, self._rows, self.each = table, rows, np.arange(len(rows))
        self.source = Side("source", table.sources(rows), source)
        self.target = Side("target", table.rows.targets.take(rows), target)
        self.sides = self.source, self.target

    @cached_property
    def links(self) -> tuple[Array, Array]:
        """The source token and the target token of each link."""
        rows = self._table.rows
        links = rows.alignments.take(rows.alignment_of[self._rows])
        rules = np.repeat(self.each, links.lengths)
        source, target = (side.offsets[rules] for side in self.sides)
        return source + (links.values >> 8), target + (links.values & 255)

    @cached_property
    def gaps(self) -> tuple[Array, Array]:
        """For each token of each side that is a gap, its place among the source's gaps."""
        before = offsets_of(self.source.is_gap)
        source = before[:-1] - before[self.source.offsets[self.source.rule_of]]
        target = np.zeros(len(self.target.word), np.int64)
        target[self.links[1]] = source[self.links[0]]
        return source, target

    def unlinked(self) -> Iterator[tuple[str, Side, Array]]:
        for name, side, ends in zip(("deleted", "inserted"), self.sides, self.links, strict=True):
            yield name, side, (np.bincount(ends, minlength=len(side.word)) == 0).nonzero()[0]


def _shown(template: str, rules: Array, *parts: Array) -> Found:
    kept = np.logical_and.reduce([part != HIDDEN for part in parts]).nonzero()[0]
    return Found(template, rules[kept], tuple(part[kept] for part in parts))


def _lengths(rules: Rules) -> Iterator[Found]:
    yield Found("lengths", rules.each, tuple(side.lengths for side in rules.sides))
    for side in rules.sides:
        yield Found(f"{side.name}_length", rules.each, (side.lengths,))


def _unlinked(rules: Rules) -> Iterator[Found]:
    for name, side, tokens in rules.unlinked():
        yield _shown(name, side.rule_of[tokens], side.frequent[tokens])
        yield _shown(f"{name}_class", side.rule_of[tokens], side.word_class[tokens])


def _pairs(rules: Rules) -> Iterator[Found]:
    (source, target), (one, other) = rules.sides, rules.links
    yield _shown("pair", source.rule_of[one], source.frequent[one], target.frequent[other])


def _words(rules: Rules) -> Iterator[Found]:
    (source, target), (one, other) = rules.sides, rules.links
    kept = ~source.is_gap[one]
    one, other = one[kept], other[kept]
    yield Found("word_pair", source.rule_of[one], (source.word[one], target.word[other]))
    for name, side, tokens in rules.unlinked():
        yield Found(f"{name}_word", side.rule_of[tokens], (side.word[tokens],))


def _class_pairs(rules: Rules) -> Iterator[Found]:
    (source, target), (one, other) = rules.sides, rules.links
    owners = source.rule_of[one]
    yield _shown("class_pair", owners, source.word_class[one], target.word_class[other])


def _bigrams(rules: Rules) -> Iterator[Found]:
    for side in rules.sides:
        firsts = np.insert(side.word, side.offsets[:-1], START)
        seconds = np.insert(side.word, side.offsets[1:], END)
        owners = np.repeat(rules.each, side.lengths + 1)
        yield Found(f"{side.name}_bigram", owners, (firsts, seconds))


def _shapes(rules: Rules) -> Iterator[Found]:
    parts = []
    for side, gaps in zip(rules.sides, rules.gaps, strict=True):
        is_first = np.diff(side.rule_of, prepend=-1) > 0
        kept = is_first | side.is_gap | np.roll(side.is_gap, 1)  # A run of words counts once.
        symbols = np.where(side.is_gap, FIRST_GAP + gaps, WORDS)
        parts.append(Ragged(offsets_of(kept)[side.offsets], symbols[kept]))
    yield Found("shape", rules.each, tuple(parts))


def _identities(rules: Rules) -> Iterator[Found]:
    source, target = rules.sides
    words = target.word
    if target.is_gap.any():  # The source has the labels, and the target tells their order.
        words = np.where(target.is_gap, FIRST_GAP + rules.gaps[1], words)
    parts = Ragged(source.offsets, source.word), Ragged(target.offsets, words)
    yield Found("rule", rules.each, parts)


def _edges(kind: str, symbols_of: Callable[[Side], Array], rules: Rules) -> Iterator[Found]:
    for side in rules.sides:
        worded = side.lengths.nonzero()[0]
        for edge, tokens in (("first", side.offsets[:-1]), ("last", side.offsets[1:] - 1)):
            yield _shown(f"{edge}_{side.name}_{kind}", worded, symbols_of(side)[tokens[worded]])


Template = Callable[[Rules], Iterator[Found]]

PLAIN: dict[str, Template] = {
    "length": _lengths,
    "unlinked": _unlinked,
    "pairs": _pairs,
    "words": _words,
    "class_pairs": _class_pairs,
    "bigrams": _bigrams,
    "shape": _shapes,
    "identity": _identities,
}
"""The groups of features that count whenever a row is used."""

ORIENTED: dict[str, Template] = {
    "word_orientation": lambda rules: _edges("word", lambda side: side.frequent, rules),
    "class_orientation": lambda rules: _edges("class", lambda side: side.word_class, rules),
    "rule_orientation": _identities,
}
"""Those that have a feature for each direction and orientation."""
