"""Parses a lattice by CYK+, with each rule's score estimated without context.

Starts are taken from right to left, so a gap can only be filled by a finished constituent. All the
matches of the beginning of a source side between two nodes share one dotted item, which keeps time
cubic in the span limit for any number of gaps. A constituent begins and ends with a word: empty
arcs are passed inside rules, and by the glue.
"""

from typing import Any

import numpy as np

from slt.core.intrinsics import prefetch
from slt.core.jit import inline, subroutine
from slt.core.sorting import sort_descending
from slt.decoder.chart.inputs import Search
from slt.decoder.chart.records import BEGIN_RULE, END_RULE, JOIN_RULE, NOTHING_READ, SKIP_RULE
from slt.decoder.chart.rules import own_rules, table_rules
from slt.decoder.chart.spans import is_worthwhile, load_lattice, mark_reach, raise_floors
from slt.decoder.chart.workspace import (
    COMPLETIONS,
    CONSTITUENTS,
    DOTTED,
    KEYS,
    LINKS,
    SLOTS,
    Workspace,
    allocate,
    require,
)
from slt.decoder.records import EMPTY_ARC, NONE
from slt.decoder.workspace import claim_slot
from slt.phrases.trie import ABSENT, ROOT, child


@inline
def parse(search: Search, space: Workspace, first_arc: int, end_arc: int) -> None:
    """Fill `constituents`, each after all that it may be made of. The last is the sentence."""
    load_lattice(search, space, first_arc, end_arc)
    space.used[DOTTED : CONSTITUENTS + 1] = 0
    space.dotted[allocate(space, DOTTED, 1)]["inside"] = 0.0  # NOTHING_READ
    for start in range(space.state[0]["final"] - 1, -1, -1):
        _parse_from(search, space, start)
    _glue(search, space)


@subroutine
def _parse_from(search: Search, space: Workspace, start: int) -> None:
    state = space.state[0]
    _begin(space, start)
    reach = mark_reach(search, space, start)
    for index in range(space.nodes[start]["first_arc"], space.nodes[start + 1]["first_arc"]):
        arc = search.arcs[index]
        for own in range(2):
            if (arc["own"] if own else arc["word"]) >= 0:
                side = -1 - arc["own"] if own else child(search.trie, ROOT, arc["word"])
                _link(space, NOTHING_READ, -1 - index, arc["score"], arc["head"], side, True)
    node = start
    while node < state["furthest"]:
        node += 1
        if space.nodes[node]["reached"] != state["stamp"]:
            continue
        _close_span(search, space, start, node)
        number, space.nodes[node]["dotted"] = space.nodes[node]["dotted"], NONE
        if node < reach:
            raise_floors(search, space, node)
        while number != NONE and node < reach:
            item = space.dotted[number]
            side = item["side"] if is_worthwhile(space, node, item["inside"]) else ROOT
            if side > ROOT and search.trie.children[side] < search.trie.children[side + 1]:
                _read_words(search, space, number, node)
                _read_gaps(search, space, number, node, reach)
            number = item["sibling"]


@inline
def _begin(space: Workspace, start: int) -> None:
    state = space.state[0]
    state["stamp"] += 1
    state["first_dotted"], state["furthest"] = space.used[DOTTED], start


@inline
def _read_words(search: Search, space: Workspace, number: int, node: int) -> None:
    for index in range(space.nodes[node]["first_arc"], space.nodes[node + 1]["first_arc"]):
        arc, side = search.arcs[index], space.dotted[number]["side"]
        if is_worthwhile(space, arc["head"], space.dotted[number]["inside"] + arc["score"]):
            if arc["word"] != EMPTY_ARC:
                side = child(search.trie, side, arc["word"]) if arc["word"] >= 0 else ABSENT
            if side != ABSENT:
                prefetch(search.trie.children, side)
                prefetch(search.trie.rows, side)
                prefetch(space.rules_of, side)
                _link(space, number, -1 - index, arc["score"], arc["head"], side, arc["word"] >= 0)


@inline
def _read_gaps(search: Search, space: Workspace, number: int, node: int, reach: int) -> None:
    shortest = space.nodes[node]["labels"]
    while shortest != NONE:
        word = search.labels.source_words[space.constituents[shortest]["label"]]
        side = child(search.trie, space.dotted[number]["side"], word)
        filler = NONE if side == ABSENT else shortest
        while filler != NONE and space.constituents[filler]["end"] <= reach:
            gap = space.constituents[filler]
            if is_worthwhile(space, gap["end"], space.dotted[number]["inside"] + gap["inside"]):
                _link(space, number, filler, gap["inside"], gap["end"], side, True)
            filler = gap["longer"]
        shortest = space.constituents[shortest]["next_label"]


@inline
def _link(
    space: Workspace, before: int, symbol: int, score: float, end: int, side: int, closed: bool
) -> int:
    """Extend a dotted item by a symbol, and return the item that this leads to."""
    state, fresh = space.state[0], space.used[DOTTED]
    require(space, SLOTS, 2 * (fresh + 1 - state["first_dotted"]))
    key = np.uint64((2 * end + closed) << 32 | side & 0xFFFFFFFF)
    number = np.int64(claim_slot(space.slots, key, state["stamp"], fresh))
    if number == fresh:
        item, node = space.dotted[allocate(space, DOTTED, 1)], space.nodes[end]
        item["side"], item["closed"], item["links"] = side, closed, NONE
        item["sibling"], node["dotted"] = node["dotted"], number
        state["furthest"] = max(state["furthest"], end)
    item, inside = space.dotted[number], space.dotted[before]["inside"] + score
    if number != fresh and inside < item["inside"] - state["forest_beam"]:
        return int(number)
    index = allocate(space, LINKS, 1)
    link = space.links[index]
    link["inside"], link["before"], link["symbol"] = inside, before, symbol
    link["sibling"], item["links"] = item["links"], index
    if number == fresh or inside > item["inside"]:
        item["inside"], item["best_link"] = inside, index
    return int(number)


@inline
def _close_span(search: Search, space: Workspace, start: int, end: int) -> None:
    """Make the constituents between two nodes, and let the best of them fill gaps."""
    first, node = space.used[CONSTITUENTS], space.nodes[end]
    number = node["dotted"]
    while number != NONE:
        item = space.dotted[number]
        if item["closed"] and is_worthwhile(space, end, item["inside"]):
            if item["side"] > ROOT:
                rule = table_rules(search, space, item["side"])
            else:
                rule = own_rules(search, space, -1 - item["side"])
            while rule != NONE:
                inside = item["inside"] + space.rules[rule]["estimate"]
                if inside < node["floor"]:
                    break
                node["floor"] = max(node["floor"], inside - space.state[0]["span_beam"])
                _complete(space, first, end, number, rule)
                rule = space.rules[rule]["next_head"]
        number = item["sibling"]

    count = space.used[CONSTITUENTS] - first
    require(space, KEYS, count)
    for index in range(count):
        space.keys[index] = space.constituents[first + index]["inside"]
        space.items[index] = first + index
    sort_descending(space.keys, space.items, count)
    for number in space.items[: min(count, search.pruning.label_limit)]:
        made = space.constituents[number]
        if made["inside"] < node["floor"]:
            break
        _offer(space, space.nodes[start], number)
        side = child(search.trie, ROOT, search.labels.source_words[made["label"]])
        _link(space, NOTHING_READ, number, made["inside"], end, side, False)


@inline
def _complete(space: Workspace, first: int, end: int, dotted: int, rule: int) -> None:
    """Apply a rule. The constituents of this span are those from `first` on."""
    head = space.rules[rule]["head"]
    number = space.labels[head]["latest"]
    inside = space.dotted[dotted]["inside"] + space.rules[rule]["estimate"]
    if not (
        first <= number < space.used[CONSTITUENTS] and space.constituents[number]["label"] == head
    ):
        number = space.labels[head]["latest"] = allocate(space, CONSTITUENTS, 1)
        made = space.constituents[number]
        made["label"], made["end"], made["inside"] = head, end, inside
        made["completions"] = made["longer"] = NONE
    made, index = space.constituents[number], allocate(space, COMPLETIONS, 1)
    completion = space.completions[index]
    completion["inside"], completion["dotted"], completion["rule"] = inside, dotted, rule
    completion["sibling"], made["completions"] = made["completions"], index
    if inside > made["inside"]:
        made["inside"] = inside


@inline
def _offer(space: Workspace, start: Any, number: int) -> None:
    """Add a constituent to those that begin at a node."""
    label = space.labels[space.constituents[number]["label"]]
    if label["stamp"] == space.state[0]["stamp"]:
        space.constituents[label["longest"]]["longer"] = number
    else:
        space.constituents[number]["next_label"], start["labels"] = start["labels"], number
    label["stamp"], label["longest"] = space.state[0]["stamp"], number


@subroutine
def _glue(search: Search, space: Workspace) -> None:
    """Make a constituent from the first node to each node, and then that of the sentence."""
    _begin(space, 0)
    final, prefix = space.state[0]["final"], NOTHING_READ
    for node in range(final + 1):
        made, number = space.used[CONSTITUENTS], space.nodes[node]["dotted"]
        if node == 0:
            _complete(space, made, node, NOTHING_READ, BEGIN_RULE)
        while number != NONE:
            _complete(space, made, node, number, -1 - space.dotted[number]["side"])
            number = space.dotted[number]["sibling"]
        inside = space.constituents[made]["inside"]
        prefix = _link(space, NOTHING_READ, made, inside, node, ROOT, False)
        _glue_onward(search, space, prefix, node)
    _complete(space, space.used[CONSTITUENTS], final, prefix, END_RULE)


@inline
def _glue_onward(search: Search, space: Workspace, prefix: int, node: int) -> None:
    for index in range(space.nodes[node]["first_arc"], space.nodes[node + 1]["first_arc"]):
        arc = search.arcs[index]
        if arc["word"] == EMPTY_ARC:
            _link(space, prefix, -1 - index, arc["score"], arc["head"], -1 - SKIP_RULE, True)
    shortest = space.nodes[node]["labels"]
    while shortest != NONE:
        number = shortest
        while number != NONE:
            glued = space.constituents[number]
            _link(space, prefix, number, glued["inside"], glued["end"], -1 - JOIN_RULE, True)
            number = glued["longer"]
        shortest = space.constituents[shortest]["next_label"]
