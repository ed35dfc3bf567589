"""Scores counted rules, and gathers the best of them into a grammar."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.vocabulary import Vocabulary
from slt.lm.keys import KeyNumbers
from slt.phrases.discounting import good_turing
from slt.phrases.pruning import best_translations
from slt.phrases.rules.grammar import Grammar, gap_word
from slt.phrases.rules.spelling import Spelt
from slt.phrases.table import LOWEST_SCORE, MOSES_SCORES, PhraseTable, Rows
from slt.phrases.trie import Trie, build_trie

INDICATORS = ("has_gaps", "moves_gaps", "seen_once", "seen_twice", "unlabelled")
"""Columns of 0 or 1 that follow the four scores. Only a grammar with labels has the last."""

_ROWS_AT_ONCE = 1 << 20


class Scored(NamedTuple):
    spelt: Spelt
    source_digests: Array
    scores: Array  # float32 [rules, MOSES_SCORES]
    indicators: Array  # bool [rules, INDICATORS]


def score_rules(rules: Array, spelt: Spelt, counts_of_counts: Array | None) -> Scored:
    """With `counts_of_counts`, a rule is discounted by the number of sentence pairs that have it.

    Its own count would not do for Good-Turing: it is a sum of fractions.
    """
    joint, seen, facts = rules["count"], rules["sentences"], spelt.facts
    if counts_of_counts is not None:
        joint = joint * good_turing(seen, counts_of_counts) / seen
    scores = np.empty((len(rules), len(MOSES_SCORES)), np.float32)
    scores[:, 0] = np.log(joint / rules["target_count"])
    scores[:, 2] = np.log(joint / rules["source_count"])
    scores[:, 1::2] = np.maximum(facts["lexical"], LOWEST_SCORE)
    indicators = rules["gaps"] > 0, facts["reorders"], seen == 1, seen == 2, facts["head"] == 0
    return Scored(spelt, rules["source"].copy(), scores, np.stack(indicators, axis=1))


class _Pile:
    """Rows that come a few at a time."""

    def __init__(self) -> None:
        self._lengths: list[Array] = []
        self._values: list[Array] = []
        self._numbers = KeyNumbers()

    def add(self, rows: Ragged) -> None:
        self._lengths.append(rows.lengths.astype(np.uint16))
        self._values.append(rows.values)

    def add_distinct(self, rows: Ragged, digests: Array) -> Array:
        """Add the rows that are new, and give the number of each in the pile."""
        numbers, new = self._numbers.add(digests)
        self.add(rows.take(new))
        return numbers

    def finish(self) -> Ragged:
        del self._numbers
        return Ragged(offsets_of(_emptied(self._lengths)), _emptied(self._values))


class GrammarBuilder:
    def __init__(self) -> None:
        self._sources, self._targets, self._alignments = _Pile(), _Pile(), _Pile()
        self._source_of: list[Array] = []
        self._alignment_of: list[Array] = []
        self._heads: list[Array] = []
        self._scores: list[Array] = []
        self._indicators: list[Array] = []

    def add(self, scored: Scored) -> None:
        sources, targets, links, facts = scored.spelt
        self._source_of.append(self._sources.add_distinct(sources, scored.source_digests))
        self._targets.add(targets)
        self._alignment_of.append(self._alignments.add_distinct(links, facts["alignment"]))
        self._heads.append(facts["head"].copy())
        self._scores.append(scored.scores)
        self._indicators.append(scored.indicators)

    def finish(
        self, vocabularies: Sequence[Vocabulary], labels: Sequence[str], limit: int
    ) -> Grammar:
        """The grammar, with up to `limit` rules for each source side. Gaps follow the words."""
        source, target = (Vocabulary([*own.words, *map(gap_word, labels)]) for own in vocabularies)
        words, children, nodes = build_trie(self._sources.finish(), len(source))
        scores = _emptied(self._scores)
        kept, counts = best_translations(
            nodes[_emptied(self._source_of)], len(words), scores, limit
        )
        indicators = INDICATORS if len(labels) > 1 else INDICATORS[:-1]
        flags = _emptied(self._indicators)[kept, : len(indicators)]
        scores = np.hstack([scores.take(kept, axis=0), flags])
        rows = Rows(
            _take(self._targets.finish(), kept),
            scores,
            _emptied(self._alignment_of)[kept],
            self._alignments.finish(),
            np.zeros(0, np.int32),
            np.zeros((0, 6), np.float32),
        )
        trie = Trie(words, children, offsets_of(counts))
        table = PhraseTable(source, target, (*MOSES_SCORES, *indicators), trie, rows)
        grammar = Grammar(table, labels, _emptied(self._heads)[kept])
        return Grammar.restore(grammar.store())  # This freezes every array.


def _emptied(pieces: list[Array]) -> Array:
    whole = np.concatenate(pieces)
    pieces.clear()
    return whole


def _take(rows: Ragged, order: Array) -> Ragged:
    """`Ragged.take` in little memory."""
    pile = _Pile()
    for start in range(0, len(order), _ROWS_AT_ONCE):
        pile.add(rows.take(order[start : start + _ROWS_AT_ONCE]))
    return pile.finish()
