"""Edges: each pairs a group of hypotheses with a span that they may translate next.

Distortion, orientation and future cost are the same for a whole edge, so they are found once.
Coverage is a list of gaps between nodes, and is hashed by the nodes that bound them.
"""

from typing import Any

import numpy as np

from slt.core.intrinsics import mix
from slt.core.jit import inline
from slt.decoder.features import reordering, sequence
from slt.decoder.features.distortion import jump
from slt.decoder.features.reordering import DISCONTINUOUS, MONOTONE, SWAP, orientations, rightward
from slt.decoder.inputs import Search
from slt.decoder.records import NONE
from slt.decoder.workspace import ArenaFull, Workspace


@inline
def add_edges(search: Search, space: Workspace, number: int, best: float) -> float:
    """Queue a group's edges at their stacks. `best` is the best estimate out of its own stack."""
    group, limit = space.groups[number], search.pruning.distortion_limit
    first_open = space.gaps[group["first_gap"]]["start"]
    reach = space.nodes[first_open]["reach"]
    whole = 0.0
    for gap in space.gaps[group["first_gap"] : group["end_gap"]]:
        whole += space.between[gap["start"], gap["end"]]["future"]

    for index in range(group["first_gap"], group["end_gap"]):
        gap = space.gaps[index]
        elsewhere = whole - space.between[gap["start"], gap["end"]]["future"]
        for start in range(gap["start"], min(gap["end"], max(reach, first_open + 1))):
            before = elsewhere + space.between[gap["start"], start]["future"]
            distance = jump(space, group["last_end"], start)
            if before == -np.inf or distance > limit:
                continue
            for candidate in range(
                space.nodes[start]["first_span"], space.nodes[start + 1]["first_span"]
            ):
                end = space.spans[candidate]["end"]
                if end > gap["end"]:
                    break
                if start != first_open and (end > reach or jump(space, first_open, end) > limit):
                    continue
                in_order = start == first_open and gap["end"] == space.state[0]["final"]
                if space.spans[candidate]["has_mark"] and not in_order:
                    continue
                future = before + space.between[end, gap["end"]]["future"]
                if future > -np.inf:
                    best = _add_edge(
                        search, space, number, index, candidate, distance, future, best
                    )
    return best


@inline
def _add_edge(
    search: Search,
    space: Workspace,
    group_number: int,
    gap_number: int,
    span_number: int,
    distance: int,
    future: float,
    best: float,
) -> float:
    group, span = space.groups[group_number], space.spans[span_number]
    start, end = span["start"], span["end"]
    lies, last_lies = orientations(search.reordering, space.gaps, group, gap_number, span)
    move, from_inside = sequence.moves_to(search.sequences, space, group, gap_number, start)
    jumping = sequence.weigh_edge(search.sequences, space, group, gap_number, span, move)
    jumping -= search.distortion.weight * distance
    ahead, next_lies = _look_ahead(search, space, group, gap_number, start, end)
    future += ahead
    estimate = group["best"][last_lies] + span["best"][lies] + jumping + future

    depth = space.nodes[end]["depth"] - space.nodes[start]["depth"]
    stack = space.stacks[group["stack"] + depth]
    if estimate < max(best, stack["estimate"]) - space.state[0]["edge_beam"]:
        return best
    number = space.state[0]["edges"]
    if number == len(space.edges):
        raise ArenaFull("edges")
    space.state[0]["edges"] += 1
    edge = space.edges[number]
    edge["group"], edge["gap"], edge["span"] = group_number, gap_number, span_number
    edge["orientation"], edge["next_orientation"] = lies, next_lies
    edge["last_orientation"], edge["move"], edge["move_from_inside"] = last_lies, move, from_inside
    edge["score"], edge["future"], edge["estimate"] = span["score"] + jumping, future, estimate
    edge["key"] = mix(mix(_cover(group, span), end), _swappable_start(search, space, edge))
    edge["sibling"], stack["edges"] = stack["edges"], number
    if estimate > stack["estimate"]:
        stack["estimate"], stack["best_edge"] = estimate, number
    return max(best, estimate)


@inline
def _look_ahead(
    search: Search, space: Workspace, group: Any, gap_number: int, start: int, end: int
) -> tuple[float, int]:
    """The cost of visiting the gaps that a span leaves, from left to right, and how it begins.

    Without it a hypothesis that skips a hard word looks as good as one that has paid for it.
    """
    cost, position, next_lies = 0.0, end, NONE
    for index in range(group["first_gap"], group["end_gap"]):
        low, high = space.gaps[index]["start"], space.gaps[index]["end"]
        if index == gap_number:
            if low < start:
                cost += _visit(search, space, position, low, next_lies, SWAP)
                if next_lies == NONE:
                    next_lies = SWAP if start - low == 1 else DISCONTINUOUS
                position = start
            low = end
        if low < high:
            cost += _visit(search, space, position, low, next_lies, DISCONTINUOUS)
            if next_lies == NONE:
                next_lies = MONOTONE if low == end else DISCONTINUOUS
            position = high
    if search.reordering.hierarchical and next_lies > MONOTONE:
        if space.gaps[group["first_gap"]]["start"] == start:
            next_lies = rightward(search.reordering)
        elif space.gaps[gap_number]["start"] < start:
            next_lies = SWAP
    return cost, max(next_lies, MONOTONE)


@inline
def _visit(
    search: Search, space: Workspace, position: int, start: int, next_lies: int, lies: int
) -> float:
    if position == start:
        return 0.0
    # A jump to the right passes only what is covered by then, which is one block.
    by_block = search.reordering.hierarchical and position < start
    cost = space.nodes[start]["entry"][MONOTONE if by_block else DISCONTINUOUS]
    if next_lies != NONE:
        cost += space.nodes[position]["exit"]
    elif lies == SWAP:
        cost = max(cost, space.nodes[start]["entry"][SWAP])
    guess = sequence.guess_jump(search.sequences, start < position)
    return cost + guess - search.distortion.weight * jump(space, position, start)


@inline
def _cover(group: Any, span: Any) -> Any:
    return group["coverage"] ^ mix(mix(0, span["start"]), 0) ^ mix(mix(0, span["end"]), 0)


@inline
def _swappable_start(search: Search, space: Workspace, edge: Any) -> int:
    """The span's start if a later phrase can end there. Otherwise it cannot matter."""
    start = space.spans[edge["span"]]["start"]
    can_swap = reordering.is_on(search.reordering) and start > space.gaps[edge["gap"]]["start"]
    return start if can_swap else NONE


@inline
def open_group(search: Search, space: Workspace, edge: Any, stack: int) -> int:
    """A group, as yet without members, for the hypotheses that `edge` leads to."""
    state, parent, span = space.state[0], space.groups[edge["group"]], space.spans[edge["span"]]
    if state["groups"] == len(space.groups):
        raise ArenaFull("groups")
    if state["gaps"] + parent["end_gap"] - parent["first_gap"] >= len(space.gaps):
        raise ArenaFull("gaps")
    group = space.groups[state["groups"]]
    state["groups"] += 1
    group["key"], group["coverage"], group["stack"] = edge["key"], _cover(parent, span), stack
    group["last_start"], group["last_end"] = _swappable_start(search, space, edge), span["end"]
    group["first_member"] = NONE
    group["best"][:] = -np.inf
    group["first_gap"] = state["gaps"]
    for index in range(parent["first_gap"], parent["end_gap"]):
        gap = space.gaps[index]
        if index == edge["gap"]:
            add_gap(space, gap["start"], span["start"])
            add_gap(space, span["end"], gap["end"])
        else:
            add_gap(space, gap["start"], gap["end"])
    group["end_gap"] = state["gaps"]
    return state["groups"] - 1


@inline
def add_gap(space: Workspace, start: int, end: int) -> None:
    gap = space.gaps[space.state[0]["gaps"]]
    gap["start"], gap["end"] = start, end
    space.state[0]["gaps"] += start < end
