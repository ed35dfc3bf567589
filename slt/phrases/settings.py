"""The choices in building a phrase table."""

from dataclasses import dataclass
from typing import Literal, get_args

from slt.core.errors import SltError, check_range

MAX_LENGTH = 12

Adaptation = Literal["none", "interpolate", "fill-up"]


@dataclass(frozen=True)
class ExtractionSettings:
    max_length: int = 5
    """The most words on either side of a phrase pair."""
    good_turing: bool = True
    lexical_prior: float = 0.0
    """Smooths a phrase probability towards its lexical weight, as if by so many more counts."""
    reordering: bool = True
    hierarchical: bool = False
    """The reordering model has four orientations, judged by blocks of phrases."""
    prune: bool = True
    """Apply the two limits below, and give a word that is only ever extracted inside longer
    phrases the words that it is linked to. Pruning does not change the scores of what it keeps."""
    max_translations: int = 30
    """How many translations of a source phrase are kept, by the product of their four scores."""
    max_singleton_length: int = 3
    """A longer source phrase is dropped if it occurs only once."""
    singletons: bool = True
    """Without these, a pair seen once stays only if it is of a word that has no other kind."""
    count_classes: bool = False
    corpus_indicators: bool = False
    adaptation: Adaptation = "none"
    """How the corpora give the four usual scores. With `none`, their counts are pooled."""
    separate_tables: int = 0
    """So many of the first corpora have columns for their own four scores, and an indicator."""
    in_domain: int = 1
    """So many of the first corpora count as one."""
    corpus_prior: float = 2.0
    """Smooths a corpus's probabilities towards the pooled ones, as if by so many more counts."""
    class_scores: bool = False
    class_reordering: bool = False
    memory_mb: int = 2000
    """Working memory, beside the corpus, 8 bytes for each of its words, and its word pairs."""

    def __post_init__(self) -> None:
        check_range("max_length", self.max_length, 1, MAX_LENGTH)
        for name in ("max_translations", "max_singleton_length", "in_domain", "memory_mb"):
            check_range(name, getattr(self, name), 1)
        if self.adaptation not in get_args(Adaptation):
            choices = ", ".join(get_args(Adaptation))
            raise SltError(f"adaptation must be one of {choices}, not {self.adaptation!r}")
        check_range("separate_tables", self.separate_tables, 0)
        if not self.corpus_prior > 0:
            raise SltError(f"corpus_prior must be above 0, not {self.corpus_prior}")
        if self.class_reordering and not self.reordering:
            raise SltError("class_reordering needs reordering")

    @property
    def scores_corpora(self) -> bool:
        return self.adaptation != "none" or self.separate_tables > 0

    @property
    def needs_classes(self) -> bool:
        return self.class_scores or self.class_reordering
