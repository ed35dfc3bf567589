"""The chart search's entry point."""

import numpy as np

from slt.core.jit import inline, kernel
from slt.decoder.chart.cube import fill_chart
from slt.decoder.chart.forest import prune_forest
from slt.decoder.chart.inputs import Search
from slt.decoder.chart.kbest import next_derivation
from slt.decoder.chart.output import write_candidate
from slt.decoder.chart.parsing import parse
from slt.decoder.chart.workspace import DERIVATIONS, LIST_ENDS, PARTS, Workspace, require
from slt.decoder.records import NONE


@kernel
def decode_batch(search: Search, space: Workspace) -> None:
    """Decode the lattices that are not yet done. After `ArenaFull` it can be called again."""
    state, pruning = space.state[0], search.pruning
    require(space, LIST_ENDS, len(search.arc_offsets))
    for lattice in range(state["lattices"], len(search.arc_offsets) - 1):
        state["pop_limit"], state["span_beam"] = pruning.pop_limit, pruning.span_beam
        state["forest_beam"], state["beam"] = pruning.forest_beam, pruning.beam
        row, count = space.list_ends[lattice], 0
        for _ in range(2):
            parse(search, space, search.arc_offsets[lattice], search.arc_offsets[lattice + 1])
            count = _search(search, space, row)
            if count == pruning.k:
                break
            # A short segment has few translations close to its best.
            state["pop_limit"] = max(pruning.pop_limit, pruning.k)
            state["span_beam"] = state["forest_beam"] = state["beam"] = np.inf
        space.list_ends[lattice + 1] = row + count
        state["lattices"] = lattice + 1


@inline
def _search(search: Search, space: Workspace, row: int) -> int:
    """Write the lattice's candidates from `row` on, and return how many there are."""
    space.used[PARTS : DERIVATIONS + 1] = 0
    prune_forest(search, space)
    goal = fill_chart(search, space)
    space.state[0]["stamp"] += 1
    for rank in range(search.pruning.k):
        derivation = next_derivation(search, space, goal)
        if derivation == NONE:
            return rank
        write_candidate(search, space, derivation, row + rank)
    return search.pruning.k
