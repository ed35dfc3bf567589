"""What one training run is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass

from slt.core.errors import SltError
from slt.training.recipe import Recipe
from slt.training.sources import Corpus, Text


@dataclass(frozen=True)
class Job:
    """Everything on which the untuned components depend."""

    source: str
    target: str
    corpora: Sequence[Corpus]
    recipe: Recipe
    mono: Sequence[Text] = ()
    source_mono: Sequence[Text] = ()
    alignments: Sequence[Text] = ()
    """One for each corpus, or none."""
    n_held_out: int = 0
    seed: int = 0

    @property
    def marks_source(self) -> bool:
        return self.recipe.punctuation in ("before", "monolingual")

    @property
    def marks_target(self) -> bool:
        return self.recipe.punctuation != "after"

    def __post_init__(self) -> None:
        if not self.corpora:
            raise SltError("there is nothing to train on; give --corpus PREFIX or --opus NAME")
        if self.alignments and len(self.alignments) != len(self.corpora):
            raise SltError(
                f"each corpus needs one alignment file, but there are {len(self.alignments)} "
                f"for {len(self.corpora)}"
            )
