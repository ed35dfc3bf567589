"""How widely the chart search looks."""

from dataclasses import dataclass
from math import log2

from slt.decoder.beam import DEFAULT_SIZE


@dataclass(frozen=True)
class ChartBeam:
    """Margins are in units of the system's `weight_scale`, so any scale of weights will do."""

    pop_limit: int
    """How many ways to make a constituent of the best parse are scored in full."""
    span_margin: float
    """How far below the best chain of constituents between two nodes a match may be."""
    forest_margin: float
    """How far below the best parse, by estimate, the best one through an edge may be."""
    margin: float
    """How far below the best of its constituent a hypothesis may be."""
    label_limit: int
    """How many of the constituents between two nodes may be built upon."""

    @classmethod
    def of_size(cls, size: int = DEFAULT_SIZE, k: int = 1) -> "ChartBeam":
        """The limits that pay best together, when `k` candidates are wanted."""
        size = max(size, k // 4)
        margin = 0.3 + 0.125 * log2(size) + 0.03 * log2(k)
        return cls(4 * size, 0.9 * margin, margin, margin, size)
