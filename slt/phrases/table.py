"""A phrase table: the translations of each source phrase, with their scores and alignments."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, frozen, offsets_of
from slt.core.stored import Stored
from slt.core.vocabulary import Vocabulary
from slt.phrases.trie import ROOT, Trie, build_trie

MOSES_SCORES = ("phrase_inverse", "lexical_inverse", "phrase_direct", "lexical_direct")
"""The usual four scores, in Moses's order. The inverse ones are of the source given the target."""

LOWEST_SCORE = -100.0
MAX_PHRASE_WORDS = 255


class Rows(NamedTuple):
    """The phrase pairs. Few alignments and reordering scores are distinct, so rows share them."""

    targets: Ragged  # int32 word ids [rows]
    scores: Array  # float32 [rows, scores], natural logs
    alignment_of: Array  # int32 [rows]
    alignments: Ragged  # uint16, each link `source position << 8 | target position`
    reordering_of: Array  # int32 [rows], or empty in a table without a reordering model
    reorderings: Array  # float32 [distinct, 6], logs of backward then forward M, S, D


@dataclass(frozen=True)
class PhraseTable:
    """`rows` are in the order of their source phrases' nodes in `trie`."""

    source_vocabulary: Vocabulary
    target_vocabulary: Vocabulary
    score_names: Sequence[str]
    trie: Trie
    rows: Rows

    def __len__(self) -> int:
        return len(self.rows.scores)

    @property
    def has_reordering(self) -> bool:
        return len(self.rows.reordering_of) > 0

    def translates(self, words: Array) -> Array:
        """Whether each source word id has a translation on its own. A negative id has none."""
        nodes = np.maximum(words + 1, ROOT)
        return self.trie.rows[nodes + 1] > self.trie.rows[nodes]

    @classmethod
    def build(
        cls,
        source_vocabulary: Vocabulary,
        target_vocabulary: Vocabulary,
        score_names: Sequence[str],
        sources: Ragged,
        rows: Rows,
    ) -> "PhraseTable":
        """A table of `rows` in any order, whose source phrases are the rows of `sources`."""
        words, children, nodes = build_trie(sources, len(source_vocabulary))
        order = np.argsort(nodes, kind="stable")
        trie = Trie(words, children, offsets_of(np.bincount(nodes, minlength=len(words))))
        rows = rows._replace(
            targets=rows.targets.take(order),
            scores=rows.scores[order],
            alignment_of=rows.alignment_of[order],
            reordering_of=rows.reordering_of[order[: len(rows.reordering_of)]],
        )
        # Going through the stored form freezes every array.
        return cls.restore(
            cls(source_vocabulary, target_vocabulary, score_names, trie, rows).store()
        )

    def store(self) -> Stored:
        rows = self.rows
        arrays = {
            "source_vocabulary": self.source_vocabulary.to_array(),
            "target_vocabulary": self.target_vocabulary.to_array(),
            **{f"trie_{name}": array for name, array in self.trie._asdict().items()},
            "target_offsets": rows.targets.offsets,
            "target_words": rows.targets.values,
            "scores": rows.scores,
            "alignment_of": rows.alignment_of,
            "alignment_offsets": rows.alignments.offsets,
            "alignment_links": rows.alignments.values,
            "reordering_of": rows.reordering_of,
            "reorderings": rows.reorderings,
        }
        return Stored({"pairs": len(self), "scores": list(self.score_names)}, arrays)

    @classmethod
    def restore(cls, stored: Stored) -> "PhraseTable":
        arrays = {name: frozen(array) for name, array in stored.arrays.items()}
        return cls(
            Vocabulary.from_array(arrays["source_vocabulary"]),
            Vocabulary.from_array(arrays["target_vocabulary"]),
            tuple(stored.settings["scores"]),
            Trie(*(arrays[f"trie_{name}"] for name in Trie._fields)),
            Rows(
                Ragged(arrays["target_offsets"], arrays["target_words"]),
                arrays["scores"],
                arrays["alignment_of"],
                Ragged(arrays["alignment_offsets"], arrays["alignment_links"]),
                arrays["reordering_of"],
                arrays["reorderings"],
            ),
        )
