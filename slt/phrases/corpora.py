"""The corpora of a bitext, which lie end to end. The first is the one most like the speech."""

from dataclasses import dataclass

import numpy as np

from slt.core.arrays import Array, Ragged

MAX_CORPORA = 8
"""Any further ones count as part of the last, so that a table's columns stay few."""


@dataclass(frozen=True)
class Corpora:
    first_pairs: Array  # int64 [corpora + 1], offsets into the sentence pairs
    starts: Array  # int64 [corpora + 1], offsets into the tokens of the source `Side`

    @classmethod
    def of(cls, corpus_of: Array, source: Ragged, in_domain: int = 1) -> "Corpora | None":
        """The first `in_domain` corpora count as one. None if there is only one."""
        if len(corpus_of) != source.n_rows or (np.diff(corpus_of) < 0).any():
            raise ValueError("each sentence pair needs the number of its corpus, ascending")
        merged = np.clip(corpus_of - (in_domain - 1), 0, MAX_CORPORA - 1)
        if not merged.any():
            return None
        first_pairs = np.searchsorted(merged, np.arange(merged[-1] + 2))
        return cls(first_pairs, source.offsets[first_pairs] + first_pairs)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def at(self, positions: Array) -> Array:
        """The corpus of each source position."""
        return self.starts[1:].searchsorted(positions, "right")

    def count(self, numbers: Array, n_numbers: int, positions: Array) -> Array:
        """int64 [n_numbers, corpora]: how often each number occurs at `positions` in each."""
        cells = numbers * np.int64(len(self)) + self.at(positions)
        return np.bincount(cells, minlength=n_numbers * len(self)).reshape(-1, len(self))
