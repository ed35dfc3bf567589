"""Finds the frontier nodes of target trees: those whose words translate one run of the source.

As in Moses, an unlinked source word belongs to the lowest node above its linked neighbours, or at
the edge of a sentence to the root. Of nodes with the same source words only the highest is on the
frontier, so no rule just renames a gap (Chung et al. 2011).
"""

from typing import Any

import numpy as np

from slt.core.arrays import Array
from slt.core.jit import inline, kernel
from slt.phrases.bitext import MAX_TOKENS, Side
from slt.phrases.instances import link_range
from slt.phrases.rules.forest import NO_PARENT, Forest
from slt.phrases.rules.occurrences import SPAN, Corpus, count_links

_MEASURES = [
    ("level", np.int32),  # below the root of the tree
    ("owner", np.int32),  # the frontier node whose minimal rule expands it, within the tree
    # Of a frontier node's minimal rule:
    ("size", np.int32),
    ("descendants", np.int32),
    ("reach", np.int32),  # `level` plus the rule's depth
]
NODE = np.dtype([*SPAN.descr, *_MEASURES, ("on_frontier", np.bool_)], align=True)


def find_frontier(corpus: Corpus, forest: Forest, batch: range) -> Array:
    """A NODE for each frontier node, in source order and before those inside it."""
    first, end = forest.offsets[[batch.start, batch.stop]]
    nodes = np.zeros(end - first, NODE)
    nodes["label"] = forest.labels[first:end]
    _mark_trees(corpus, forest, batch.start, batch.stop, nodes)
    nodes = nodes.compress(nodes["on_frontier"])
    return nodes.take(np.lexsort((-nodes["end"], nodes["start"])))


@kernel
def _mark_trees(corpus: Corpus, forest: Forest, first: int, end: int, all_nodes: Array) -> None:
    origin = forest.offsets[first]
    for pair in range(first, end):
        low, high = forest.offsets[pair], forest.offsets[pair + 1]
        start, stop = corpus.source_starts[pair], corpus.source_starts[pair + 1] - 1
        if low < high and count_links(corpus.source, start, stop):
            parents, nodes = forest.parents[low:high], all_nodes[low - origin : high - origin]
            _find_spans(corpus.target, corpus.target_starts[pair], parents, nodes)
            nodes[0]["start"], nodes[0]["end"] = start, stop
            _measure_minimal_rules(corpus, parents, nodes)


@inline
def _is_leaf(parents: Array, number: int) -> bool:
    return bool(number + 1 == len(parents) or parents[number + 1] != number)


@inline
def _find_spans(target: Side, position: int, parents: Array, nodes: Array) -> None:
    """A node without links is left with `start` above `end`."""
    for number in range(len(nodes)):
        node = nodes[number]
        node["start"], node["end"], node["left"] = MAX_TOKENS, 0, position
        if _is_leaf(parents, number):
            first, stop = link_range(target, position)
            if first < stop:
                node["start"], node["end"] = target.partners[first], target.partners[stop - 1] + 1
            position += 1
        node["right"] = position
    for number in range(len(nodes) - 1, 0, -1):
        node, parent = nodes[number], nodes[parents[number]]
        parent["start"] = min(parent["start"], node["start"])
        parent["end"] = max(parent["end"], node["end"])
        parent["right"] = max(parent["right"], node["right"])


@inline
def _measure_minimal_rules(corpus: Corpus, parents: Array, nodes: Array) -> None:
    for number in range(len(nodes)):
        node = nodes[number]
        if parents[number] == NO_PARENT:
            node["on_frontier"] = True
        else:
            parent = nodes[parents[number]]
            node["on_frontier"] = _is_on_frontier(corpus, node, parent)
            node["level"] = parent["level"] + 1
            node["owner"] = number if node["on_frontier"] else parent["owner"]
            nodes[parent["owner"]]["descendants"] += 1
        if not _is_leaf(parents, number) or _holds_unlinked_word(corpus, node["left"]):
            owner = nodes[node["owner"]]
            owner["size"] += 1
            owner["reach"] = max(owner["reach"], node["level"] + 1)


@inline
def _is_on_frontier(corpus: Corpus, node: Any, parent: Any) -> bool:
    start, end = node["start"], node["end"]
    if start > end or (start == parent["start"] and end == parent["end"]):
        return False
    own_links = count_links(corpus.target, node["left"], node["right"])
    return count_links(corpus.source, start, end) == own_links


@inline
def _holds_unlinked_word(corpus: Corpus, position: int) -> bool:
    """Whether one belongs to this word's part of speech, which then counts as a phrase."""
    first, stop = link_range(corpus.target, position)
    holds = False
    for link in range(first + 1, stop):
        before, after = corpus.target.partners[link - 1], corpus.target.partners[link]
        holds |= after > before + 1 and count_links(corpus.source, before, after + 1) == 2
    return holds
