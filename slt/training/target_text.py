"""Text from several corpora, and the n-gram models that can be made of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.core.vocabulary import Vocabulary
from slt.lm.estimate import estimate
from slt.lm.interpolation import fit_weights, interpolate
from slt.lm.model import NgramModel

DEVELOPMENT = -1
"""In `Corpora.corpus_of`, the sentences that stand for the speech and are never learnt from."""

_HELD_OUT = 2000  # lines, and at most a tenth of the first corpus


@dataclass(frozen=True)
class Corpora:
    sentences: Ragged  # int32
    vocabulary: Vocabulary
    corpus_of: Array  # int32 [sentences]

    @classmethod
    def join(
        cls,
        sentences: Ragged,
        corpus_of: Array,
        further: Sequence[Ragged],
        development: Ragged | None,
        vocabulary: Vocabulary,
    ) -> "Corpora":
        """Each of `further` becomes a corpus after those of `sentences`."""
        texts = [sentences, *further, development or Ragged.from_rows([])]
        numbers = [*(corpus_of.max() + 1 + np.arange(len(further))), DEVELOPMENT]
        added = np.repeat(numbers, [text.n_rows for text in texts[1:]])
        corpus_of = np.concatenate([corpus_of, added], dtype=np.int32)
        return cls(Ragged.joined(texts), vocabulary, corpus_of)

    @property
    def numbers(self) -> list[int]:
        """Of the corpora that have sentences."""
        return np.unique(self.corpus_of[self.corpus_of != DEVELOPMENT]).tolist()

    def rows(self, wanted: Array) -> Ragged:
        """The sentences that a mask picks."""
        return self.sentences.take(np.flatnonzero(wanted))

    def where(self, wanted: Array) -> "Corpora":
        return replace(self, sentences=self.rows(wanted), corpus_of=self.corpus_of[wanted])

    def model(
        self, corpora: Sequence[int], order: int, prune: Sequence[int], quiet: bool = True
    ) -> NgramModel:
        """One model of these corpora together. Unless `quiet`, it says if smoothing falls back."""
        sentences = self.rows(np.isin(self.corpus_of, corpora))
        return estimate(sentences, self.vocabulary, order, prune, quiet=quiet)

    def interpolated(self, order: int, prune: Sequence[int], quiet: bool = True) -> NgramModel:
        """A mixture of each corpus's model, with the weights that fit the speech best.

        The model of all text takes part too: it has the n-grams that are rare in every corpus.
        """
        if len(self.numbers) < 2:
            return self.model(self.numbers, order, prune, quiet)
        groups = [*([number] for number in self.numbers), self.numbers]
        models = [self.model(group, order, prune, quiet or len(group) == 1) for group in groups]
        trial, tried = self._with_development(), list(models)
        if trial is not self:
            tried[0], tried[-1] = (trial.model(groups[at], order, prune) for at in (0, -1))
        return interpolate(models, trial._weights(tried))

    def in_domain(self) -> list[int]:
        """The first corpus, and those whose fitted weight is above their share of the words."""
        trial, numbers = self._with_development(), self.numbers
        if DEVELOPMENT not in trial.corpus_of:
            return numbers[:1]
        weights = trial._weights([trial.model([number], 2, ()) for number in numbers])
        sizes = np.array([self.sentences.lengths[self.corpus_of == one].sum() for one in numbers])
        close = weights * sizes.sum() >= sizes
        return [
            number
            for number, one in zip(numbers, close, strict=True)
            if one or number == numbers[0]
        ]

    def _weights(self, models: Sequence[NgramModel]) -> Array:
        return fit_weights(models, self.rows(self.corpus_of == DEVELOPMENT), self.vocabulary)

    def _with_development(self) -> "Corpora":
        """If there is no such text, the end of the first corpus: whole talks, unlike a sample."""
        if DEVELOPMENT in self.corpus_of:
            return self
        first = np.flatnonzero(self.corpus_of == self.numbers[0])
        corpus_of = self.corpus_of.copy()
        corpus_of[first[len(first) - min(_HELD_OUT, len(first) // 10) :]] = DEVELOPMENT
        return replace(self, corpus_of=corpus_of)
