"""A class for each word, by its spelling: learnt by clustering, or from a tagged text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.core.stored import Stored
from slt.core.vocabulary import Vocabulary
from slt.lm.endings import endings_of, shared_endings
from slt.lm.exchange import cluster_words
from slt.lm.keys import commonest_places

RARE_CLASS = 0
"""In `WordClasses`, the class of words that were seen too seldom, or never."""

_RARE_COUNT = 2  # Words this rare show how unknown words behave.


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
