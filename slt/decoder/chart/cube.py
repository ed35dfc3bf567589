"""Cube pruning (Chiang 2007): each needed constituent's best hypotheses, from the bottom up.

A way waits with an estimate, and is scored by the language models only when it is popped.
"""

from typing import Any

import numpy as np

from slt.core.jit import inline, subroutine
from slt.core.sorting import sort_descending
from slt.decoder.chart.boundaries import fold, score_way
from slt.decoder.chart.heap import pop, push
from slt.decoder.chart.inputs import Search
from slt.decoder.chart.rules import lay_out
from slt.decoder.chart.workspace import (
    CONSTITUENTS,
    HYPOTHESES,
    KEYS,
    RANKED,
    SLOTS,
    TAILS,
    WAYS,
    Workspace,
    allocate,
    require,
)
from slt.decoder.records import NONE
from slt.decoder.workspace import claim_slot


@subroutine
def fill_chart(search: Search, space: Workspace) -> int:
    """The one hypothesis of the whole sentence."""
    for constituent in space.constituents[: space.used[CONSTITUENTS]]:
        if constituent["needed"]:
            _fill(search, space, constituent)
    return int(space.used[HYPOTHESES] - 1)


@inline
def _fill(search: Search, space: Workspace, constituent: Any) -> None:
    state, first, heap = space.state[0], space.used[HYPOTHESES], NONE
    state["stamp"] += 1
    for edge in range(constituent["first_edge"], constituent["end_edge"]):
        heap = _add_corner(space, heap, edge)
    threshold = -np.inf
    for _ in range(constituent["pop_limit"]):
        if heap == NONE or space.ways[heap]["priority"] < threshold:
            break
        number, heap = heap, pop(space.ways, heap)
        way, key = space.ways[number], _score(search, space, space.ways[number])
        if not way["score"] < threshold:
            _recombine(space, number, key, first)
            threshold = max(threshold, way["score"] - state["beam"])
        heap = _add_neighbours(space, heap, way, threshold)
    _rank(space, constituent, first, threshold)


@inline
def _add_corner(space: Workspace, heap: int, number: int) -> int:
    """Add an edge's best rule with its gaps' best hypotheses."""
    edge, index = space.edges[number], allocate(space, WAYS, 1)
    way, tail, part = space.ways[index], allocate(space, TAILS, edge["gaps"]), edge["parts"]
    way["edge"], way["rule"], way["tails"], way["axis"] = number, edge["rule"], tail, NONE
    way["base"] = edge["score"]
    while part != NONE:
        symbol, part = space.parts[part]["symbol"], space.parts[part]["next"]
        if symbol >= 0:
            space.tails[tail] = space.constituents[symbol]["first_ranked"]
            way["base"] += space.hypotheses[space.ranked[space.tails[tail]]]["score"]
            tail += 1
    return push(space.ways, heap, index, way["base"] + space.rules[edge["rule"]]["estimate"])


@inline
def _score(search: Search, space: Workspace, way: Any) -> Any:
    """Score a way, leave its boundaries after the last hypothesis's, and return their digest."""
    rule, fresh, key = space.rules[way["rule"]], space.used[HYPOTHESES], np.uint64(0)
    require(space, HYPOTHESES, fresh + 1)
    if rule["layout"] == NONE:
        lay_out(search, space, rule)
    way["score"] = way["base"] + rule["score"]
    for index in range(len(search.language_models)):
        joined = space.boundaries[fresh, index]
        log_prob = score_way(search, space, way, index, joined)
        way["score"] += search.language_models[index]["weight"] * log_prob
        key = fold(key, joined)
    return key


@inline
def _recombine(space: Workspace, number: int, key: Any, first: int) -> None:
    way, fresh = space.ways[number], space.used[HYPOTHESES]
    require(space, SLOTS, 2 * (fresh + 1 - first))
    found = claim_slot(space.slots, key, space.state[0]["stamp"], fresh)
    hypothesis = space.hypotheses[found]
    if found == fresh:
        space.used[HYPOTHESES] += 1
        hypothesis["score"], hypothesis["ways"] = way["score"], NONE
        hypothesis["first_derivation"] = NONE
        hypothesis["opened"] = hypothesis["exhausted"] = False
    hypothesis["score"] = max(hypothesis["score"], way["score"])
    way["rival"], hypothesis["ways"] = hypothesis["ways"], number


@inline
def _add_neighbours(space: Workspace, heap: int, way: Any, floor: float) -> int:
    """Add the ways with the next rule, or with the next hypothesis in one gap."""
    gaps = space.edges[way["edge"]]["gaps"]
    for axis in range(way["axis"], gaps):
        rule, base = way["rule"], way["base"]
        if axis == NONE:
            rule = space.rules[rule]["next"]
            if rule == NONE:
                continue
        else:
            place = space.tails[way["tails"] + axis]
            if space.ranked[place + 1] == NONE:
                continue
            base -= space.hypotheses[space.ranked[place]]["score"]
            base += space.hypotheses[space.ranked[place + 1]]["score"]
        priority = base + space.rules[rule]["estimate"]
        if not priority < floor:
            index, tails = allocate(space, WAYS, 1), allocate(space, TAILS, gaps)
            for gap in range(gaps):
                space.tails[tails + gap] = space.tails[way["tails"] + gap] + (gap == axis)
            other = space.ways[index]
            other["edge"], other["rule"], other["base"] = way["edge"], rule, base
            other["tails"], other["axis"] = tails, axis
            heap = push(space.ways, heap, index, priority)
    return heap


@inline
def _rank(space: Workspace, constituent: Any, first: int, threshold: float) -> None:
    require(space, KEYS, space.used[HYPOTHESES] - first)
    count = 0
    for number in range(first, space.used[HYPOTHESES]):
        space.keys[count], space.items[count] = space.hypotheses[number]["score"], number
        count += not space.keys[count] < threshold
    count = max(count, 1)  # Even if scores have overflowed.
    sort_descending(space.keys, space.items, count)
    place = constituent["first_ranked"] = allocate(space, RANKED, count + 1)
    for rank in range(count):
        space.ranked[place + rank] = space.items[rank]
    space.ranked[place + count] = NONE
