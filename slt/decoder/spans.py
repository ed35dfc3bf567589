"""Finds the source phrases of a lattice, by walking the table's trie along its arcs.

Empty arcs belong to the word that follows them, or to the last word if none does. A path is
therefore cut into spans in only as many ways as its words are.
"""

from slt.core.intrinsics import prefetch
from slt.core.jit import inline, subroutine
from slt.decoder.inputs import Search
from slt.decoder.options import own_options, prefetch_options, table_options
from slt.decoder.records import EMPTY_ARC, NONE
from slt.decoder.workspace import ArenaFull, Workspace
from slt.phrases.trie import ABSENT, ROOT, child

_MAX_PREFIXES = 128
"""Between two nodes. Only long runs of empty arcs come near it, and would have no other bound."""


@subroutine
def find_spans(search: Search, space: Workspace) -> None:
    """Fill `spans`, in the order of their start nodes."""
    state = space.state[0]
    state["prefixes"] = state["spans"] = 0
    state["first_own"] = len(space.options)
    for start in range(state["final"] + 1):
        space.nodes[start]["first_span"] = state["spans"]
        _add_prefix(space, start, ROOT, NONE, NONE, 0.0, 0, start == state["final"])
        node = furthest = start
        while node <= furthest:
            number, space.nodes[node]["prefixes"] = space.nodes[node]["prefixes"], NONE
            while number != NONE:
                if space.prefixes[number]["closed"]:
                    _add_span(search, space, start, node, number)
                furthest = max(furthest, _extend_prefix(search, space, node, number))
                number = space.prefixes[number]["sibling"]
            node += 1
    _attach_options(search, space)


@inline
def _attach_options(search: Search, space: Workspace) -> None:
    """In passes over all the spans, so that loads from the table overlap."""
    spans = space.spans[: space.state[0]["spans"]]
    for span in spans:
        if space.prefixes[span["prefix"]]["phrase"] > ROOT:
            prefetch_options(search, space, space.prefixes[span["prefix"]]["phrase"])
    for span in spans:
        phrase = space.prefixes[span["prefix"]]["phrase"]
        if phrase > ROOT:
            first, end = table_options(search, space, phrase)
        else:
            first, end = own_options(search, space, max(0, -2 - phrase))
        span["first_option"], span["end_option"] = first, end
        for lies in range(len(span["best"])):
            span["best"][lies] = span["score"] + space.options[first]["bound"][lies]


@inline
def _extend_prefix(search: Search, space: Workspace, node: int, number: int) -> int:
    """Follow each arc out of `node`, and return the highest node reached."""
    prefix, furthest = space.prefixes[number], node
    phrase, words = prefix["phrase"], prefix["words"]
    for index in range(space.nodes[node]["first_arc"], space.nodes[node + 1]["first_arc"]):
        arc = search.arcs[index]
        head, score = arc["head"], prefix["score"] + arc["score"]
        if arc["word"] == EMPTY_ARC:
            closed = head == space.state[0]["final"]
            _add_prefix(space, head, phrase, index, number, score, words, closed)
            furthest = max(furthest, head)
        if phrase == ROOT and arc["own"] != NONE:
            _add_prefix(space, head, -2 - arc["own"], index, number, score, 1, True)
            furthest = max(furthest, head)
        if phrase >= ROOT and arc["word"] >= 0:
            longer = child(search.trie, phrase, arc["word"])
            if longer != ABSENT:
                _add_prefix(space, head, longer, index, number, score, words + 1, True)
                furthest = max(furthest, head)
    return furthest


@inline
def _add_prefix(
    space: Workspace,
    node: int,
    phrase: int,
    arc: int,
    before: int,
    score: float,
    words: int,
    closed: bool,
) -> None:
    """Of the paths that reach a node with the same words, keep the best."""
    number, count = space.nodes[node]["prefixes"], 0
    while number != NONE:
        rival = space.prefixes[number]
        if rival["phrase"] == phrase and rival["closed"] == closed:
            if score > rival["score"]:
                rival["arc"], rival["before"], rival["score"] = arc, before, score
            return
        number, count = rival["sibling"], count + 1
    if count >= _MAX_PREFIXES and words > 1:
        return
    number = space.state[0]["prefixes"]
    if number == len(space.prefixes):
        raise ArenaFull("prefixes")
    space.state[0]["prefixes"] += 1
    prefix = space.prefixes[number]
    prefix["phrase"], prefix["words"], prefix["closed"] = phrase, words, closed
    prefix["arc"], prefix["before"], prefix["score"] = arc, before, score
    prefix["sibling"], space.nodes[node]["prefixes"] = space.nodes[node]["prefixes"], number


@inline
def _add_span(search: Search, space: Workspace, start: int, end: int, number: int) -> None:
    prefix, state = space.prefixes[number], space.state[0]
    phrase = prefix["phrase"]
    if phrase > ROOT and search.trie.rows[phrase] == search.trie.rows[phrase + 1]:
        return
    if phrase == ROOT and start > 0:  # Only a whole path may be without words.
        return
    if state["spans"] == len(space.spans):
        raise ArenaFull("spans")
    span = space.spans[state["spans"]]
    state["spans"] += 1
    span["start"], span["end"], span["prefix"], span["score"] = start, end, number, prefix["score"]
    span["has_mark"] = False
    while search.pruning.has_marks and prefix["arc"] != NONE:
        span["has_mark"] |= search.arcs[prefix["arc"]]["mark"]
        prefix = space.prefixes[prefix["before"]]
    if phrase > ROOT:
        prefetch(space.options_of, phrase)
        prefetch(search.rows.targets.offsets, search.trie.rows[phrase])
