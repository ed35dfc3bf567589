"""A choice of sparse features, each known by a 64-bit key and by a name."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.core.errors import SltError
from slt.core.intrinsics import GOLDEN
from slt.core.vocabulary import Vocabulary
from slt.lm.classes import WordClasses
from slt.lm.keys import row_keys, span_keys
from slt.phrases.rules.grammar import gap_word
from slt.phrases.table import PhraseTable
from slt.rescoring.sparse.templates import (
    FIXED_SYMBOLS,
    HIDDEN,
    ORIENTED,
    PLAIN,
    Found,
    Rules,
    Symbols,
)

GROUPS = (*PLAIN, *ORIENTED)


@dataclass(frozen=True)
class Words:
    """What the features know of one language."""

    frequent: Collection[str]
    classes: WordClasses | None = None

    @classmethod
    def commonest(
        cls, text: Ragged, vocabulary: Vocabulary, count: int, classes: WordClasses | None = None
    ) -> "Words":
        ranked = np.argsort(-np.bincount(text.values), kind="stable")
        return cls(frozenset(vocabulary.decode(ranked[:count])), classes)


def check_groups(groups: Sequence[str]) -> None:
    for group in groups:
        if group not in GROUPS:
            raise SltError(f"there are no features {group!r}; choose from {', '.join(GROUPS)}")


class FeatureSet:
    """A feature has the same key in every table, whatever its vocabularies."""

    def __init__(self, groups: Sequence[str], source: Words, target: Words) -> None:
        check_groups(groups)
        self.groups, self._words = tuple(dict.fromkeys(groups)), (source, target)
        self._symbols = Vocabulary(FIXED_SYMBOLS)

    def of_table(self, table: PhraseTable) -> "TableFeatures":
        """Not thread-safe, though its result is."""
        source = self._symbols_of(table.source_vocabulary.words, self._words[0])
        target = self._symbols_of(table.target_vocabulary.words, self._words[1])
        return TableFeatures(table, self.groups, source, target)

    def _symbols_of(self, words: list[str], known: Words) -> Symbols:
        ids, prefix = self._symbols.add(words), gap_word("")
        is_gap = np.array([word.startswith(prefix) for word in words], bool)
        is_frequent = np.array([word in known.frequent for word in words], bool)
        classes = np.full(len(words), HIDDEN, np.int32)
        if known.classes:
            names = [f"\tC{number}" for number in range(known.classes.classes.max() + 1)]
            classes[~is_gap] = self._symbols.add(names)[known.classes.of(words)[~is_gap]]
        return Symbols(ids, np.where(is_frequent, ids, HIDDEN), classes, is_gap)

    def names(self, found: Found, occurrences: Array) -> list[str]:
        columns = [[found.template] * len(occurrences)]
        for part in found.parts:
            if isinstance(part, Ragged):
                rows, words = part.take(occurrences).to_lists(), self._symbols.words
                columns.append([" ".join([words[symbol] for symbol in row]) for row in rows])
            else:
                columns.append(self._symbols.decode(part[occurrences]))
        return [" | ".join(fields).replace("\t", "") for fields in zip(*columns, strict=True)]


@dataclass(frozen=True)
class TableFeatures:
    table: PhraseTable
    groups: Sequence[str]
    source: Symbols
    target: Symbols

    def find(self, rows: Array) -> Iterator[tuple[bool, Found, Array]]:
        """For each template: whether it is oriented, where the rows have it, and its keys."""
        rules = Rules(self.table, rows, self.source, self.target)
        for group in self.groups:
            if group in PLAIN or self.table.has_reordering:
                for found in (PLAIN | ORIENTED)[group](rules):
                    yield group in ORIENTED, found, _keys(found)


def _keys(found: Found) -> Array:
    title = np.frombuffer(found.template.encode(), np.uint8)
    keys = np.repeat(span_keys(title, np.array([0]), np.array([len(title)])), len(found.rules))
    for part in found.parts:
        if isinstance(part, Ragged):
            keys += row_keys(part)
        else:
            keys += part.astype(np.uint64)
        keys *= GOLDEN
        keys ^= keys >> np.uint64(29)
    return keys | np.uint64(1)
