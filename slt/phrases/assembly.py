"""Joins the parts that shards give into one phrase table, without holding them all in memory.

A trie is numbered level by level, and shards come in the order of their phrases. So each level of
the table is that level of every part, end to end.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, frozen, offsets_of
from slt.core.vocabulary import Vocabulary
from slt.lm.keys import KeyNumbers
from slt.phrases.class_scores import CLASS_REORDERING
from slt.phrases.settings import ExtractionSettings
from slt.phrases.spill import Spill
from slt.phrases.table import MOSES_SCORES, PhraseTable, Rows, reordering_names
from slt.phrases.trie import Trie, build_trie


class LocalTrie(NamedTuple):
    """As `Trie`, but the first level has only the words that begin a phrase."""

    words: Array
    children: Array


class Patterns(NamedTuple):
    """Values that many rows share."""

    pattern_of: Array  # int32 [rows]
    digests: Array  # uint64 [patterns]
    values: Ragged  # [patterns]


class Part(NamedTuple):
    """Rows are in the order of their nodes."""

    trie: LocalTrie
    row_counts: Array  # int64 [nodes]
    targets: Ragged
    scores: Array
    alignments: Patterns
    reorderings: Patterns
    score_names: tuple[str, ...] = MOSES_SCORES


def local_trie(phrases: Ragged) -> tuple[LocalTrie, Array]:
    """A trie whose cost does not depend on the size of the vocabulary, and each phrase's node."""
    values, starts = phrases.values.copy(), phrases.offsets[:-1]
    first_words, values[starts] = np.unique(values[starts], return_inverse=True)
    words, children, nodes = build_trie(Ragged(phrases.offsets, values), len(first_words))
    words = np.concatenate([words[:1], first_words, words[1 + len(first_words) :]])
    return LocalTrie(words, children), nodes


class _PatternPool:
    def __init__(self) -> None:
        self._numbers = KeyNumbers()
        self._digests: list[Array] = []
        self._values: list[Ragged] = []

    def add(self, patterns: Patterns) -> Array:
        """A provisional number for each row."""
        numbers, new = self._numbers.add(patterns.digests)
        self._digests.append(patterns.digests[new])
        self._values.append(patterns.values.take(new))
        return np.asarray(numbers[patterns.pattern_of])

    def finish(self) -> tuple[Array, Ragged]:
        """A number for each provisional one that owes nothing to shards, and the values."""
        order = np.argsort(np.concatenate(self._digests))
        offsets = offsets_of(np.concatenate([rows.lengths for rows in self._values]))
        values = Ragged(offsets, np.concatenate([rows.values for rows in self._values]))
        return np.argsort(order).astype(np.int32), Ragged(*map(frozen, values.take(order)))


class Assembler:
    def __init__(
        self, source: Vocabulary, target: Vocabulary, settings: ExtractionSettings, spill: Spill
    ) -> None:
        self._source, self._target = source, target
        self._reordering, self._spill = settings.reordering, spill
        self._hierarchical = settings.reordering and settings.hierarchical
        self._models = ("", CLASS_REORDERING) if settings.class_reordering else ("",)
        self._score_names: tuple[str, ...] = ()
        self._alignments, self._reorderings = _PatternPool(), _PatternPool()
        # The root and the first level, to which many parts add.
        self._child_counts = np.zeros(1 + len(source), np.int64)
        self._child_counts[0] = len(source)
        self._row_counts = np.zeros(1 + len(source), np.int64)
        self.levels = 0

    def add(self, part: Part) -> None:
        (words, children), self._score_names = part.trie, part.score_names
        child_counts, rows = np.diff(children), offsets_of(part.row_counts)
        columns = {
            "target_lengths": part.targets.lengths.astype(np.uint8),
            "scores": part.scores,
            "alignment_of": self._alignments.add(part.alignments),
        }
        if self._reordering:
            columns["reordering_of"] = self._reorderings.add(part.reorderings)
        starts = [1]
        while starts[-1] < len(words):
            starts.append(children[starts[-1]])
        self.levels = max(self.levels, len(starts) - 1)

        put = self._spill.put
        for level, (first, end) in enumerate(pairwise(starts)):
            if level == 0:
                self._child_counts[words[first:end] + 1] += child_counts[first:end]
                self._row_counts[words[first:end] + 1] += part.row_counts[first:end]
            else:
                put(("words", level), words[first:end])
                put(("child_counts", level), child_counts[first:end])
                put(("row_counts", level), part.row_counts[first:end].astype(np.int32))
            for name, column in columns.items():
                put((name, level), column[rows[first] : rows[end]])
            low, high = part.targets.offsets[rows[[first, end]]]
            put(("target_words", level), part.targets.values[low:high])

    def finish(self) -> PhraseTable:
        """Needs at least one part."""
        join, column = self._spill.join, self._column
        trie = Trie(
            join(chain([np.arange(-1, len(self._source), dtype=np.int32)], column("words"))),
            join(_running_totals(chain([self._child_counts], column("child_counts")), 1, np.int32)),
            join(_running_totals(chain([self._row_counts], column("row_counts")), 0, np.int64)),
        )
        target_offsets = join(_running_totals(column("target_lengths"), 0, np.int64))
        targets = Ragged(target_offsets, join(column("target_words")))
        alignment_of, alignments = self._shared("alignment_of", self._alignments)
        reordering_of, reorderings = frozen(np.zeros(0, np.int32)), frozen(np.zeros(0, np.float32))
        if self._reordering:
            reordering_of, (_, reorderings) = self._shared("reordering_of", self._reorderings)
        form = self._hierarchical, self._models
        reorderings = reorderings.reshape(-1, len(reordering_names(*form)))
        scores = join(column("scores"))
        rows = Rows(targets, scores, alignment_of, alignments, reordering_of, reorderings)
        return PhraseTable(self._source, self._target, self._score_names, trie, rows, *form)

    def _column(self, name: str) -> Iterator[Array]:
        for level in range(self.levels):
            yield from self._spill.take((name, level))

    def _shared(self, name: str, pool: _PatternPool) -> tuple[Array, Ragged]:
        final, values = pool.finish()
        return self._spill.join(final[numbers] for numbers in self._column(name)), values


def _running_totals(pieces: Iterable[Array], total: int, dtype: type) -> Iterator[Array]:
    """Offsets, from pieces of lengths."""
    yield np.array([total], dtype)
    for lengths in pieces:
        offsets = total + offsets_of(lengths)
        total = offsets[-1]
        yield offsets[1:].astype(dtype)
