"""A phrase table: the translations of each source phrase, with their scores and alignments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, frozen, offsets_of
from slt.core.stored import Stored
from slt.core.vocabulary import Vocabulary
from slt.phrases.trie import ROOT, Trie, build_trie, phrases_at

MOSES_SCORES = ("phrase_inverse", "lexical_inverse", "phrase_direct", "lexical_direct")
"""The usual four scores, in Moses's order. The inverse ones are of the source given the target."""

MSD, MSLR = ("monotone", "swap", "discontinuous"), ("monotone", "swap", "left", "right")
"""The orientations of the phrase-based and of the hierarchical reordering model."""

LOWEST_SCORE = -100.0
MAX_PHRASE_WORDS = 255


def reordering_names(hierarchical: bool, models: Sequence[str] = ("",)) -> list[str]:
    return [
        f"{model}{direction}_{orientation}"
        for model in models
        for direction in ("backward", "forward")
        for orientation in (MSLR if hierarchical else MSD)
    ]


class Rows(NamedTuple):
    """The phrase pairs. Few alignments and reordering scores are distinct, so rows share them."""

    targets: Ragged  # int32 word ids [rows]
    scores: Array  # float32 [rows, scores], natural logs
    alignment_of: Array  # int32 [rows]
    alignments: Ragged  # uint16, each link `source position << 8 | target position`
    reordering_of: Array  # int32 [rows], or empty in a table without a reordering model
    reorderings: Array  # float32 [distinct, `PhraseTable.reordering_names`], natural logs

    def take(self, rows: Array) -> "Rows":
        """The given rows, in the given order."""
        return self._replace(
            targets=self.targets.take(rows),
            scores=self.scores[rows],
            alignment_of=self.alignment_of[rows],
            reordering_of=self.reordering_of[rows[: len(self.reordering_of)]],
        )


@dataclass(frozen=True)
class PhraseTable:
    """`rows` are in the order of their source phrases' nodes in `trie`."""

    source_vocabulary: Vocabulary
    target_vocabulary: Vocabulary
    score_names: Sequence[str]
    trie: Trie
    rows: Rows
    hierarchical: bool = False
    """Whether orientations are `MSLR`, judged by blocks of phrases, and not `MSD`."""
    reordering_models: Sequence[str] = ("",)
    """The prefix of the names of each model's columns in `rows.reorderings`."""

    def __len__(self) -> int:
        return len(self.rows.scores)

    @property
    def has_reordering(self) -> bool:
        return len(self.rows.reordering_of) > 0

    @property
    def orientations(self) -> Sequence[str]:
        return MSLR if self.hierarchical else MSD

    @property
    def reordering_names(self) -> list[str]:
        models = self.reordering_models if self.has_reordering else ()
        return reordering_names(self.hierarchical, models)

    def sources(self, rows: Array | None = None) -> Ragged:
        """The source phrase of the given rows, or of all."""
        rows = np.arange(len(self)) if rows is None else rows
        nodes, node_of = np.unique(self.trie.rows.searchsorted(rows, "right"), return_inverse=True)
        return phrases_at(self.trie, nodes - 1).take(node_of)

    def with_scores(self, scores: Mapping[str, Array]) -> "PhraseTable":
        """The table with more columns of `scores`, or new values in those of the same name."""
        columns = dict(zip(self.score_names, self.rows.scores.T, strict=True)) | dict(scores)
        matrix = np.empty((len(self), len(columns)), np.float32)
        for number, column in enumerate(columns.values()):
            matrix[:, number] = column
        rows = self.rows._replace(scores=frozen(matrix))
        return replace(self, score_names=tuple(columns), rows=rows)

    def with_reordering(self, model: str, pattern_of: Array, patterns: Array) -> "PhraseTable":
        """The table with a further reordering model, or with this in place of its namesake.

        Row `r` scores `patterns[pattern_of[r]]`: backward, then forward, by orientation.
        """
        rows = self.rows
        keys = rows.reordering_of.astype(np.int64) * len(patterns) + pattern_of
        distinct, reordering_of = np.unique(keys, return_inverse=True)
        old, new = np.divmod(distinct, len(patterns))
        held = np.hsplit(rows.reorderings[old], len(self.reordering_models))
        models = dict(zip(self.reordering_models, held, strict=True)) | {model: patterns[new]}
        rows = rows._replace(
            reordering_of=frozen(reordering_of.astype(np.int32)),
            reorderings=frozen(np.hstack(list(models.values()), dtype=np.float32)),
        )
        return replace(self, rows=rows, reordering_models=tuple(models))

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
        hierarchical: bool = False,
        reordering_models: Sequence[str] = ("",),
    ) -> "PhraseTable":
        """A table of `rows` in any order, whose source phrases are the rows of `sources`."""
        words, children, nodes = build_trie(sources, len(source_vocabulary))
        order = np.argsort(nodes, kind="stable")
        trie = Trie(words, children, offsets_of(np.bincount(nodes, minlength=len(words))))
        rows = rows.take(order)
        vocabularies = source_vocabulary, target_vocabulary
        table = cls(*vocabularies, score_names, trie, rows, hierarchical, reordering_models)
        return cls.restore(table.store())  # This freezes every array.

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
        settings = {
            "pairs": len(self),
            "scores": list(self.score_names),
            "hierarchical": self.hierarchical,
            "reordering_models": list(self.reordering_models),
        }
        return Stored(settings, arrays)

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
            bool(stored.settings["hierarchical"]),
            tuple(stored.settings["reordering_models"]),
        )
