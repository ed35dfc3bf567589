"""Columns of 0 and 1 that say how often a phrase pair was seen, and where."""

import numpy as np

from slt.core.arrays import Array

COUNT_CLASSES = ("count_1", "count_2", "count_3", "count_4_6", "count_7_10", "count_more")
_HIGHEST_COUNTS = (1, 2, 3, 6, 10)


def count_indicators(counts: Array) -> dict[str, Array]:
    classes = np.searchsorted(_HIGHEST_COUNTS, counts)
    return {name: classes == number for number, name in enumerate(COUNT_CLASSES)}


def corpus_indicators(counts: Array) -> dict[str, Array]:
    """`counts` is [pairs, corpora], for as many of the first corpora as are wanted."""
    return {f"corpus_{number}": column > 0 for number, column in enumerate(counts.T, 1)}
