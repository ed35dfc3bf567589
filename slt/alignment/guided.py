"""Aligns a few sentence pairs by what a model already knows of their words.

Each direction is a hidden Markov model with fixed jumps. Words that nothing explains attract each
other, so a new term finds its translation by its place.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slt.alignment.links import SHIFT
from slt.alignment.symmetrise import symmetrise
from slt.core.arrays import Array, Ragged

_NULL, _UNEXPLAINED = 1e-5, 1e-3  # on the scale of affinities
_EXPLAINED = 0.01  # A word with such an affinity is half as free to take another partner.
_COMMON_FREEDOM = 0.02
_FAR_JUMPS = 0.2


class Clues(NamedTuple):
    affinities: Array  # [source, target], like translation probabilities; 0 if nothing is known
    common_source: Array  # bool: function words, which often translate nothing
    common_target: Array


def align_guided(pairs: Sequence[Clues]) -> Ragged:
    """The links of each pair, neither of whose sides is empty."""
    forward, reverse = [], []
    for affinities, common_source, common_target in pairs:
        free_source, free_target = (
            np.where(common, _COMMON_FREEDOM, 1) / (1 + affinities.max(axis=axis) / _EXPLAINED)
            for common, axis in ((common_source, 1), (common_target, 0))
        )
        emissions = affinities + _UNEXPLAINED * np.outer(free_source, free_target)
        forward.append(sorted(s << SHIFT | t for s, t in _likeliest(emissions)))
        reverse.append(sorted(s << SHIFT | t for t, s in _likeliest(emissions.T)))
    return symmetrise(Ragged.from_rows(forward, np.uint32), Ragged.from_rows(reverse, np.uint32))


def _likeliest(emissions: Array) -> list[tuple[int, int]]:
    """For each column that is likelier to have a link than not, its likeliest row."""
    posteriors = link_posteriors(emissions)
    rows, linked = posteriors.argmax(axis=0).tolist(), posteriors.sum(axis=0) > 0.5
    return [(rows[column], column) for column in np.flatnonzero(linked).tolist()]


def jump_probabilities(length: int) -> Array:
    """[from, to]. Position 0 is before the first word."""
    distances = np.arange(length + 1) - np.arange(length + 1)[:, None]
    weights = np.exp(-np.abs(distances - 1.0)) + _FAR_JUMPS * 2 / length
    weights[:, 0] = 0
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def link_posteriors(emissions: Array) -> Array:
    """How likely each column is to be linked to each row. One without a link keeps the position."""
    n_rows, n_columns = emissions.shape
    jumps, padded = jump_probabilities(n_rows), np.pad(emissions.T, ((0, 0), (1, 0)))
    linked, state = np.empty_like(padded), np.eye(1, n_rows + 1)[0]
    scales = np.empty(n_columns)
    for column in range(n_columns):
        linked[column] = state @ jumps * padded[column]
        state = linked[column] + _NULL * state
        scales[column] = state.sum()
        state /= scales[column]
    onward = np.ones(n_rows + 1)
    for column in reversed(range(n_columns)):
        onward /= scales[column]
        linked[column] *= onward
        onward = jumps @ (padded[column] * onward) + _NULL * onward
    return linked[:, 1:].T
