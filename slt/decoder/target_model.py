"""A language model as a search uses it: with its scores for the target phrases of one table."""

from collections.abc import Sequence
from dataclasses import dataclass

from slt.core.arrays import Array, frozen
from slt.core.stored import Stored
from slt.decoder.features.language_model import score_phrases
from slt.lm.model import NgramModel
from slt.phrases.table import PhraseTable


@dataclass(frozen=True)
class TargetModel:
    name: str
    ngrams: NgramModel
    steps: Array  # STEP [target words of the table]

    @classmethod
    def build(cls, name: str, ngrams: NgramModel, table: PhraseTable) -> "TargetModel":
        ids, targets = ngrams.encode(table.target_vocabulary.words), table.rows.targets
        steps = score_phrases(ngrams.table, targets._replace(values=ids[targets.values]))
        return cls(name, ngrams, steps)

    def for_table(self, table: PhraseTable) -> "TargetModel":
        """The same model for a table with other rows."""
        return self.build(self.name, self.ngrams, table)

    def encode(self, words: Sequence[str]) -> Array:
        """The ids in `ngrams` that stand for target words, whether the table has them or not."""
        return self.ngrams.encode(words)

    def store(self) -> Stored:
        return Stored(arrays={"steps": self.steps}, parts={"ngrams": self.ngrams.store()})

    @classmethod
    def restore(cls, name: str, stored: Stored) -> "TargetModel":
        return cls(name, NgramModel.restore(stored.parts["ngrams"]), frozen(stored.arrays["steps"]))
