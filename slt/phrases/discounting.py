"""Good-Turing discounting, for phrase pairs and for rules."""

import numpy as np

from slt.core.arrays import Array

_UNDISCOUNTED = 10  # This count and higher ones stay as they are.


def count_counts(counts: Array) -> Array:
    """int64: how many of `counts` are 0, 1, 2..., as far as `good_turing` looks. These add up."""
    return np.bincount(counts[counts <= _UNDISCOUNTED], minlength=_UNDISCOUNTED + 1)


def no_counts() -> Array:
    """`count_counts` of nothing."""
    return np.zeros(_UNDISCOUNTED + 1, np.int64)


def good_turing(counts: Array, counts_of_counts: Array) -> Array:
    """Discounted counts. As in Moses, the factor lies in [0.01, 1] and never falls."""
    seen, count = counts_of_counts + 0.1, np.arange(1, _UNDISCOUNTED)
    factors = ((count + 1) / count * seen[count + 1] / seen[count]).clip(0.01, 1)
    factors = np.append(np.maximum.accumulate(factors), 1.0)
    return np.asarray(counts * factors[np.minimum(counts, _UNDISCOUNTED) - 1])
