"""Lexicalised reordering: how a phrase lies to the one before it (backward) and after (forward)."""

from typing import Any, NamedTuple

from slt.core.arrays import Array
from slt.core.jit import inline
from slt.decoder.records import FROM_TABLE, ORIENTATIONS

MONOTONE, SWAP, DISCONTINUOUS = range(ORIENTATIONS)
NAMES = tuple(
    f"{direction}_{orientation}"
    for direction in ("backward", "forward")
    for orientation in ("monotone", "swap", "discontinuous")
)


class Reordering(NamedTuple):
    pattern_of: Array  # int32 [rows]; empty turns the feature off
    patterns: Array  # float32 [patterns, NAMES]
    weights: Array  # float64 [NAMES]
    column: int


@inline
def is_on(feature: Reordering) -> bool:
    return len(feature.pattern_of) > 0


@inline
def orientation(last_start: int, last_end: int, start: int, end: int) -> int:
    """How a span lies to the last one. The first follows a span that ends at node 0."""
    if start == last_end:
        return MONOTONE
    return SWAP if end == last_start else DISCONTINUOUS


@inline
def _value(feature: Reordering, option: Any, score: int) -> float:
    if option["kind"] != FROM_TABLE or not is_on(feature):
        return 0.0
    return feature.patterns[feature.pattern_of[option["row"]], score]


@inline
def weigh(feature: Reordering, option: Any) -> None:
    """Fill in an option's weighted scores."""
    for backward in range(ORIENTATIONS):
        forward = ORIENTATIONS + backward
        option["backward"][backward] = feature.weights[backward] * _value(feature, option, backward)
        option["forward"][backward] = feature.weights[forward] * _value(feature, option, forward)


@inline
def add_backward_value(feature: Reordering, option: Any, lies: int, values: Array) -> None:
    if is_on(feature):
        values[feature.column + lies] += _value(feature, option, lies)


@inline
def add_forward_value(feature: Reordering, option: Any, next_lies: int, values: Array) -> None:
    add_backward_value(feature, option, ORIENTATIONS + next_lies, values)
