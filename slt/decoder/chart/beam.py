"""How widely the chart search looks."""

from dataclasses import dataclass
from math import log2

from slt.decoder.beam import DEFAULT_SIZE


@dataclass(frozen=True)
class ChartBeam:
    """Margins are in units of the system's `weight_scale`, so any scale of weights will do."""

    pop_limit: int
    """How many ways to make one constituent are scored in full."""
    forest_margin: float
    """How far below the best parse, by estimate, the best one through an edge may be."""
    margin: float
    """How far below the best of its constituent a hypothesis may be."""
    slack: float
    """How far below that an estimate may be, and still be scored in full."""
    label_limit: int
    """How many of the constituents between two nodes may be built upon."""
    narrowing: float = 0.0
    trust: float = 0.0
    glue_pops: float = 1.0
    glue_beam: float = 1.0

    @classmethod
    def of_size(cls, size: int = DEFAULT_SIZE, k: int = 1) -> "ChartBeam":
        """The limits that pay best together, when `k` candidates are wanted."""
        size = max(size, k // 2)
        margin = 0.2 + 0.15 * log2(size)
        return cls(2 * size, margin, margin, 0.0, size)
