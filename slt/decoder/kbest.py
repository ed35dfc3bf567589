"""Distinct k-best derivations, found lazily (Huang and Chiang 2005, algorithm 3).

Each hypothesis lists only derivations with distinct words, so the many segmentations of one
translation are dropped where they first meet, and never multiply.
"""

import numpy as np

from slt.core.intrinsics import mix
from slt.core.jit import inline, subroutine
from slt.decoder.inputs import Search
from slt.decoder.options import target_word
from slt.decoder.records import NONE
from slt.decoder.workspace import ArenaFull, Workspace, claim_slot

START = 0
"""The number of the empty hypothesis, and of its one derivation."""


@inline
def start_derivations(space: Workspace, goal: int) -> None:
    state, start, empty = space.state[0], space.hypotheses[START], space.derivations[START]
    state["stamp"] += 1
    state["derivations"] = 1
    space.hypotheses[goal]["first_derivation"] = NONE
    start["first_derivation"], start["exhausted"] = START, True
    empty["score"], empty["words"], empty["next_best"] = 0.0, 0, NONE


@subroutine
def next_derivation(search: Search, space: Workspace, goal: int) -> int:
    """The best derivation of `goal` that is not yet listed, or NONE."""
    waiting, height = space.trail[0], 1  # each hypothesis waits for the one above it
    waiting[0] = goal
    while height > 0:
        needed = _try_to_list(search, space, waiting[height - 1])
        if needed == NONE:
            height -= 1
        elif needed != waiting[height - 1]:
            waiting[height] = needed
            height += 1
    hypothesis = space.hypotheses[goal]
    return NONE if hypothesis["exhausted"] else hypothesis["last_derivation"]


@inline
def _try_to_list(search: Search, space: Workspace, number: int) -> int:
    """List one more derivation or find that there is none, and return NONE.

    Otherwise return the hypothesis that must list one first: itself, after a duplicate.
    """
    hypothesis = space.hypotheses[number]
    if hypothesis["first_derivation"] == NONE:
        hypothesis["spent"], hypothesis["exhausted"] = NONE, False
    if hypothesis["spent"] != NONE:
        spent = space.transitions[hypothesis["spent"]]
        used = space.derivations[spent["used"]]
        if used["next_best"] != NONE:
            spent["score"] += space.derivations[used["next_best"]]["score"] - used["score"]
        elif space.hypotheses[spent["previous"]]["exhausted"]:
            spent["score"] = -np.inf
        else:
            return spent["previous"]
        hypothesis["spent"] = NONE

    best = _best_transition(space, hypothesis["transitions"])
    if best == NONE:
        hypothesis["exhausted"] = True
        return NONE
    transition = space.transitions[best]
    if transition["used"] == NONE:
        before = space.hypotheses[transition["previous"]]["first_derivation"]
        if before == NONE:
            return transition["previous"]
    else:
        before = space.derivations[transition["used"]]["next_best"]
    transition["used"], hypothesis["spent"] = before, best
    return NONE if _list_if_distinct(search, space, number, best) else number


@inline
def _best_transition(space: Workspace, number: int) -> int:
    best, best_score = NONE, -np.inf
    while number != NONE:
        if space.transitions[number]["score"] > best_score:
            best, best_score = number, space.transitions[number]["score"]
        number = space.transitions[number]["sibling"]
    return best


@inline
def _list_if_distinct(search: Search, space: Workspace, number: int, through: int) -> bool:
    state, hypothesis = space.state[0], space.hypotheses[number]
    transition, fresh = space.transitions[through], state["derivations"]
    if fresh == len(space.derivations):
        raise ArenaFull("derivations")
    option, words = (
        space.options[transition["option"]],
        space.derivations[transition["used"]]["words"],
    )
    for position in range(option["length"]):
        words = mix(words, target_word(search, option, position))
    if claim_slot(space.seen, mix(words, ~number), state["stamp"], fresh) != fresh:
        return False

    state["derivations"] += 1
    derivation = space.derivations[fresh]
    derivation["score"], derivation["words"] = transition["score"], words
    derivation["transition"], derivation["before"] = through, transition["used"]
    derivation["next_best"] = NONE
    if hypothesis["first_derivation"] == NONE:
        hypothesis["first_derivation"] = fresh
    else:
        space.derivations[hypothesis["last_derivation"]]["next_best"] = fresh
    hypothesis["last_derivation"] = fresh
    return True
