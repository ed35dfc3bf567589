"""What an optimiser is given."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from slt.core.arrays import Array
from slt.core.executor import Executor
from slt.evaluation.formulas import Formula
from slt.tuning.pool import Pool, best_rows, totals_of


@dataclass(frozen=True)
class Problem:
    pool: Pool
    formula: Formula
    weights: Array  # float64 [features]
    """Where to start. They are scaled so that the features' typical effects add up to 1."""
    units: Array  # float64 [features]
    """The change in each weight that has a typical effect of 1; 0 if the weight must stay."""
    random: np.random.Generator
    executor: Executor
    prior: Array | None = None  # float64 [features]
    """The weights to prefer where the lists say little, on any scale. By default, `weights`."""

    def gain(self, weights: Array) -> float:
        """How good the candidates are that these weights choose."""
        return self.formula.gain(totals_of(self.pool, best_rows(self.pool, weights)))


Optimiser = Callable[[Problem], Array]
"""Returns better weights."""
