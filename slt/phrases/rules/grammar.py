"""A synchronous grammar, stored as a phrase table in which some words are gaps."""

from collections.abc import Sequence
from dataclasses import dataclass

from slt.core.arrays import Array, frozen
from slt.core.stored import Stored
from slt.phrases.table import PhraseTable

UNLABELLED = "X"
"""The only label of a hierarchical grammar."""


def gap_word(label: str) -> str:
    """A non-terminal as a word of either vocabulary. No token has a tab, so none can pose as it."""
    return f"\t{label}"


@dataclass(frozen=True)
class Grammar:
    """A rule's gaps have the same label on both sides, and its alignment links each to its twin.

    No source side is a lone gap. Glue rules are not stored: the search has them. Both vocabularies
    have the gap word of every label.
    """

    table: PhraseTable
    labels: Sequence[str]
    heads: Array  # int16 [rows]: the label of each rule's left-hand side

    def store(self) -> Stored:
        """The table's own form with two additions, so `PhraseTable.restore` reads it too."""
        stored = self.table.store()
        settings = stored.settings | {"labels": list(self.labels)}
        return Stored(settings, stored.arrays | {"heads": self.heads}, stored.parts)

    @classmethod
    def restore(cls, stored: Stored) -> "Grammar":
        labels = tuple(stored.settings["labels"])
        return cls(PhraseTable.restore(stored), labels, frozen(stored.arrays["heads"]))
