"""The multi-stack search over a batch of lattices."""

import numpy as np

from slt.core.jit import inline, kernel, subroutine
from slt.decoder.edges import add_edges, add_gap
from slt.decoder.features.ngram_list import opened
from slt.decoder.graph import estimate_future, load_lattice
from slt.decoder.inputs import Search
from slt.decoder.kbest import START, next_derivation, start_derivations
from slt.decoder.output import write_candidate
from slt.decoder.records import NONE
from slt.decoder.spans import find_spans
from slt.decoder.stacks import close_stack, fill_stack, join_group
from slt.decoder.workspace import ArenaFull, Workspace
from slt.lm.table import begin_state


@kernel
def decode_batch(search: Search, space: Workspace) -> None:
    """Decode the lattices that are not yet done. After `ArenaFull` it can be called again."""
    if len(search.arc_offsets) > len(space.list_ends):
        raise ArenaFull("list_ends")
    for lattice in range(space.state[0]["lattices"], len(search.arc_offsets) - 1):
        first_arc, end_arc = search.arc_offsets[lattice], search.arc_offsets[lattice + 1]
        row = space.list_ends[lattice]
        if first_arc == end_arc:
            write_candidate(search, space, START, row)
            count = 1
        else:
            load_lattice(search, space, first_arc, end_arc)
            find_spans(search, space)
            estimate_future(search, space)
            count = _translate(search, space, row)
        space.list_ends[lattice + 1] = row + count
        space.state[0]["lattices"] = lattice + 1


@inline
def _translate(search: Search, space: Workspace, row: int) -> int:
    """Write the lattice's candidates from `row` on, and return how many there are."""
    state, pruning = space.state[0], search.pruning
    state["stack_size"] = pruning.stack_size
    state["beam"], state["edge_beam"] = pruning.beam, pruning.edge_beam
    count = _search(search, space, row)
    if count < pruning.k:  # A short segment has few translations close to its best.
        state["stack_size"] = max(pruning.stack_size, pruning.k)
        state["beam"] = state["edge_beam"] = np.inf
        count = _search(search, space, row)
    if count == 0:
        # Distances in a lattice depend on the path, so all that the beam kept may end in a jump
        # over the limit. Without reordering there is always a way through.
        for node in range(state["final"]):
            space.nodes[node]["reach"] = node
        count = _search(search, space, row)
    return count


@subroutine
def _search(search: Search, space: Workspace, row: int) -> int:
    goal = _fill_stacks(search, space)
    if goal == NONE:
        return 0
    start_derivations(space, goal)
    for rank in range(search.pruning.k):
        derivation = next_derivation(search, space, goal)
        if derivation == NONE:
            return rank
        write_candidate(search, space, derivation, row + rank)
    return search.pruning.k


@inline
def _fill_stacks(search: Search, space: Workspace) -> int:
    """The goal hypothesis, or NONE if none was reached."""
    state = space.state[0]
    last = space.nodes[state["final"]]["depth"]
    for stack in space.stacks[: last + 1]:
        stack["estimate"], stack["best_edge"], stack["edges"] = -np.inf, NONE, NONE
    _open_first_stack(search, space)
    for number in range(1, last + 1):
        fill_stack(search, space, number, number == last)
        if number < last:
            close_stack(search, space, number)
    return state["first_hypothesis"] if state["hypotheses"] > state["first_hypothesis"] else NONE


@inline
def _open_first_stack(search: Search, space: Workspace) -> None:
    state, hypothesis, group = space.state[0], space.hypotheses[START], space.groups[0]
    state["hypotheses"] = state["groups"] = 1
    state["gaps"] = state["edges"] = state["transitions"] = 0
    hypothesis["score"], hypothesis["ends_inside"] = 0.0, False
    hypothesis["forward"][:] = 0.0
    for index in range(len(search.models)):
        space.lm_states[index] = begin_state(opened(search.models[index]).table)
    add_gap(space, 0, state["final"])
    group["coverage"] = group["stack"] = group["first_gap"] = group["last_end"] = 0
    group["end_gap"], group["last_start"], group["first_member"] = 1, NONE, NONE
    group["best"][:] = -np.inf
    join_group(space, group, START)
    add_edges(search, space, 0, -np.inf)
