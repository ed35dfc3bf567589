"""Distinct k-best derivations of a chart, found lazily (Huang and Chiang 2005, algorithm 3).

Each hypothesis lists only derivations with distinct words, so the many parses of one translation
are dropped where they first meet, and never multiply.
"""

from typing import Any

import numpy as np

from slt.core.intrinsics import GOLDEN, mix
from slt.core.jit import inline, subroutine
from slt.decoder.chart.heap import pop, push
from slt.decoder.chart.inputs import Search
from slt.decoder.chart.rules import target_word
from slt.decoder.chart.workspace import DERIVATIONS, TAILS, Workspace, allocate
from slt.decoder.records import NONE
from slt.decoder.workspace import claim_slot


@subroutine
def next_derivation(search: Search, space: Workspace, goal: int) -> int:
    """The best derivation of `goal` that is not yet listed, or NONE."""
    waiting, height = space.visits, 1  # each hypothesis waits for the one above it
    waiting[0]["number"] = goal
    while height > 0:
        needed = _try_to_list(search, space, waiting[height - 1]["number"])
        if needed == NONE:
            height -= 1
        elif needed != waiting[height - 1]["number"]:
            waiting[height]["number"] = needed
            height += 1
    hypothesis = space.hypotheses[goal]
    return NONE if hypothesis["exhausted"] else hypothesis["last_derivation"]


@inline
def _try_to_list(search: Search, space: Workspace, number: int) -> int:
    """List one more derivation or find that there is none, and return NONE.

    Otherwise return the hypothesis that must list one first: itself, after a duplicate.
    """
    hypothesis = space.hypotheses[number]
    if not hypothesis["opened"]:
        hypothesis["opened"], hypothesis["frontier"], hypothesis["spent"] = True, NONE, NONE
        way = hypothesis["ways"]
        while way != NONE:
            _add_to_frontier(space, number, way, NONE, 0, space.ways[way]["score"])
            way = space.ways[way]["rival"]
    if hypothesis["spent"] != NONE:
        needed = _add_neighbours(space, space.derivations[hypothesis["spent"]])
        if needed != NONE:
            return needed
        hypothesis["spent"] = NONE
    best = hypothesis["frontier"]
    if best == NONE:
        hypothesis["exhausted"] = True
        return NONE
    if space.derivations[best]["tails"] == NONE:
        needed = _fill_gaps(space, space.derivations[best])
        if needed != NONE:
            return needed
    hypothesis["spent"], hypothesis["frontier"] = best, pop(space.derivations, best)
    return NONE if _list_if_distinct(search, space, best) else number


@inline
def _add_to_frontier(
    space: Workspace, owner: int, way: int, tails: int, axis: int, score: float
) -> None:
    number, hypothesis = allocate(space, DERIVATIONS, 1), space.hypotheses[owner]
    derivation = space.derivations[number]
    derivation["hypothesis"], derivation["way"], derivation["next_best"] = owner, way, NONE
    derivation["tails"], derivation["axis"] = tails, axis
    hypothesis["frontier"] = push(space.derivations, hypothesis["frontier"], number, score)


@inline
def _fill_gaps(space: Workspace, derivation: Any) -> int:
    """Give each gap its best derivation, or return a hypothesis that has yet to list it."""
    way = space.ways[derivation["way"]]
    places = space.tails[way["tails"] : way["tails"] + space.edges[way["edge"]]["gaps"]]
    for place in places:
        if space.hypotheses[space.ranked[place]]["first_derivation"] == NONE:
            return int(space.ranked[place])
    tails = derivation["tails"] = allocate(space, TAILS, len(places))
    for gap in range(len(places)):
        space.tails[tails + gap] = space.hypotheses[space.ranked[places[gap]]]["first_derivation"]
    return NONE


@inline
def _add_neighbours(space: Workspace, spent: Any) -> int:
    """Add those with the next derivation in one gap, or return a hypothesis that must list it."""
    gaps = space.edges[space.ways[spent["way"]]["edge"]]["gaps"]
    for axis in range(spent["axis"], gaps):
        below = space.derivations[space.tails[spent["tails"] + axis]]
        if below["next_best"] == NONE and not space.hypotheses[below["hypothesis"]]["exhausted"]:
            return int(below["hypothesis"])
    for axis in range(spent["axis"], gaps):
        below = space.derivations[space.tails[spent["tails"] + axis]]
        if below["next_best"] != NONE:
            tails = allocate(space, TAILS, gaps)
            for gap in range(gaps):
                space.tails[tails + gap] = space.tails[spent["tails"] + gap]
            space.tails[tails + axis] = below["next_best"]
            loss = below["priority"] - space.derivations[below["next_best"]]["priority"]
            score = spent["priority"] - loss
            _add_to_frontier(space, spent["hypothesis"], spent["way"], tails, axis, score)
    return NONE


@inline
def _list_if_distinct(search: Search, space: Workspace, number: int) -> bool:
    derivation = space.derivations[number]
    _summarise(search, space, derivation)
    key = mix(mix(derivation["digest"], 0), derivation["hypothesis"])
    if claim_slot(space.seen, key, space.state[0]["stamp"], number) != number:
        return False
    hypothesis = space.hypotheses[derivation["hypothesis"]]
    if hypothesis["first_derivation"] == NONE:
        hypothesis["first_derivation"] = number
    else:
        space.derivations[hypothesis["last_derivation"]]["next_best"] = number
    hypothesis["last_derivation"] = number
    return True


@inline
def _summarise(search: Search, space: Workspace, derivation: Any) -> None:
    """Count a derivation's words, and digest them in a way that ignores how they are bracketed."""
    way = space.ways[derivation["way"]]
    rule, digest, power = space.rules[way["rule"]], np.uint64(0), np.uint64(1)
    derivation["n_source"] = space.edges[way["edge"]]["words"]
    derivation["n_target"] = rule["length"]
    for position in range(rule["size"]):
        gap = space.layouts[rule["layout"] + position]
        if gap == NONE:
            digest = digest * GOLDEN + mix(0, target_word(search, rule, position))
            power *= GOLDEN
        else:
            below = space.derivations[space.tails[derivation["tails"] + gap]]
            digest, power = digest * below["power"] + below["digest"], power * below["power"]
            derivation["n_source"] += below["n_source"]
            derivation["n_target"] += below["n_target"]
    derivation["digest"], derivation["power"] = digest, power
