"""Hit-rate skip n-gram rescoring (Finch et al. 2007).

A candidate scores how many of its 4-grams and 5-grams occur in a text: whole, and with a hole in
place of one inner word. No counts are kept, so the text fits a Bloom filter of ten bytes a word.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from slt.core.arrays import Array, Ragged, frozen
from slt.core.intrinsics import home_slot, mix
from slt.core.jit import inline, kernel
from slt.core.stored import Stored
from slt.core.vocabulary import Vocabulary
from slt.rescoring.scorers import Sentences

NAMES = ("hits_4", "skip_hits_4", "hits_5", "skip_hits_5")

_SHORTEST, _LONGEST = 4, 5
_PATTERNS = 7  # at each position
_KEYS_PER_BLOCK = 5  # About one miss in a hundred then counts as a hit.
_EDGE, _HOLE = -2, -3


@dataclass(frozen=True)
class SkipNgrams:
    vocabulary: Vocabulary
    blocks: Array  # uint64; an n-gram sets four bits of one

    @property
    def names(self) -> Sequence[str]:
        return NAMES

    @classmethod
    def build(cls, sentences: Ragged, vocabulary: Vocabulary) -> "SkipNgrams":
        blocks = np.zeros(1024 + _PATTERNS * len(sentences.values) // _KEYS_PER_BLOCK, np.uint64)
        _insert(Ragged(*map(frozen, sentences)), blocks)
        return cls(vocabulary, frozen(blocks))

    def score(self, sources: Sentences, targets: Sentences) -> Array:
        hits = np.zeros((targets.rows.n_rows, len(NAMES)))
        _count_hits(targets.in_ids_of(self.vocabulary), self.blocks, hits)
        return hits

    def store(self) -> Stored:
        return Stored(arrays={"words": self.vocabulary.to_array(), "blocks": self.blocks})

    @classmethod
    def restore(cls, stored: Stored) -> "SkipNgrams":
        return cls(Vocabulary.from_array(stored.arrays["words"]), frozen(stored.arrays["blocks"]))


@inline
def _key(words: Array, start: int, order: int, hole: int) -> Any:
    """Positions -1 and `len(words)` are the sentence's edges. A `hole` of 0 is none."""
    key = mix(0, order)
    for offset in range(order):
        position = start + offset
        word = np.int64(words[position]) if 0 <= position < len(words) else _EDGE
        key = mix(key, _HOLE if 0 < hole == offset else word)
    return key


@inline
def _bits(key: Any) -> Any:
    bits = np.uint64(0)
    for shift in range(0, 24, 6):
        bits |= np.uint64(1) << ((key >> np.uint64(shift)) & np.uint64(63))
    return bits


@kernel
def _insert(sentences: Ragged, blocks: Array) -> None:
    for row in range(len(sentences.offsets) - 1):
        words = sentences.values[sentences.offsets[row] : sentences.offsets[row + 1]]
        for order in range(_SHORTEST, _LONGEST + 1):
            for start in range(-1, len(words) + 2 - order):
                for hole in range(order - 1):
                    key = _key(words, start, order, hole)
                    blocks[home_slot(key, len(blocks))] |= _bits(key)


@kernel
def _count_hits(sentences: Ragged, blocks: Array, hits: Array) -> None:
    for row in range(len(hits)):
        words = sentences.values[sentences.offsets[row] : sentences.offsets[row + 1]]
        for order in range(_SHORTEST, _LONGEST + 1):
            for start in range(-1, len(words) + 2 - order):
                for hole in range(order - 1):
                    key = _key(words, start, order, hole)
                    bits = _bits(key)
                    is_hit = blocks[home_slot(key, len(blocks))] & bits == bits
                    hits[row, 2 * (order - _SHORTEST) + (hole > 0)] += is_hit
