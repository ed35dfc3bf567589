"""What the search knows of a lattice before it starts: distances and future cost estimates."""

import numpy as np

from slt.core.jit import inline, subroutine
from slt.decoder.features.recogniser import heard
from slt.decoder.features.reordering import MONOTONE, rightward
from slt.decoder.inputs import Search
from slt.decoder.records import EMPTY_ARC, NONE
from slt.decoder.workspace import ArenaFull, Workspace

_UNREACHABLE = 1 << 28


@subroutine
def load_lattice(search: Search, space: Workspace, first_arc: int, end_arc: int) -> None:
    """Index the arcs by node, and measure depths and distances."""
    final = search.arcs[end_arc - 1]["head"]
    if final + 2 > len(space.nodes):
        raise ArenaFull("nodes")
    space.state[0]["final"] = final
    for number in range(final + 2):
        node = space.nodes[number]
        node["first_arc"], node["depth"], node["prefixes"] = end_arc, 0, NONE
        node["reach"] = final
    for index in range(first_arc, end_arc):
        arc = search.arcs[index]
        tail, head = space.nodes[arc["tail"]], space.nodes[arc["head"]]
        tail["first_arc"] = min(tail["first_arc"], index)
        head["depth"] = max(head["depth"], tail["depth"] + 1)
        if arc["wall"]:
            for number in range(arc["head"]):
                space.nodes[number]["reach"] = min(space.nodes[number]["reach"], arc["head"])
    for start in range(final, -1, -1):
        _measure_from(search, space, start, final)


@inline
def _measure_from(search: Search, space: Workspace, start: int, final: int) -> None:
    """An empty arc is as long as a word, unless the recogniser prefers it to its siblings."""
    row = space.between[start]
    for end in range(start, final + 1):
        row[end]["distance"] = _UNREACHABLE
    row[start]["distance"] = 0
    first_arc, end_arc = space.nodes[start]["first_arc"], space.nodes[start + 1]["first_arc"]
    best = -np.inf
    for index in range(first_arc, end_arc):
        best = max(best, heard(search.recogniser, index))
    for index in range(first_arc, end_arc):
        arc = search.arcs[index]
        length = 0 if arc["word"] == EMPTY_ARC and heard(search.recogniser, index) == best else 1
        onward = space.between[arc["head"]]
        for end in range(arc["head"], final + 1):
            row[end]["distance"] = min(row[end]["distance"], length + onward[end]["distance"])
    reach = space.nodes[start]["reach"]
    while row[reach]["distance"] > search.pruning.distortion_limit:
        reach -= 1
    space.nodes[start]["reach"] = reach


@subroutine
def estimate_future(search: Search, space: Workspace) -> None:
    """The best chain of spans between each two nodes, and what leaving their order would cost.

    Where no chain exists the estimate is minus infinity. The search never leaves such a gap, which
    is all that it takes to translate only real paths. A span with a mark cannot fill a gap that was
    left behind, so it counts only towards the final node.
    """
    final = space.state[0]["final"]
    for start in range(final, -1, -1):
        row, node = space.between[start], space.nodes[start]
        for end in range(start, final + 1):
            row[end]["future"] = -np.inf
        row[start]["future"] = node["exit"] = 0
        node["entry"][:] = node["before"] = -np.inf
        end_span = space.nodes[start + 1]["first_span"] if start < final else 0
        for span in space.spans[node["first_span"] : end_span]:
            onward, best = space.between[span["end"]], span["best"]
            for end in range(final if span["has_mark"] else span["end"], final + 1):
                row[end]["future"] = max(row[end]["future"], best[MONOTONE] + onward[end]["future"])
            for lies in range(len(best)):
                node["entry"][lies] = max(node["entry"][lies], best[lies] + onward[final]["future"])
        for lies in range(len(node["entry"])):
            node["entry"][lies] -= row[final]["future"]
    _estimate_exits(search, space)


@inline
def _estimate_exits(search: Search, space: Workspace) -> None:
    """By the best option of the span that the best chain to each node ends with."""
    space.nodes[0]["before"] = 0.0
    for span in space.spans[: space.state[0]["spans"]]:
        node = space.nodes[span["end"]]
        through = space.nodes[span["start"]]["before"] + span["best"][MONOTONE]
        if through >= node["before"] - 1e-3:
            forward = space.options[span["first_option"]]["forward"]
            node["exit"] = forward[rightward(search.reordering)] - forward[MONOTONE]
        node["before"] = max(node["before"], through)
