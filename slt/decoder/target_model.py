"""A language model as a search uses it: with its scores for the target phrases of one table."""

from collections.abc import Sequence
from dataclasses import dataclass

from slt.core.arrays import Array, frozen
from slt.core.stored import Stored
from slt.decoder.features.language_model import score_phrases
from slt.lm.mapping import WordMapping
from slt.lm.model import NgramModel
from slt.phrases.table import PhraseTable


@dataclass(frozen=True)
class TargetModel:
    name: str
    ngrams: NgramModel
    steps: Array  # STEP [target words of the table]
    mapping: WordMapping | None = None
    """From words to the symbols of `ngrams`, unless those are the words themselves."""

    @classmethod
    def build(
        cls, name: str, ngrams: NgramModel, table: PhraseTable, mapping: WordMapping | None = None
    ) -> "TargetModel":
        targets, symbols = table.rows.targets, table.target_vocabulary
        if mapping:
            targets, symbols = mapping.map(targets, symbols)
        ids = ngrams.encode(symbols.words)
        steps = score_phrases(ngrams.table, targets._replace(values=ids[targets.values]))
        return cls(name, ngrams, steps, mapping)

    def for_table(self, table: PhraseTable) -> "TargetModel":
        """The same model for a table with other rows."""
        return self.build(self.name, self.ngrams, table, self.mapping)

    def encode(self, words: Sequence[str]) -> Array:
        """The ids in `ngrams` that stand for target words, whether the table has them or not."""
        return self.ngrams.encode(self.mapping.symbols(words) if self.mapping else words)

    def store(self) -> Stored:
        parts = {"ngrams": self.ngrams.store()}
        parts |= {"mapping": self.mapping.store()} if self.mapping else {}
        return Stored(arrays={"steps": self.steps}, parts=parts)

    @classmethod
    def restore(cls, name: str, stored: Stored) -> "TargetModel":
        ngrams, mapping = NgramModel.restore(stored.parts["ngrams"]), stored.parts.get("mapping")
        steps = frozen(stored.arrays["steps"])
        return cls(name, ngrams, steps, WordMapping.restore(mapping) if mapping else None)
