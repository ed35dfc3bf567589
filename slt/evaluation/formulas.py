"""From summed sufficient statistics to a metric's value, in percent.

Every row of statistics begins with the hypothesis's length and the reference's. Then come
- for BLEU, the matches of each order, and then the hypothesis's n-grams of each order;
- for chrF, the hypothesis's n-grams, the reference's and the matches, for each order in turn;
- for word error rate, the edits.
"""

from math import exp, log1p, sqrt
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array
from slt.core.jit import inline, kernel

BLEU, CHRF, WER = range(3)
LENGTH, REFERENCE_LENGTH, COUNTS = range(3)
BLEU_ORDER, CHRF_ORDER = 4, 6
_CHRF_BETA = 2


class Formula(NamedTuple):
    kind: int
    length_doubt: float = 0.0
    """Above 0, BLEU's brevity penalty is the one expected if the references' total length is
    uncertain by about this share."""

    def gains(self, statistics: Array) -> Array:
        """`gain` for each row of [rows, statistics]."""
        values = np.empty(len(statistics))
        _gains(self, np.ascontiguousarray(statistics, np.float64), values)
        return values

    def gain(self, totals: Array) -> float:
        return float(self.gains(totals[None])[0])


@kernel
def _gains(formula: Formula, statistics: Array, values: Array) -> None:
    for row in range(len(values)):
        values[row] = gain(formula, statistics[row])


@inline
def gain(formula: Formula, totals: Array) -> float:
    """The metric, negated if it is an error rate, so that more is always better."""
    if formula.kind == BLEU:
        return _bleu(totals, formula.length_doubt)
    if formula.kind == CHRF:
        return chrf(totals)
    return -100.0 * totals[COUNTS] / (totals[REFERENCE_LENGTH] or 1.0)


@inline
def _bleu(totals: Array, length_doubt: float) -> float:
    if totals[COUNTS] <= 0 or totals[COUNTS + 2 * BLEU_ORDER - 1] <= 0:
        return 0.0
    matched, proposed, smoothed = 1.0, 1.0, 1.0
    for order in range(BLEU_ORDER):
        if totals[COUNTS + order] > 0:
            matched *= totals[COUNTS + order]
        else:
            smoothed /= 2
            matched *= smoothed
        proposed *= totals[COUNTS + BLEU_ORDER + order]
    shortfall = totals[REFERENCE_LENGTH] / totals[LENGTH] - 1
    penalty = max(shortfall, 0.0)
    if length_doubt > 0:
        penalty += length_doubt * log1p(exp(-abs(shortfall) / length_doubt))
    return 100 * sqrt(sqrt(matched / proposed)) * exp(-penalty)


@inline
def chrf(totals: Array) -> float:
    precision, recall, orders = 0.0, 0.0, 0
    for at in range(COUNTS, COUNTS + 3 * CHRF_ORDER, 3):
        if totals[at] > 0 and totals[at + 1] > 0:
            precision += totals[at + 2] / totals[at]
            recall += totals[at + 2] / totals[at + 1]
            orders += 1
    if precision == 0:
        return 0.0
    precision, recall, weight = precision / orders, recall / orders, _CHRF_BETA**2
    return 100 * ((1 + weight) * precision * recall / (weight * precision + recall))
