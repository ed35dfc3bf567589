"""Unpacks, from the top down, the rule applications that take part in a parse near the best."""

from typing import Any

import numpy as np

from slt.core.jit import inline, subroutine
from slt.decoder.chart.heap import pop, push
from slt.decoder.chart.inputs import Search
from slt.decoder.chart.records import NOTHING_READ
from slt.decoder.chart.workspace import CONSTITUENTS, EDGES, PARTS, TRAILS, Workspace, allocate
from slt.decoder.records import EMPTY_ARC, NONE

_DECAY = 4.5
"""The natural log of the ratio of pops on the best parse to those at the margin."""

_GLUE_FACTOR = 2
"""Glued prefixes are few, and every translation is made of them, so they get more pops."""


@subroutine
def prune_forest(search: Search, space: Workspace) -> None:
    """Mark the constituents that are `needed`, and give each of them at least one edge."""
    constituents = space.constituents[: space.used[CONSTITUENTS]]
    for constituent in constituents:
        constituent["needed"], constituent["deficit"] = False, np.inf
    constituents[-1]["needed"], constituents[-1]["deficit"] = True, 0.0
    for number in range(len(constituents) - 1, -1, -1):
        if constituents[number]["needed"]:
            _unpack(search, space, number)


@inline
def _unpack(search: Search, space: Workspace, number: int) -> None:
    """List a constituent's edges, best first, but no more than could be popped."""
    state, constituent = space.state[0], space.constituents[number]
    floor = constituent["inside"] - max(0.0, state["forest_beam"] - constituent["deficit"])
    space.used[TRAILS], heap, index = 0, NONE, constituent["completions"]
    while index != NONE:
        done = space.completions[index]
        if not done["inside"] < floor:
            heap = _add_trail(space, heap, done["inside"], done["rule"], done["dotted"], NONE)
        index = done["sibling"]

    constituent["first_edge"] = space.used[EDGES]
    constituent["pop_limit"] = _pop_limit(space, constituent)
    for _ in range(constituent["pop_limit"]):
        if heap == NONE:
            break
        trail = space.trails[heap]
        heap, parts = _follow(space, pop(space.trails, heap), heap, floor)
        deficit = constituent["deficit"] + constituent["inside"] - trail["priority"]
        _add_edge(search, space, trail["rule"], parts, deficit)
    constituent["end_edge"] = space.used[EDGES]


@inline
def _pop_limit(space: Workspace, constituent: Any) -> int:
    state = space.state[0]
    if constituent["label"] == len(space.labels) - 1:
        return int(_GLUE_FACTOR * state["pop_limit"])
    distance = constituent["deficit"] / state["forest_beam"]
    share = np.exp(-_DECAY * distance) if distance > 0 else 1.0
    return max(1, int(share * state["pop_limit"]))


@inline
def _follow(space: Workspace, heap: int, number: int, floor: float) -> tuple[int, int]:
    """Go back along a trail's best links. Returns the heap with its turnings, and its parts."""
    trail = space.trails[number]
    dotted, parts = trail["dotted"], trail["parts"]
    while dotted != NOTHING_READ:
        item = space.dotted[dotted]
        index = item["links"]
        while index != NONE:
            link = space.links[index]
            inside = trail["priority"] - item["inside"] + link["inside"]
            if inside >= floor and index != item["best_link"]:
                turning = _add_part(space, link["symbol"], parts)
                heap = _add_trail(space, heap, inside, trail["rule"], link["before"], turning)
            index = link["sibling"]
        link = space.links[item["best_link"]]
        dotted, parts = link["before"], _add_part(space, link["symbol"], parts)
    return heap, int(parts)


@inline
def _add_trail(
    space: Workspace, heap: int, inside: float, rule: int, dotted: int, parts: int
) -> int:
    number = allocate(space, TRAILS, 1)
    trail = space.trails[number]
    trail["rule"], trail["dotted"], trail["parts"] = rule, dotted, parts
    return push(space.trails, heap, number, inside)


@inline
def _add_part(space: Workspace, symbol: int, following: int) -> int:
    number = allocate(space, PARTS, 1)
    space.parts[number]["symbol"], space.parts[number]["next"] = symbol, following
    return number


@inline
def _add_edge(search: Search, space: Workspace, rule: int, parts: int, deficit: float) -> None:
    edge = space.edges[allocate(space, EDGES, 1)]
    edge["rule"], edge["parts"] = rule, parts
    edge["score"] = edge["gaps"] = edge["words"] = 0
    while parts != NONE:
        symbol, parts = space.parts[parts]["symbol"], space.parts[parts]["next"]
        if symbol >= 0:
            below = space.constituents[symbol]
            below["needed"], below["deficit"] = True, min(below["deficit"], deficit)
            edge["gaps"] += 1
        else:
            edge["score"] += search.arcs[-1 - symbol]["score"]
            edge["words"] += search.arcs[-1 - symbol]["word"] != EMPTY_ARC
