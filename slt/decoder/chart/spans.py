"""Which parts of a lattice one rule may cover, and how well it must do there."""

import numpy as np

from slt.core.jit import inline
from slt.decoder.chart.inputs import Search
from slt.decoder.chart.records import JOIN_RULE
from slt.decoder.chart.workspace import NODES, Workspace, require
from slt.decoder.features.recogniser import heard
from slt.decoder.records import EMPTY_ARC, NONE

_ARCS_PER_WORD = 6
"""A rule spans about this many arcs for each word of the span limit, at most. That bounds the time
that a dense lattice takes."""


@inline
def load_lattice(search: Search, space: Workspace, first_arc: int, end_arc: int) -> None:
    """Index the arcs by node."""
    final = search.arcs[end_arc - 1]["head"] if end_arc > first_arc else 0
    require(space, NODES, final + 2)
    space.state[0]["final"] = final
    for node in space.nodes[: final + 2]:
        node["first_arc"], node["dotted"], node["labels"], node["wall"] = end_arc, NONE, NONE, False
    for index in range(end_arc - 1, first_arc - 1, -1):
        arc = search.arcs[index]
        space.nodes[arc["tail"]]["first_arc"] = index
        space.nodes[arc["head"]]["wall"] = arc["wall"]


@inline
def mark_reach(search: Search, space: Workspace, start: int) -> int:
    """Stamp the nodes at which a rule from `start` may end, and return the last.

    A span is as wide as its shortest path. An empty arc is as long as a word, unless the recogniser
    prefers it to its siblings. No rule crosses a wall.
    """
    stamp, limit = space.state[0]["stamp"], search.pruning.span_limit
    space.nodes[start]["reached"], space.nodes[start]["width"] = stamp, 0
    number, reach, room = start, start, _ARCS_PER_WORD * limit
    while number < space.state[0]["final"] and number <= reach:
        node, end_arc = space.nodes[number], space.nodes[number + 1]["first_arc"]
        if number > start and (node["wall"] or room <= 0):
            return number
        if node["reached"] == stamp:
            best = -np.inf
            for index in range(node["first_arc"], end_arc):
                best = max(best, heard(search.recogniser, index))
            for index in range(node["first_arc"], end_arc):
                arc = search.arcs[index]
                is_free = arc["word"] == EMPTY_ARC and heard(search.recogniser, index) == best
                head, width = space.nodes[arc["head"]], node["width"] + (not is_free)
                if width <= limit and (head["reached"] != stamp or width < head["width"]):
                    head["reached"], head["width"], head["floor"] = stamp, width, -np.inf
                    reach = max(reach, arc["head"])
            room -= end_arc - node["first_arc"]
        number += 1
    return reach


@inline
def is_worthwhile(space: Workspace, end: int, inside: float) -> bool:
    """Whether a match from the start in hand may end at a node with this score."""
    node = space.nodes[end]
    return bool(node["reached"] == space.state[0]["stamp"] and not inside < node["floor"])


@inline
def raise_floors(search: Search, space: Workspace, node: int) -> None:
    """Glue on what begins at a node, whose own floor is final."""
    floor = space.nodes[node]["floor"]
    for index in range(space.nodes[node]["first_arc"], space.nodes[node + 1]["first_arc"]):
        if search.arcs[index]["word"] == EMPTY_ARC:
            head = space.nodes[search.arcs[index]["head"]]
            head["floor"] = max(head["floor"], floor + search.arcs[index]["score"])
    floor += space.rules[JOIN_RULE]["score"]
    shortest = space.nodes[node]["labels"]
    while shortest != NONE:
        number = shortest
        while number != NONE:
            glued = space.constituents[number]
            end = space.nodes[glued["end"]]
            end["floor"], number = max(end["floor"], floor + glued["inside"]), glued["longer"]
        shortest = space.constituents[shortest]["next_label"]
