"""What the source path scores: the recogniser's opinion of it, and its number of words."""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array
from slt.core.jit import inline
from slt.core.lattice import ASR, Lattice

SOURCE_WORDS = "source_words"
NAMES = (ASR, SOURCE_WORDS)


class ArcScores(NamedTuple):
    values: Array  # float64 [arcs of the batch, NAMES and then any further scores]
    column: int


def arc_values(lattices: Sequence[Lattice], is_word: Array, further: Sequence[str] = ()) -> Array:
    """`ArcScores.values` for a batch. `further` names other `Lattice.scores`."""
    asr, *others = (_column(lattices, name) for name in (ASR, *further))
    return np.column_stack([asr, is_word, *others])


def _column(lattices: Sequence[Lattice], name: str) -> Array:
    scores = (lattice.scores.get(name) or repeat(0.0, len(lattice.words)) for lattice in lattices)
    return np.fromiter(chain.from_iterable(scores), np.float64)


@inline
def heard(feature: ArcScores, arc: int) -> float:
    """The recogniser's unweighted score."""
    return feature.values[arc, 0]


@inline
def add_values(feature: ArcScores, arc: int, values: Array) -> None:
    for score in range(feature.values.shape[1]):
        values[feature.column + score] += feature.values[arc, score]
