"""Forward-backward over the marks that an n-gram model of punctuated text may hide between words.

An n-gram cannot see from a sentence's end to its first words, which are what tell a question. So
a boundary token names the kinds of both its sentences, and a path carries the kind it is in.
"""

import math
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, frozen
from slt.core.intrinsics import prefetch
from slt.core.jit import inline, kernel, subroutine
from slt.enrich.marks import COMMA, FULL_STOP, N_MARKS, NONE, QUESTION
from slt.lm.table import NgramTable, advance, begin_state, prefetch_advance

BEAM = 1e-3
"""Paths less likely than this share of the best one at the same word are dropped."""

_NODE = np.dtype(
    [
        ("forward", np.float64),
        ("onward", np.float64),
        ("posterior", np.float64),
        ("state", np.int32),
        ("kind", np.int32),
    ]
)  # `onward` is `forward` with the next word's probability
_ARC = np.dtype(
    [("forward", np.float64), ("source", np.int32), ("target", np.int32), ("cell", np.int64)]
)  # `cell` is the word's position times N_MARKS, plus the mark
_ARCS_PER_WORD = 24  # a first guess
_MOST_EVENTS = 4  # nothing, a comma, or a boundary before either kind of sentence


class Events(NamedTuple):
    """The hidden tokens. A sentence's kind is 0 for a statement and 1 for a question."""

    comma: int
    boundaries: Array  # int32 [kind that ends, kind that begins]
    weights: Array  # float64 [N_MARKS], a positive factor on a path for each such mark in it


def mark_posteriors(
    table: NgramTable, events: Events, segments: Ragged, allowed: Array, beam: float = BEAM
) -> Array:
    """The probability of each mark after each word, as float64 [words, N_MARKS].

    `allowed` (uint8 [words]) has bit `m` set where mark `m` may follow, and is never 0. Where it
    allows just one of the two sentence marks, that mark ends a sentence of either kind.
    """
    posteriors = np.zeros(len(allowed) * N_MARKS)
    inputs = frozen(segments.offsets), frozen(segments.values), frozen(allowed)
    capacity = _ARCS_PER_WORD * (int(segments.lengths.max(initial=0)) + 1)
    done = 0
    while done < segments.n_rows:
        nodes, arcs = np.empty(capacity + 2, _NODE), np.empty(capacity, _ARC)
        done = _fill_posteriors(table, events, *inputs, beam, done, nodes, arcs, posteriors)
        capacity *= 2
    return posteriors.reshape(-1, N_MARKS)


@kernel
def _fill_posteriors(
    table: NgramTable,
    events: Events,
    offsets: Array,
    words: Array,
    allowed: Array,
    beam: float,
    first: int,
    nodes: Array,
    arcs: Array,
    posteriors: Array,
) -> int:
    """Do the segments from `first` on. Returns the first one for which `arcs` is too short."""
    for segment in range(first, len(offsets) - 1):
        start, end = offsets[segment], offsets[segment + 1]
        n_arcs = _forward(table, events, words[start:end], allowed[start:end], beam, nodes, arcs)
        if n_arcs < 0:
            return segment
        _backward(nodes, arcs[:n_arcs], posteriors[start * N_MARKS : end * N_MARKS])
    return len(offsets) - 1


@subroutine
def _forward(
    table: NgramTable,
    events: Events,
    words: Array,
    allowed: Array,
    beam: float,
    nodes: Array,
    arcs: Array,
) -> int:
    """Build the trellis, a layer of nodes per word. Returns the number of arcs, or -1."""
    layer = n_nodes = n_arcs = 0
    for kind in range(2):
        log_prob, state = advance(table, begin_state(table), events.boundaries[0, kind])
        _, n_nodes = _reach(nodes, layer, n_nodes, state, kind, math.exp(log_prob))
    for position in range(len(words)):
        next_layer = n_nodes
        if n_arcs + _MOST_EVENTS * (next_layer - layer) > len(arcs):
            return -1
        best = _read_word(table, nodes[layer:next_layer], words[position], beam)
        for source in range(layer, next_layer):
            share, after_word = nodes[source]["onward"] / best, nodes[source]["state"]
            if share <= beam:
                continue
            for event in range(_MOST_EVENTS):
                mark, token, kind = _event(events, event, nodes[source]["kind"], allowed[position])
                if not allowed[position] >> mark & 1:
                    continue
                forward, state = share * events.weights[mark], after_word
                if mark != NONE:
                    log_prob, state = advance(table, after_word, token)
                    forward *= math.exp(log_prob)
                arc = arcs[n_arcs]
                arc["target"], n_nodes = _reach(nodes, next_layer, n_nodes, state, kind, forward)
                arc["source"], arc["forward"] = source, forward
                arc["cell"] = position * N_MARKS + mark
                n_arcs += 1
        layer = next_layer
    _normalise(nodes[layer:n_nodes])
    return n_arcs


@inline
def _read_word(table: NgramTable, layer: Array, word: int, beam: float) -> float:
    """Move the nodes' states past a word, and set their `onward` mass. Returns the greatest."""
    floor = best = 0.0
    for number in range(len(layer)):
        floor = max(floor, beam * layer[number]["forward"])
        prefetch_advance(table, layer[number]["state"], word)
    for number in range(len(layer)):
        node = layer[number]
        node["onward"] = 0.0
        if node["forward"] >= floor:
            log_prob, node["state"] = advance(table, node["state"], word)
            node["onward"] = node["forward"] * math.exp(log_prob)
            best = max(best, node["onward"])
            prefetch(table.states, node["state"])
    return best


@inline
def _event(events: Events, event: int, kind: int, allowed: int) -> tuple[int, int, int]:
    """The mark and token of an event in a sentence of this kind, and the kind after it."""
    if event <= COMMA:
        return event, events.comma, kind
    mark = FULL_STOP + kind
    if not allowed >> mark & 1:
        mark = QUESTION - kind
    return mark, events.boundaries[mark - FULL_STOP, event - FULL_STOP], event - FULL_STOP


@inline
def _reach(
    nodes: Array, layer: int, n_nodes: int, state: int, kind: int, forward: float
) -> tuple[int, int]:
    """Add to a node of the last layer, which may be new. Returns it and the number of nodes."""
    for number in range(layer, n_nodes):
        if nodes[number]["state"] == state and nodes[number]["kind"] == kind:
            nodes[number]["forward"] += forward
            return number, n_nodes
    node = nodes[n_nodes]
    node["state"], node["kind"], node["forward"], node["posterior"] = state, kind, forward, 0.0
    return n_nodes, n_nodes + 1


@inline
def _normalise(layer: Array) -> None:
    total = 0.0
    for number in range(len(layer)):
        total += layer[number]["forward"]
    for number in range(len(layer)):
        layer[number]["posterior"] = layer[number]["forward"] / total


@subroutine
def _backward(nodes: Array, arcs: Array, posteriors: Array) -> None:
    """Share each node's posterior among the arcs into it, as they shared its forward mass."""
    for number in range(len(arcs) - 1, -1, -1):
        arc = arcs[number]
        target = nodes[arc["target"]]
        if target["posterior"] > 0:
            posterior = target["posterior"] * arc["forward"] / target["forward"]
            nodes[arc["source"]]["posterior"] += posterior
            posteriors[arc["cell"]] += posterior
