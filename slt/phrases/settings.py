"""The choices in building a phrase table."""

from dataclasses import dataclass

from slt.core.errors import SltError

MAX_LENGTH = 12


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
    memory_mb: int = 2000
    """Working memory, beside the corpus, 8 bytes for each of its words, and its word pairs."""

    def __post_init__(self) -> None:
        if not 1 <= self.max_length <= MAX_LENGTH:
            raise SltError(f"max_length must be from 1 to {MAX_LENGTH}, not {self.max_length}")
        for name in ("max_translations", "max_singleton_length", "memory_mb"):
            if getattr(self, name) < 1:
                raise SltError(f"{name} must be 1 or more, not {getattr(self, name)}")
