"""The choices in learning sparse features."""

from collections.abc import Sequence
from dataclasses import dataclass

from slt.core.errors import check_range
from slt.rescoring.sparse.features import check_groups


@dataclass(frozen=True)
class SparseSettings:
    groups: Sequence[str] = (
        "length",
        "unlinked",
        "words",
        "class_pairs",
        "bigrams",
        "shape",
        "identity",
        "rule_orientation",
    )
    frequent_words: int = 200
    """How many words of each language count in `unlinked`, `pairs` and `word_orientation`."""
    least_count: int = 2
    """A feature must tell candidates apart this often to get a weight."""
    corpora: int = 1
    """How many of the first corpora are in the domain."""
    pairs: int = 60_000
    """The most training pairs to learn from."""
    folds: int = 3
    """The parts into which those are cut. Each is translated by a system built without it."""
    development: bool = False
    """Learn from the development sets too. Tuning on the same sets then overrates the result."""
    k: int = 40
    shard_size: int = 4000
    seed: int = 1

    def __post_init__(self) -> None:
        check_groups(self.groups)
        for name, value in vars(self).items():
            if name not in ("groups", "development"):
                check_range(name, value, _LEAST.get(name, 1))


@dataclass(frozen=True)
class RankingSettings(SparseSettings):
    features: int = 100_000
    """How many are kept after each epoch."""
    epochs: int = 5
    rate: float = 0.1
    margin: float = 3.0


@dataclass(frozen=True)
class ExpectedBleuSettings(SparseSettings):
    iterations: int = 12
    regularisation: float = 3.0


_LEAST = {"k": 2} | dict.fromkeys(
    ("frequent_words", "pairs", "seed", "rate", "margin", "regularisation"), 0
)
