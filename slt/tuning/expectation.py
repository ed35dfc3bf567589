"""K-best lists as distributions, for the methods that maximise an expected score."""

from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, offsets_of
from slt.evaluation.formulas import Formula

_PERPLEXITY = 30.0
_NUDGE = 1e-4


class Lists(NamedTuple):
    """List `i` has rows `offsets[i]` to `offsets[i + 1]`, and at least one."""

    offsets: Array

    def sums(self, values: Array) -> Array:
        return np.add.reduceat(values, self.offsets[:-1])

    def repeated(self, values: Array) -> Array:
        """Each list's value, for each of its rows."""
        return np.repeat(values, np.diff(self.offsets), axis=0)

    def only(self, kept: Array) -> "Lists":
        return Lists(offsets_of(self.sums(kept.astype(np.int64))))

    def softmax(self, scores: Array) -> Array:
        tops = np.maximum.reduceat(scores, self.offsets[:-1])
        masses = np.exp(np.maximum(scores - self.repeated(tops), -60.0))
        return np.asarray(masses / self.repeated(self.sums(masses)))

    def centred(self, values: Array, shares: Array) -> Array:
        """The values less their list's expected one."""
        return np.asarray(values - self.repeated(self.sums(shares * values)))

    def spread(self, values: Array, shares: Array) -> float:
        """The values' usual deviation within a list, or 1 if they have none."""
        variances = self.sums(shares * self.centred(values, shares) ** 2)
        deviation = float(np.sqrt(variances.mean()))
        return deviation if deviation > 1e-9 * abs(values).max() else 1.0

    def sharpness(self, scores: Array) -> float:
        """The factor for `scores` that leaves half of a list likely, or 30 of a long one."""
        wanted = np.log(np.minimum((np.diff(self.offsets) + 1) / 2, _PERPLEXITY)).sum()
        low, high = -12.0, 12.0
        for _ in range(10):
            middle = (low + high) / 2
            shares = self.softmax(np.exp(middle) * scores)
            is_flat = -(shares * np.log(shares)).sum() > wanted
            low, high = (middle, high) if is_flat else (low, middle)
        return float(np.exp((low + high) / 2))


def slopes_of(formula: Formula, totals: Array) -> Array:
    """What one more of each statistic adds to the gain of a corpus with these totals."""
    totals = np.maximum(totals, 0.5)  # Without any match of some order, there is no slope.
    nudges = np.diag(_NUDGE * totals)
    rises = formula.gains(totals + nudges) - formula.gains(totals - nudges)
    return np.asarray(rises / (2 * nudges.diagonal()))
