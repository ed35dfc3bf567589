"""Words and their numbers."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, count, repeat

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of


class Vocabulary:
    """Distinct words, numbered from 0. No word holds a line feed."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self.words = list(words)

    @cached_property
    def ids(self) -> dict[str, int]:
        return dict(zip(self.words, count()))

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self.ids

    def add(self, words: Sequence[str]) -> Array:
        """The ids of `words`. New ones are numbered in the order in which they come."""
        ids = self.ids
        new = [word for word in dict.fromkeys(words) if word not in ids]
        ids.update(zip(new, count(len(self.words))))
        self.words += new
        return np.fromiter(map(ids.__getitem__, words), np.int32, len(words))

    def add_sentences(self, sentences: Sequence[Sequence[str]]) -> Ragged:
        """`add` for each sentence."""
        words = list(chain.from_iterable(sentences))
        return Ragged(offsets_of(map(len, sentences)), self.add(words))

    def encode(self, words: Iterable[str], unknown: int = -1) -> Array:
        """The ids of `words`, with `unknown` for those that are not here."""
        return np.fromiter(map(self.ids.get, words, repeat(unknown)), np.int32)

    def decode(self, ids: Array) -> list[str]:
        return list(map(self.words.__getitem__, ids.tolist()))

    def to_array(self) -> Array:
        return np.frombuffer("\n".join([*self.words, ""]).encode(), np.uint8)

    @classmethod
    def from_array(cls, array: Array) -> "Vocabulary":
        return cls(str(array.data, "utf-8").split("\n")[:-1])
