"""How widely the search looks."""

from dataclasses import dataclass
from math import ceil, log2

DEFAULT_SIZE = 36
MAX_SIZE = 10_000
MAX_K = 10_000


@dataclass(frozen=True)
class Beam:
    """Margins are in units of the system's `weight_scale`, so any scale of weights will do."""

    stack_size: int
    margin: float
    """How far below the best of its stack a hypothesis may be."""
    slack: float
    """How far below the threshold an estimate may be, and still be scored in full."""
    edge_margin: float
    """How far below the best edge an edge may be."""

    @classmethod
    def of_size(cls, size: int = DEFAULT_SIZE, k: int = 1, n_models: int = 1) -> "Beam":
        """The margins that pay best for a stack size, when `k` candidates are wanted.

        More n-gram models recombine less, so the stack fills with closer rivals, and a wide margin
        only scores what is then dropped. Beyond two, the stack shrinks too, by up to half: on
        development sets that halves the time, and costs under 0.05 BLEU.
        """
        size = ceil(size * min(1.0, max(0.5, 2 / n_models)))
        size, share = max(size, k // 2), max(0.6, n_models**-0.3)
        margin = share * (0.2 + 0.18 * log2(size)) + 0.03 * log2(k)
        slack = share * max(0.0, 0.08 * (log2(size) - 3.5)) + 0.02 * log2(k)
        return cls(size, margin, slack, margin + slack)
