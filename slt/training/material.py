"""What the methods of a recipe learn from."""

from dataclasses import dataclass, replace

from slt.core.arrays import Array, Ragged
from slt.core.vocabulary import Vocabulary


@dataclass(frozen=True)
class Material:
    """A word-aligned corpus in a system's own tokens, with marks if the system has them."""

    source: Ragged  # int32
    target: Ragged
    links: Ragged  # sorted `source position << 16 | target position`
    source_vocabulary: Vocabulary
    target_vocabulary: Vocabulary
    corpus_of: Array  # int32 [pairs], ascending; corpus 0 is the one most like the speech

    @property
    def n_corpora(self) -> int:
        return int(self.corpus_of.max()) + 1

    def take(self, pairs: Array) -> "Material":
        rows = {name: getattr(self, name).take(pairs) for name in ("source", "target", "links")}
        return replace(self, corpus_of=self.corpus_of[pairs], **rows)
