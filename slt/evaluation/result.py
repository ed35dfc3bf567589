"""A figure, with what it takes to repeat it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from slt.core.arrays import Array


@dataclass(frozen=True)
class Score:
    name: str
    value: float
    signature: str
    details: Mapping[str, float] = field(default_factory=dict)
    lower_is_better: bool = False
    statistics: Array | None = field(default=None, repr=False, compare=False)
    """float64 [segments, statistics]; None for a metric that is no sum over segments."""
    formula: Callable[[Array], float] | None = field(default=None, repr=False, compare=False)
    """The value of summed rows of `statistics`."""

    def of_rows(self, rows: Any) -> float:
        """The value for just these segments."""
        if self.statistics is None or self.formula is None:
            raise ValueError(f"{self.name} has no statistics for each segment")
        return self.formula(self.statistics[rows].sum(0))

    def record(self) -> dict[str, Any]:
        """What JSON shows."""
        details = {name: round(value, 4) for name, value in self.details.items()}
        return {
            "name": self.name,
            "value": round(self.value, 4),
            "signature": self.signature,
            "details": details,
        }


def percent(part: float, whole: float) -> float:
    return float(100 * part / (whole or 1))
