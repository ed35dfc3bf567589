"""A discriminative word lexicon (Mauser et al. 2009).

For each target word, a logistic model tells from the source's bag of words whether it is used.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, frozen
from slt.core.intrinsics import mix
from slt.core.jit import inline, kernel
from slt.core.stored import Stored
from slt.core.vocabulary import Vocabulary
from slt.rescoring.scorers import Sentences

NAME = "word_lexicon"
"""The sum of the log odds of a candidate's distinct words."""

_MEMO = np.dtype([("bag", np.uint64), ("odds", np.float64), ("row", np.int64)])


class Classifiers(NamedTuple):
    """Target word `e` has the weights from `offsets[e]` to `offsets[e + 1]`."""

    biases: Array  # float32 [target words]
    offsets: Array  # int64 [target words + 1]
    sources: Array  # int32, ascending for each target word
    weights: Array  # float32


@dataclass(frozen=True)
class WordLexicon:
    source_vocabulary: Vocabulary
    target_vocabulary: Vocabulary
    classifiers: Classifiers

    @property
    def names(self) -> Sequence[str]:
        return [NAME]

    def score(self, sources: Sentences, targets: Sentences) -> Array:
        """A word that has no model has even odds."""
        values = np.zeros(targets.rows.n_rows)
        _score(
            self.classifiers,
            sources.in_ids_of(self.source_vocabulary),
            Ragged(*map(frozen, targets.rows)),
            self.target_vocabulary.encode(targets.words),
            np.zeros(len(targets.words), _MEMO),
            np.empty(sources.rows.lengths.max(initial=0), np.int32),
            values,
        )
        return values[:, None]

    def store(self) -> Stored:
        vocabularies = {"source": self.source_vocabulary, "target": self.target_vocabulary}
        words = {f"{side}_words": one.to_array() for side, one in vocabularies.items()}
        return Stored(arrays=words | self.classifiers._asdict())

    @classmethod
    def restore(cls, stored: Stored) -> "WordLexicon":
        return cls(
            Vocabulary.from_array(stored.arrays["source_words"]),
            Vocabulary.from_array(stored.arrays["target_words"]),
            Classifiers(*(frozen(stored.arrays[name]) for name in Classifiers._fields)),
        )


@kernel
def _score(
    classifiers: Classifiers,
    sources: Ragged,
    targets: Ragged,
    ids: Array,
    memos: Array,
    bag: Array,
    values: Array,
) -> None:
    """Neighbouring rows mostly share their source, so `memos` has each word's last odds."""
    size, last = 0, np.uint64(0)
    for row in range(len(values)):
        source = sources.values[sources.offsets[row] : sources.offsets[row + 1]]
        digest = mix(0, len(source))
        for word in source:
            digest = mix(digest, word)
        if digest != last:
            size, last = _fill_bag(source, bag), digest
        for word in targets.values[targets.offsets[row] : targets.offsets[row + 1]]:
            memo = memos[word]
            if memo["row"] != row + 1:
                if memo["bag"] != digest:
                    memo["odds"] = _log_odds(classifiers, ids[word], bag[:size])
                memo["bag"], memo["row"] = digest, row + 1
                values[row] += memo["odds"]


@inline
def _fill_bag(words: Array, bag: Array) -> int:
    size = 0
    for word in words:
        is_new = word >= 0
        for other in bag[:size]:
            is_new &= other != word
        bag[size] = word
        size += is_new
    return size


@inline
def _log_odds(classifiers: Classifiers, target: int, bag: Array) -> float:
    if target < 0:
        return 0.0
    odds, end = np.float64(classifiers.biases[target]), classifiers.offsets[target + 1]
    for word in bag:
        low, high = classifiers.offsets[target], end
        while low < high:
            middle = (low + high) >> 1
            if classifiers.sources[middle] < word:
                low = middle + 1
            else:
                high = middle
        if low < end and classifiers.sources[low] == word:
            odds += classifiers.weights[low]
    return odds
