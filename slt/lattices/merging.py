"""Makes one arc of several, keeping their scores, times and written words."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Any

from slt.core.lattice import Lattice

Step = tuple[Sequence[int], str]
"""Consecutive old arcs, and the word of the one arc that they become."""

_MERGES: dict[str, Callable[[Any], Any]] = {
    "starts": min,
    "ends": max,
    "confidences": min,
    "speakers": itemgetter(0),
}


def merge_steps(
    lattice: Lattice, steps: Sequence[Step], tails: Sequence[int], heads: Sequence[int]
) -> Lattice:
    """The lattice with an arc for each step, between the given nodes."""
    firsts = [arcs[0] for arcs, _ in steps]
    longer = [(place, arcs) for place, (arcs, _) in enumerate(steps) if len(arcs) > 1]

    def merged(column: Sequence[Any], merge: Callable[[Any], Any]) -> list[Any]:
        values = [column[arc] for arc in firsts]
        for place, arcs in longer:
            if given := [column[arc] for arc in arcs if column[arc] not in (None, "")]:
                values[place] = merge(given)
        return values

    details: dict[str, Any] = {
        name: merged(column, merge)
        for name, merge in _MERGES.items()
        if (column := getattr(lattice, name)) is not None
    }
    return replace(
        lattice,
        words=[word for _, word in steps],
        tails=tails,
        heads=heads,
        scores={name: merged(column, sum) for name, column in lattice.scores.items()},
        written=merged(lattice.written or lattice.words, " ".join),
        **details,
    )
