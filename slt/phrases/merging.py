"""Merges what a few corrected sentences teach into the rows that a table has for their phrases.

A table keeps no counts. How many translations and continuations a source phrase has stands in for
its count, so a rare phrase follows the corrections and a common one hardly moves.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import log

import numpy as np

from slt.core.arrays import Array
from slt.phrases.editing import Entries, Entry, Phrase, nodes_in, read_entries
from slt.phrases.table import MOSES_SCORES, PhraseTable

Aligned = tuple[Phrase, Phrase, Sequence[tuple[int, int]]]
"""A source, its target, and their links."""

INVERSE, LEXICAL_INVERSE, DIRECT, LEXICAL_DIRECT = range(4)

_GROWTH = 0.5  # `evidence` grows more slowly than a count does, so corrections must too.
_DISCOUNT = log(0.1)  # Training's smoothing takes about so much from a pair seen once.
_INCIDENTAL = 0.1
"""The share of a correction's weight for a pair that is merely in it, and may be misaligned."""

_UNLINKED = log(0.02)  # a word's probability given NULL
_LEAST_PROBABILITY = 1e-6


def score_kinds(names: Sequence[str]) -> Array:
    """Which of `MOSES_SCORES` each column is, or -1. Unless named, the first four are those."""
    kinds = [
        next((kind for kind, usual in enumerate(MOSES_SCORES) if name.endswith(usual)), -1)
        for name in names
    ]
    if max(kinds) < 0:
        kinds[:4] = range(4) if len(kinds) >= 4 else [DIRECT] * len(kinds)
    return np.array(kinds)


def contains(whole: Phrase, part: Phrase) -> bool:
    return any(whole[at : at + len(part)] == part for at in range(len(whole) - len(part) + 1))


def parts_of(phrase: Phrase, longest: int) -> Iterator[Phrase]:
    for start in range(len(phrase)):
        for end in range(start + 1, min(start + longest, len(phrase)) + 1):
            yield phrase[start:end]


class Merger:
    """`entries` has every row that the sentences can use. `changed` names those it has altered."""

    def __init__(self, table: PhraseTable, sentences: Sequence[Phrase], weight: float) -> None:
        """A correction counts as `weight` occurrences."""
        self._table, self._weight, self.kinds = table, weight, score_kinds(table.score_names)
        self._nodes = nodes_in(table.trie, sentences)
        self.entries: Entries = read_entries(table, self._nodes)
        self.changed: set[Phrase] = set()
        # What nothing is known about, such as a pair's corpora, is as for the likeliest pairs.
        firsts = [next(iter(own.values())).scores for own in self.entries.values()]
        self._typical = np.mean(firsts or [table.rows.scores[0]], axis=0)
        self._lexicon = self._word_probabilities()

    def evidence(self, source: Phrase) -> float:
        """About how often training saw a phrase. An unseen one of common words is not new."""
        own, trie = 0, self._table.trie
        if (node := self._nodes.get(source)) is not None:
            own = sum(int(ends[node + 1] - ends[node]) for ends in (trie.children, trie.rows))
        if len(source) == 1:
            return own
        return max(own, min(self.evidence((word,)) for word in source) / len(source) ** 2)

    def trust(self, source: Phrase, count: int = 1, share: float = 1) -> float:
        """The share of a phrase's probability that so many corrections decide."""
        weight = share * self._weight * count**_GROWTH
        return float(weight / (weight + self.evidence(source)))

    def translations(self, word: int) -> dict[int, float]:
        """How strongly the table ties a source word to each target word."""
        return {target: float(np.sqrt(both.prod())) for target, both in self._lexicon[word].items()}

    def merge(self, learnt: Entries, corpus: Sequence[Aligned]) -> None:
        """`learnt` has rows of a plain table of `corpus`, with the same orientations as ours."""
        longest = max(map(len, learnt), default=0)
        counts = Counter(part for source, _, _ in corpus for part in parts_of(source, longest))
        self._merge_words(corpus, counts)
        for source, rows in learnt.items():
            trust = min(self.trust(source, counts[source], _INCIDENTAL), 1 - _LEAST_PROBABILITY)
            own, before = self.entries.setdefault(source, {}), log(1 - trust)
            for entry in own.values():
                entry.scores[self.kinds == DIRECT] += before
            for target, (scores, links, reordering) in rows.items():
                usual = scores + log(trust) + _DISCOUNT / counts[source]
                usual[[LEXICAL_INVERSE, LEXICAL_DIRECT]] = self._lexical(source, target, links)
                if old := own.get(target):
                    added = np.logaddexp(old.scores, usual[self.kinds])
                    higher = np.maximum(old.scores, usual[self.kinds])
                    new = np.where(self.kinds == DIRECT, added, higher)
                    old.scores[self.kinds >= 0] = new[self.kinds >= 0]
                else:
                    own[target] = self._entry(usual, links, reordering)
            self.changed.add(source)

    def add_whole(self, source: Phrase, target: Phrase, links: Sequence[tuple[int, int]]) -> None:
        """Make sure that a sentence pair has a row."""
        own = self.entries.setdefault(source, {})
        if target not in own:
            counts = np.array([1.5] + [0.5] * (len(self._table.orientations) - 1))  # monotone, once
            packed = tuple(s << 8 | t for s, t in links)
            usual = np.full(4, log(self.trust(source)))
            own[target] = self._entry(usual, packed, np.tile(np.log(counts / counts.sum()), 2))
        self.changed.add(source)

    def _entry(self, usual: Array, links: tuple[int, ...], reordering: Array) -> Entry:
        scores = np.where(self.kinds >= 0, usual[self.kinds], self._typical).astype(np.float32)
        n_models = len(self._table.reordering_models) * self._table.has_reordering
        return Entry(scores, links, np.tile(reordering, n_models))

    def _word_probabilities(self) -> defaultdict[int, dict[int, Array]]:
        """By source and target word, inverse and direct: the lexical weights of its own rows."""
        kinds = self.kinds.tolist()
        columns = [kinds.index(k) if k in kinds else 0 for k in (LEXICAL_INVERSE, LEXICAL_DIRECT)]
        lexicon: defaultdict[int, dict[int, Array]] = defaultdict(dict)
        for source, own in self.entries.items():
            for target, entry in own.items() if len(source) == 1 else ():
                both, known = np.exp(np.minimum(entry.scores[columns], 0)), lexicon[source[0]]
                for word in [target[link & 0xFF] for link in entry.links] or target:
                    known[word] = np.maximum(known.get(word, 0), both)
        return lexicon

    def _merge_words(self, corpus: Sequence[Aligned], counts: Counter[Phrase]) -> None:
        pairs = [(source[s], target[t]) for source, target, links in corpus for s, t in links]
        sources, targets = (Counter(pair[side] for pair in pairs) for side in (0, 1))
        for (source, target), count in Counter(pairs).items():
            trust, known = (
                self.trust((source,), counts[source,], _INCIDENTAL),
                self._lexicon[source],
            )
            learnt = np.array([count / targets[target], count / sources[source]])
            known[target] = (1 - trust) * known.get(target, 0) + trust * learnt

    def _lexical(self, source: Phrase, target: Phrase, links: Sequence[int]) -> list[float]:
        weights = []
        for side, words in enumerate((source, target)):
            partners: list[list[float]] = [[] for _ in words]
            for s, t in (divmod(link, 256) for link in links):
                partners[(s, t)[side]].append(self._lexicon[source[s]][target[t]][side])
            means = [max(sum(own) / len(own), _LEAST_PROBABILITY) for own in partners if own]
            weights.append(sum(map(log, means)) + _UNLINKED * (len(words) - len(means)))
        return weights
