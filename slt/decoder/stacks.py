"""Filling and closing one stack: the hypotheses that cover the same depth of the lattice."""

from typing import Any

import numpy as np

from slt.core.intrinsics import choose, mix
from slt.core.jit import inline
from slt.core.sorting import keep_largest, sort_descending
from slt.decoder.edges import add_edges, open_group
from slt.decoder.features import language_model, sequence
from slt.decoder.features.language_model import LanguageModel
from slt.decoder.features.ngram_list import opened
from slt.decoder.inputs import Search
from slt.decoder.records import NONE
from slt.decoder.workspace import EXPANSIONS_AT_ONCE, ArenaFull, Workspace, claim_slot


@inline
def fill_stack(search: Search, space: Workspace, number: int, is_last: bool) -> None:
    """Expand the stack's edges, the best first, so that the rest meet a high threshold.

    In the last stack all recombines into one hypothesis, the goal.
    """
    state, stack = space.state[0], space.stacks[number]
    state["stamp"] += 1
    state["first_hypothesis"], state["expansions"] = state["hypotheses"], 0
    state["n_leaders"] = max(state["stack_size"], 2 * search.pruning.k * is_last)
    if state["n_leaders"] > len(space.leaders):
        raise ArenaFull("leaders")
    space.leaders[: state["n_leaders"]] = -np.inf
    state["threshold"] = -np.inf
    # An edge's estimate is an upper bound, so a first floor drawn from it may let nothing through.
    for floor in (stack["estimate"] - state["edge_beam"], -np.inf):
        if state["hypotheses"] == state["first_hypothesis"]:
            state["floor"] = floor
            _expand_edges(search, space, stack, is_last)


@inline
def _expand_edges(search: Search, space: Workspace, stack: Any, is_last: bool) -> None:
    state = space.state[0]
    edge, following = stack["best_edge"], stack["edges"]
    while edge != NONE:
        if space.edges[edge]["estimate"] >= state["floor"]:
            _expand_edge(search, space, edge, is_last)
        if following == stack["best_edge"]:
            following = space.edges[following]["sibling"]
        edge = following
        if edge != NONE:
            following = space.edges[edge]["sibling"]
    _score_expansions(search, space, is_last)


@inline
def _expand_edge(search: Search, space: Workspace, number: int, is_last: bool) -> None:
    """Pick the pairs of a hypothesis and an option that may survive, before any costly feature."""
    state, edge = space.state[0], space.edges[number]
    span, lies, next_lies = space.spans[edge["span"]], edge["orientation"], edge["next_orientation"]
    member = space.groups[edge["group"]]["first_member"]
    while member != NONE:
        hypothesis = space.hypotheses[member]
        base = hypothesis["score"] + hypothesis["forward"][edge["last_orientation"]]
        base = base + edge["score"] + edge["future"]
        for index in range(span["first_option"], span["end_option"]):
            option = space.options[index]
            if base + option["bound"][lies] < state["floor"]:
                break
            expansion = space.expansions[state["expansions"]]
            expansion["edge"], expansion["hypothesis"], expansion["option"] = number, member, index
            estimate = option["estimate"] + option["backward"][lies] + option["forward"][next_lies]
            state["expansions"] += base + estimate >= state["floor"]
            if state["expansions"] == EXPANSIONS_AT_ONCE:
                _score_expansions(search, space, is_last)
        member = hypothesis["next_member"]


@inline
def _score_expansions(search: Search, space: Workspace, is_last: bool) -> None:
    state = space.state[0]
    expansions = space.expansions[: state["expansions"]]
    state["expansions"] = 0
    if state["hypotheses"] + len(expansions) > len(space.hypotheses):
        raise ArenaFull("hypotheses")
    if state["transitions"] + len(expansions) > len(space.transitions):
        raise ArenaFull("transitions")
    if 2 * (state["hypotheses"] + len(expansions) - state["first_hypothesis"]) > len(space.slots):
        raise ArenaFull("slots")

    for index in range(len(search.models)):
        model, queries = opened(search.models[index]), space.queries[index][: len(expansions)]
        for number in range(len(expansions)):
            expansion = expansions[number]
            context = space.lm_states[expansion["hypothesis"] * len(search.models) + index]
            step = expansion["edge"], expansion["hypothesis"], expansion["option"]
            ask(search, space, index, model, queries[number], context, step)
        language_model.answer(model, queries, space.pending)

    # Whether an expansion survives, and whether it recombines, are toss-ups: no branch asks.
    survivors = 0
    for place in range(len(expansions)):
        priority = _total(search, space, place, is_last)
        state["threshold"] = max(state["threshold"], priority - state["beam"])
        space.pending[survivors] = place
        survivors += priority >= state["threshold"]
    for place in space.pending[:survivors]:
        _recombine(search, space, place, is_last)
    state["threshold"] = max(state["threshold"], space.leaders[0])
    state["floor"] = max(state["floor"], state["threshold"] - search.pruning.slack)


@inline
def ask(
    search: Search,
    space: Workspace,
    index: int,
    model: LanguageModel,
    query: Any,
    context: int,
    step: tuple[int, int, int],
) -> None:
    """Set up a query of n-gram model `index`, for an edge, its hypothesis and an option."""
    option = space.options[step[2]]
    if sequence.is_model(search.sequences, index):
        edge, previous = space.edges[step[0]], space.hypotheses[step[1]]
        sequence.ask(search.sequences, index, model, query, context, edge, previous, option)
    else:
        language_model.ask(model, query, context, option)


@inline
def _total(search: Search, space: Workspace, place: int, is_last: bool) -> float:
    """Fill in an expansion's score, future cost and key, and return the sum of the first two."""
    models, expansion = search.models, space.expansions[place]
    edge, option = space.edges[expansion["edge"]], space.options[expansion["option"]]
    previous, lies = space.hypotheses[expansion["hypothesis"]], edge["orientation"]
    score = previous["score"] + previous["forward"][edge["last_orientation"]] + edge["score"]
    score += option["backward"][lies] + option["score"]
    score += sequence.settle(search.sequences, edge, previous, option)
    key = mix(edge["key"], option["signature"])
    for index in range(len(models)):
        query = space.queries[index, place]
        score += models[index]["weight"] * query["log_prob"]
        if is_last:
            model = opened(models[index])
            score += model.weight * language_model.finish(model, query["state"])
        key = mix(key, query["state"])
    future = edge["future"] + option["forward"][edge["next_orientation"]]
    expansion["key"], expansion["future"] = (np.uint64(0), 0.0) if is_last else (key, future)
    expansion["score"] = score
    return score + expansion["future"]


@inline
def _recombine(search: Search, space: Workspace, place: int, is_last: bool) -> None:
    """Add an expansion to the hypothesis with its key, which is a fresh one if there is none."""
    state, expansion, n_models = space.state[0], space.expansions[place], len(search.models)
    fresh, score = state["hypotheses"], expansion["score"]
    hypothesis = space.hypotheses[fresh]
    hypothesis["score"], hypothesis["future"] = score, expansion["future"]
    hypothesis["edge"], hypothesis["transitions"] = expansion["edge"], NONE
    hypothesis["option"] = expansion["option"]
    for index in range(n_models):
        space.lm_states[fresh * n_models + index] = space.queries[index, place]["state"]

    number = claim_slot(space.slots, expansion["key"], state["stamp"], fresh)
    state["hypotheses"] += number == fresh
    hypothesis = space.hypotheses[number]
    hypothesis["score"] = max(hypothesis["score"], score)
    transition = space.transitions[state["transitions"]]
    transition["score"], transition["previous"] = score, expansion["hypothesis"]
    transition["option"], transition["edge"] = expansion["option"], expansion["edge"]
    transition["sibling"], transition["used"] = hypothesis["transitions"], NONE
    hypothesis["transitions"] = state["transitions"]
    state["transitions"] += 1
    priority = choose((number == fresh) | is_last, score + expansion["future"], -np.inf)
    keep_largest(space.leaders[: state["n_leaders"]], priority)


@inline
def close_stack(search: Search, space: Workspace, stack: int) -> None:
    """Keep the best hypotheses, put them in groups, and queue the groups' edges."""
    state, models, count = space.state[0], search.models, 0
    if state["hypotheses"] - state["first_hypothesis"] > len(space.keys):
        raise ArenaFull("keys")
    for number in range(state["first_hypothesis"], state["hypotheses"]):
        hypothesis = space.hypotheses[number]
        space.keys[count], space.items[count] = hypothesis["score"] + hypothesis["future"], number
        count += space.keys[count] >= state["threshold"]
    sort_descending(space.keys, space.items, count)

    first_group = state["groups"]
    state["stamp"] += 1
    for number in space.items[: min(count, state["stack_size"])]:
        hypothesis = space.hypotheses[number]
        option = space.options[hypothesis["option"]]
        for lies in range(len(option["forward"])):
            hypothesis["forward"][lies] = option["forward"][lies]
        hypothesis["ends_inside"] = sequence.ends_inside(search.sequences, option)
        edge = space.edges[hypothesis["edge"]]
        group = claim_slot(space.slots, edge["key"], state["stamp"], state["groups"])
        if group == state["groups"]:
            open_group(search, space, edge, stack)
        join_group(space, space.groups[group], number)
        for index in range(len(models)):
            language_model.prefetch_state(
                opened(models[index]), space.lm_states[number * len(models) + index]
            )
    best = -np.inf
    for group in range(first_group, state["groups"]):
        best = add_edges(search, space, group, best)


@inline
def join_group(space: Workspace, group: Any, number: int) -> None:
    hypothesis = space.hypotheses[number]
    hypothesis["next_member"] = hypothesis["first_derivation"] = NONE
    if group["first_member"] == NONE:
        group["first_member"] = number
    else:
        space.hypotheses[group["last_member"]]["next_member"] = number
    group["last_member"] = number
    for lies in range(len(group["best"])):
        score = hypothesis["score"] + hypothesis["forward"][lies]
        group["best"][lies] = max(group["best"][lies], score)
