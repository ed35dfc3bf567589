"""Scores a rule's words and fillers with a language model, and finds the result's boundary.

A hypothesis is scored as if nothing came before it. Its first words are kept for as long as the
model has them as one n-gram: no longer n-gram can reach past them, so later words need at most
the back-off weights of the new context (Heafield and others 2011).
"""

from typing import Any

from slt.core.intrinsics import mix
from slt.core.jit import inline
from slt.decoder.chart.inputs import Search
from slt.decoder.chart.records import BEGIN_RULE, END_RULE
from slt.decoder.chart.rules import stored_score
from slt.decoder.chart.workspace import Workspace
from slt.decoder.features.language_model import finish
from slt.decoder.features.ngram_list import opened
from slt.decoder.records import FROM_TABLE, NONE
from slt.lm.table import NO_CONTEXT, NgramTable, advance, begin_state, try_word


@inline
def score_way(search: Search, space: Workspace, way: Any, index: int, joined: Any) -> float:
    """What model `index` adds to the scores of a way's fillers. Leaves the boundary in `joined`."""
    model, rule = opened(search.language_models[index]), space.rules[way["rule"]]
    steps = model.table_steps if rule["kind"] == FROM_TABLE else model.batch_steps
    longest, first, total = search.orders[index] - 1, rule["first_word"], 0.0
    joined["state"], joined["count"], joined["full"] = NO_CONTEXT, 0, longest == 0
    for position in range(rule["size"]):
        gap, at = space.layouts[rule["layout"] + position], first + position
        if gap != NONE:
            filler = space.ranked[space.tails[way["tails"] + gap]]
            total += _add_filler(model.table, joined, space.boundaries[filler, index], longest)
        elif joined["full"] and position > 0 and joined["state"] == steps[at - 1]["state"]:
            total += stored_score(steps, at, first + rule["size"])
            joined["state"] = steps[at]["state"]
        else:
            total += _add_word(model.table, joined, steps[at]["word"], longest)
    if way["rule"] == BEGIN_RULE:
        joined["state"], joined["full"] = begin_state(model.table), True
    elif way["rule"] == END_RULE:
        total += finish(model, joined["state"])
        joined["state"] = NO_CONTEXT
    return total


@inline
def _add_word(table: NgramTable, joined: Any, word: int, longest: int) -> Any:
    state, count = joined["state"], joined["count"]
    if count > 0 and not joined["full"]:
        joined["full"] = state == NO_CONTEXT or not try_word(table, state, word)[0]
    log_prob, joined["state"] = advance(table, state, word)
    if not joined["full"]:
        joined["words"][count], joined["states"][count] = word, joined["state"]
        joined["log_probs"][count] = log_prob
        joined["count"], joined["full"] = count + 1, count + 1 == longest
    return log_prob


@inline
def _add_filler(table: NgramTable, joined: Any, filler: Any, longest: int) -> float:
    if joined["count"] == 0 and not joined["full"]:
        _copy(filler, joined)
        return 0.0
    total, inner = 0.0, NO_CONTEXT
    for position in range(filler["count"]):
        if joined["full"] and joined["state"] == inner:
            joined["state"] = filler["state"]
            return total
        total += _add_word(table, joined, filler["words"][position], longest)
        total -= filler["log_probs"][position]
        inner = filler["states"][position]
    if filler["full"]:
        state = joined["state"]
        while state != inner and state != NO_CONTEXT:
            total += table.states[state]["backoff"]
            state = table.states[state]["shorter"]
        joined["state"], joined["full"] = filler["state"], True
    return total


@inline
def _copy(boundary: Any, copy: Any) -> None:
    for position in range(boundary["count"]):
        copy["words"][position] = boundary["words"][position]
        copy["states"][position] = boundary["states"][position]
        copy["log_probs"][position] = boundary["log_probs"][position]
    copy["state"], copy["count"] = boundary["state"], boundary["count"]
    copy["full"] = boundary["full"]


@inline
def fold(digest: Any, boundary: Any) -> Any:
    """Hypotheses whose boundaries give the same digest are recombined."""
    digest = mix(digest, boundary["state"] << 8 | boundary["count"] << 1 | boundary["full"])
    for position in range(boundary["count"]):
        digest = mix(digest, boundary["words"][position])
    return digest
