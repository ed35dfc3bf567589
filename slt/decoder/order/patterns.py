"""Weighted rules. The weights of all the rules that match a place add up to its log odds.

A pattern such as `tag@first-1 word@last size` names what a rule looks at: columns of a table, at
rows that are counted from a place's anchors, or an anchor's own value. Each combination of values
is a rule. Its weight is found by hashing, and learnt by logistic regression.
"""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from slt.core.arrays import Array, Ragged, frozen, offsets_of
from slt.core.intrinsics import home_slot, mix
from slt.core.jit import inline, kernel

_TERM = re.compile(r"(?:(\w+)@)?(\w+)([-+]\d+)?")
_ITSELF = -1
_LEARNING_RATE = 0.06
_DAMPING = 0.5  # Keeps a rule that was seen once from getting a large weight.


def compile_patterns(
    patterns: Sequence[str], columns: Sequence[str], anchors: Sequence[str]
) -> Ragged:
    """A row for each pattern, of [column, anchor, offset] for each term."""
    terms = [_TERM.findall(pattern) for pattern in patterns]
    values = [
        (columns.index(column) if column else _ITSELF, anchors.index(anchor), int(offset or 0))
        for own in terms
        for column, anchor, offset in own
    ]
    return Ragged(offsets_of(map(len, terms)), np.array(values, np.int64))


def log_odds(weights: Array, patterns: Ragged, table: Array, places: Array) -> Array:
    """float64 [places]. `table` is int32 [row, column], and `places` int64 [place, anchor]."""
    sums = np.empty(len(places))
    _add_up(frozen(weights), patterns, table, places, sums)
    return sums


class Learner:
    """Adagrad, on the places in the order in which they are shown."""

    def __init__(self, patterns: Ragged, n_weights: int) -> None:
        self._patterns, self._state = patterns, np.zeros((n_weights, 2), np.float32)

    def learn(self, table: Array, places: Array, outcomes: Array) -> Array:
        """`outcomes` are bool [places]. Returns each one's log odds just before it was learnt."""
        slots, sums = np.empty(self._patterns.n_rows, np.int64), np.empty(len(places))
        _descend(self._state, self._patterns, table, places, outcomes, sums, slots)
        return sums

    @property
    def weights(self) -> Array:
        return self._state[:, 0].copy()


@inline
def _slot(patterns: Ragged, number: int, table: Array, place: Array, size: int) -> Any:
    key, terms = mix(0, number), patterns.values
    for term in range(patterns.offsets[number], patterns.offsets[number + 1]):
        column, row = terms[term, 0], place[terms[term, 1]] + terms[term, 2]
        key = mix(key, row if column == _ITSELF else table[row, column])
    return home_slot(key, size)


@kernel
def _add_up(weights: Array, patterns: Ragged, table: Array, places: Array, sums: Array) -> None:
    for at in range(len(places)):
        total = 0.0
        for number in range(len(patterns.offsets) - 1):
            total += weights[_slot(patterns, number, table, places[at], len(weights))]
        sums[at] = total


@kernel
def _descend(
    state: Array,
    patterns: Ragged,
    table: Array,
    places: Array,
    outcomes: Array,
    sums: Array,
    slots: Array,
) -> None:
    """`state` holds each rule's weight, and the sum of its squared gradients."""
    for at in range(len(places)):
        total = 0.0
        for number in range(len(slots)):
            slots[number] = _slot(patterns, number, table, places[at], len(state))
            total += state[slots[number], 0]
        sums[at], error = total, outcomes[at] - 1 / (1 + math.exp(-total))
        for slot in slots:
            state[slot, 1] += error * error
            state[slot, 0] += _LEARNING_RATE * error / math.sqrt(_DAMPING + state[slot, 1])
