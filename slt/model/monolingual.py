"""Punctuation as translation: from bare words to the same words with marks."""

from collections.abc import Sequence

import numpy as np

from slt.core.arrays import Array
from slt.core.lattice import Lattice
from slt.decoder.base import System
from slt.enrich.cues import Cues
from slt.enrich.marks import N_MARKS
from slt.model.mark_tokens import fold_marks

_BLOCK_WORDS = 200  # The search's memory grows with the square of its input.


class TranslatingPunctuator:
    """`system` is monotone, and its phrases or rules only add marks."""

    def __init__(self, system: System) -> None:
        self._decoder = system.engine()

    def mark_probabilities(
        self, sentences: Sequence[Sequence[str]], cues: Sequence[Cues | None] | None = None
    ) -> list[Array]:
        """The marks of the best translation of bare words, as if certain. Cues are not used."""
        blocks = [
            Lattice.from_words(words[start : start + _BLOCK_WORDS])
            for words in sentences
            for start in range(0, len(words), _BLOCK_WORDS)
        ]
        marks = [
            mark
            for block, (best,) in zip(blocks, self._decoder.decode(blocks), strict=True)
            for mark in fold_marks(block, best)[1].marks
        ]
        certain = np.eye(N_MARKS)[np.array(marks, int)]
        return np.split(certain, np.cumsum(list(map(len, sentences))))[:-1]
