"""What one training run is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass

from slt.core.errors import SltError
from slt.training.annotations import FACTORS
from slt.training.encoding import Restating
from slt.training.recipe import Recipe
from slt.training.sources import Corpus, Text

_USES = {
    "--source-trees": 'set preordering = "trees" or "rules"',
    "--target-trees": "choose --recipe string-to-tree",
    "--source-factors": 'set preordering = "tags", or name a factor in sequence_models',
    "--target-factors": "name a factor in lm_factors or sequence_models",
}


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
    source_trees: Sequence[Text] = ()
    target_trees: Sequence[Text] = ()
    source_factors: Sequence[Text] = ()
    target_factors: Sequence[Text] = ()
    encoding: str = "utf-8"

    @property
    def restating(self) -> tuple[Restating, Restating]:
        """Of the source and the target. A user's own alignments count the words as they stand."""
        return ("", "") if self.alignments else ("numbers", "symbols")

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
        if self.alignments and self.recipe.split_compounds:
            raise SltError("split_compounds would break the given alignments; leave out either")
        recipe = self.recipe
        factored = set(FACTORS) & set(recipe.sequence_models)
        uses = {
            "--source-trees": (self.source_trees, recipe.needs_source_trees),
            "--target-trees": (self.target_trees, recipe.grammar == "string-to-tree"),
            "--source-factors": (self.source_factors, factored or recipe.preordering == "tags"),
            "--target-factors": (self.target_factors, factored or recipe.lm_factors),
        }
        for option, (files, is_used) in uses.items():
            if files and not is_used:
                raise SltError(f"the recipe has no use for {option}; {_USES[option]}")
            if is_used and not files and option.endswith("trees"):
                raise SltError(f"the recipe needs parse trees; give them with {option} FILE")
