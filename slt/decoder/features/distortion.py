"""Distortion: the words jumped over between one phrase and the next, along the shortest path."""

from typing import Any, NamedTuple

from slt.core.jit import inline

NAME = "distortion"
NO_LIMIT = 1 << 20


class Distortion(NamedTuple):
    weight: float
    column: int


@inline
def jump(space: Any, origin: int, destination: int) -> int:
    """The distance between two nodes of one path, in either direction."""
    return space.between[min(origin, destination), max(origin, destination)]["distance"]
