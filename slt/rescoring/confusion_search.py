"""A beam search for the best paths through confusion networks, under two n-gram models."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of, row_numbers
from slt.core.intrinsics import home_slot, mix
from slt.core.jit import inline, kernel
from slt.core.sorting import sort_descending
from slt.lm.table import NgramTable, advance, begin_state
from slt.rescoring.confusion import Networks
from slt.rescoring.ngrams import LOWEST_UNKNOWN
from slt.rescoring.scorers import best_of_each

STATES = 32
"""Besides the `k` best paths, the best one into each of this many n-gram states lives on."""

_PATH = np.dtype(
    [
        ("score", np.float64),
        ("digest", np.uint64),  # of its words
        ("log_probs", np.float64, 2),
        ("states", np.int32, 2),
        ("before", np.int32),
        ("arc", np.int32),
    ]
)
_SEEN = np.dtype([("key", np.uint64), ("stamp", np.int64)])


class _Reader(NamedTuple):
    table: NgramTable
    words: Ragged  # by arc
    weight: float


class _Graph(NamedTuple):
    first_slots: Array
    first_arcs: Array
    labels: Array
    scores: Array  # float64 [arcs]
    readers: tuple[_Reader, _Reader]


class _Room(NamedTuple):
    paths: Array  # _PATH; the beam after each slot of one network
    offers: Array  # _PATH; all extensions by one slot
    ranks: Array  # float64, to sort them by
    order: Array
    seen: Array  # _SEEN


class Paths(NamedTuple):
    """Segment `i` has rows `offsets[i]` to `offsets[i + 1]`: best first, with distinct words."""

    offsets: Array
    scores: Array
    arcs: Ragged
    log_probs: Array  # float64 [paths, `Networks.readings`]


def search(networks: Networks, arc_scores: Array, weights: Sequence[float], k: int) -> Paths:
    """The `k` best paths of the union of each segment's networks. `weights` are the readings'."""
    readers = [
        _Reader(model.table, words, float(weight))
        for (model, words), weight in zip(networks.readings, weights, strict=True)
    ]
    small = readers[0].words
    silent = readers[0]._replace(words=small._replace(offsets=np.zeros_like(small.offsets)))
    both = readers[0], (*readers, silent)[1]
    graph = _Graph(networks.first_slots, networks.first_arcs, networks.labels, arc_scores, both)

    lengths, width = np.diff(networks.first_slots), k + STATES
    most = width * int(np.diff(networks.first_arcs).max())
    room = _Room(
        np.zeros(1 + width * lengths.max(), _PATH),
        np.zeros(most, _PATH),
        np.zeros(most),
        np.zeros(most, np.int64),
        np.zeros(4 * most, _SEEN),
    )
    ends = np.zeros(len(lengths) * k, _PATH)
    ends["arc"] = -1
    offsets = offsets_of(np.repeat(lengths, k))
    arcs = Ragged(offsets, np.zeros(offsets[-1], np.int32))
    segments = row_numbers(networks.first_networks)
    _search(graph, segments, k, room, ends, arcs)

    rows = np.flatnonzero(ends["arc"] >= 0)
    rows = rows[np.argsort(-ends["score"][rows], kind="stable")]
    rows = np.sort(rows[np.unique(ends["digest"][rows], return_index=True)[1]])
    best = best_of_each(offsets_of(np.bincount(segments[rows // k])), ends["score"][rows], k)
    rows = rows[best.values]
    log_probs = ends["log_probs"][rows, : len(readers)]
    return Paths(best.offsets, ends["score"][rows], arcs.take(rows), log_probs)


@kernel
def _search(graph: _Graph, segments: Array, k: int, room: _Room, ends: Array, arcs: Ragged) -> None:
    """Network `n` fills rows of `ends` and `arcs` from `n * k`, as far as it has paths."""
    start = room.paths[0]
    for model in range(2):
        start["states"][model] = begin_state(graph.readers[model].table)
    for network in range(len(segments)):
        start["digest"] = mix(0, segments[network])
        first, end = 0, 1
        for slot in range(graph.first_slots[network], graph.first_slots[network + 1]):
            n_offers = 0
            for before in range(first, end):
                for arc in range(graph.first_arcs[slot], graph.first_arcs[slot + 1]):
                    room.offers[n_offers] = room.paths[before]
                    offer = room.offers[n_offers]
                    _extend(graph, offer, before, arc)
                    room.ranks[n_offers], room.order[n_offers] = offer["score"], n_offers
                    n_offers += 1
            first, end = end, _prune(room, n_offers, k, end, slot + 1)
        for rank in range(min(k, end - first)):
            row, path = network * k + rank, first + rank
            ends[row] = room.paths[path]
            for position in range(arcs.offsets[row + 1] - 1, arcs.offsets[row] - 1, -1):
                arcs.values[position], path = room.paths[path]["arc"], room.paths[path]["before"]


@inline
def _extend(graph: _Graph, path: Any, before: int, arc: int) -> None:
    path["before"], path["arc"] = before, arc
    path["score"] += graph.scores[arc]
    if graph.labels[arc] >= 0:
        path["digest"] = mix(path["digest"], graph.labels[arc])
    for model in range(2):
        table, words, weight = graph.readers[model]
        for word in words.values[words.offsets[arc] : words.offsets[arc + 1]]:
            found, path["states"][model] = advance(table, path["states"][model], word)
            log_prob = max(np.float64(found), LOWEST_UNKNOWN)
            path["log_probs"][model] += log_prob
            path["score"] += weight * log_prob


@inline
def _prune(room: _Room, n_offers: int, k: int, first: int, stamp: int) -> int:
    """Put the offers that live on into `room.paths` from `first`, and return where they end."""
    sort_descending(room.ranks, room.order, n_offers)
    end, n_states = first, 0
    for number in room.order[:n_offers]:
        offer = room.offers[number]
        if _is_new(room.seen, offer["digest"], stamp):
            state = mix(mix(1 << 40, offer["states"][0]), offer["states"][1])
            leads = n_states < STATES and _is_new(room.seen, state, stamp)
            if leads or end - first < k:
                room.paths[end] = offer
                end, n_states = end + 1, n_states + leads
    return end


@inline
def _is_new(seen: Array, key: Any, stamp: int) -> bool:
    slot = home_slot(key, len(seen))
    while seen[slot]["stamp"] == stamp:
        if seen[slot]["key"] == key:
            return False
        slot = slot + 1 if slot + 1 < len(seen) else 0
    seen[slot]["key"], seen[slot]["stamp"] = key, stamp
    return True
