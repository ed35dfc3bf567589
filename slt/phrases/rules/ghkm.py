"""String-to-tree rules (Galley et al. 2004, 2006): a frontier node with lower ones cut out.

A minimal rule cuts out the nearest ones. A composed rule expands some of them by their own rules.
"""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.core.executor import Executor
from slt.core.jit import inline, kernel
from slt.core.trees import Tree
from slt.core.vocabulary import Vocabulary
from slt.phrases.rules.extraction import Method, extract_grammar
from slt.phrases.rules.forest import Forest, flatten
from slt.phrases.rules.frontier import find_frontier
from slt.phrases.rules.grammar import Grammar
from slt.phrases.rules.occurrences import SPAN, Corpus, Listing, Occurrences, append, listed
from slt.phrases.rules.settings import SyntaxSettings
from slt.phrases.table import MAX_PHRASE_WORDS


class _Limits(NamedTuple):
    depth: int
    nodes: int
    size: int
    scope: int


def extract_ghkm(
    source: Ragged,
    target: Ragged,
    links: Ragged,
    source_vocabulary: Vocabulary,
    target_vocabulary: Vocabulary,
    trees: Iterable[Tree | None],
    settings: SyntaxSettings,
    executor: Executor,
    scratch: Path,
) -> Grammar:
    """As `extract_hierarchical`. Each pair has a tree over its target words, or None."""
    forest, labels = flatten(trees, target.lengths, settings.binarise)
    method = Method(partial(_find, settings, forest), labels, settings.phrase_length)
    vocabularies = source_vocabulary, target_vocabulary
    return extract_grammar(
        (source, target, links), vocabularies, method, settings, executor, scratch
    )


def _find(settings: SyntaxSettings, forest: Forest, corpus: Corpus, batch: range) -> Occurrences:
    nodes = find_frontier(corpus, forest, batch)
    after = nodes["start"].searchsorted(nodes["end"])
    limits = _Limits(settings.max_depth, settings.max_nodes, settings.max_size, settings.max_scope)
    gaps, stack = (
        np.empty(MAX_PHRASE_WORDS, np.int32),
        np.empty((2 * MAX_PHRASE_WORDS, 5), np.int64),
    )
    spans = np.empty(len(nodes), SPAN)
    for name, *_ in SPAN.descr:
        spans[name] = nodes[name]
    found = listed(spans, partial(_compose, nodes, after, limits, gaps, stack))
    if not settings.phrase_length:
        return found
    phrases = corpus.phrases(batch, settings.phrase_length, settings.phrase_length)
    return found.with_phrases(phrases.compress(~_is_among(phrases, spans)))


def _is_among(phrases: Array, constituents: Array) -> Array:
    """No two constituents have the same source words."""

    def keys(spans: Array) -> Array:
        return np.asarray(spans["start"].astype(np.int64) << 32) - spans["end"]

    if not len(constituents):
        return np.zeros(len(phrases), np.bool_)
    twins = constituents.take(keys(constituents).searchsorted(keys(phrases)), mode="clip")
    sides = [twins[name] == phrases[name] for name in ("start", "end", "left", "right")]
    return np.asarray(np.logical_and.reduce(sides))


@kernel
def _compose(
    nodes: Array, after: Array, limits: _Limits, gaps: Array, stack: Array, listing: Listing
) -> None:
    """`after[n]` is the first frontier node that is not inside `n`.

    The nodes inside a head are decided in source order. Each becomes a gap at once, and the choice
    of expanding it instead waits on the stack.
    """
    for head in range(len(nodes)):
        top = nodes[head]
        if max(top["end"] - top["start"], top["right"] - top["left"]) > MAX_PHRASE_WORDS:
            continue
        _push(stack[0], head + 1, 0, 0, top["size"], 1 + top["descendants"])
        waiting, is_shallow = 1, top["reach"] - top["level"] <= limits.depth
        while waiting:
            waiting -= 1
            choice = stack[waiting]
            at, n_gaps, scope, size, count = choice[0], choice[1], choice[2], choice[3], choice[4]
            edge = nodes[gaps[n_gaps - 1]]["end"] if n_gaps else top["start"]
            while at < after[head] and scope <= limits.scope:
                node = nodes[at]
                larger, more = size + node["size"], count + node["descendants"]
                fits = is_shallow and node["reach"] - top["level"] <= limits.depth
                if fits and larger <= limits.size and more <= limits.nodes:
                    _push(stack[waiting], at + 1, n_gaps, scope, larger, more)
                    waiting += 1
                scope += node["start"] == edge
                gaps[n_gaps], n_gaps = at, n_gaps + 1
                at, edge = after[at], node["end"]
            if scope + (edge == top["end"]) <= limits.scope:
                append(listing, head, gaps, n_gaps)


@inline
def _push(choice: Any, at: int, n_gaps: int, scope: int, size: int, count: int) -> None:
    choice[0], choice[1], choice[2], choice[3], choice[4] = at, n_gaps, scope, size, count
