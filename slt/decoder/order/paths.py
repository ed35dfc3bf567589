"""Adds moves to a lattice as further paths, and puts their translations back in spoken order."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, span_positions
from slt.core.engine import Constraints, KBestLists
from slt.core.lattice import Lattice

ORDER, MOVES = "preorder", "preorder_moves"
"""The arc scores: the log odds of a path's moves, and their number."""

Move = tuple[int, Sequence[int], float]  # a start, an order and log odds, as in `Moves`
_Node = tuple[int, int]  # the old node that it is level with, and 0 or a number of its own


class Branched(NamedTuple):
    lattice: Lattice
    constraints: Constraints
    origins: Sequence[int]
    """For each arc, the one that it copies."""


def with_moves(
    lattice: Lattice, given: Constraints, path: Sequence[int], moves: Iterable[Move]
) -> Branched:
    """The lattice with a detour from `path` for each move of its words that crosses no wall.

    Detours share the arcs before their first step back, and those after it. That step has the
    scores, so no path arises but by taking whole moves.
    """
    tails, heads = lattice.tails, lattice.heads
    nodes = [0, *(heads[arc] for arc in path)]
    # A word moves with the empty arcs before it.
    bounds = [0, *(place for place, arc in enumerate(path, 1) if lattice.words[arc])]
    added: list[tuple[_Node, _Node, int, float, float]] = []
    shared: dict[tuple[_Node, int, int], _Node] = {}

    def follow(node: _Node, level: int, places: Sequence[int], step: int) -> _Node:
        for place in places:
            level += step
            if (onward := shared.get((node, place, step))) is None:
                onward = shared[node, place, step] = nodes[level], len(shared) + 1
                ends = (node, onward) if step > 0 else (onward, node)
                added.append((*ends, path[place], 0.0, 0.0))
            node = onward
        return node

    for start, order, odds in moves:
        first, last = bounds[start], bounds[start + len(order)]
        if not any(nodes[first] < wall < nodes[last] for wall in given.walls):
            places = [place for word in order for place in range(bounds[word], bounds[word + 1])]
            back = next(n for n, (one, other) in enumerate(pairwise(places), 1) if other < one)
            tail = follow((nodes[first], 0), first, places[:back], 1)
            head = follow((nodes[last], 0), last, places[:back:-1], -1)
            added.append((tail, head, path[places[back]], odds, 1.0))
    if not added:
        return Branched(lattice, given, range(len(tails)))

    added += [((tails[arc], 0), (heads[arc], 0), arc, 0.0, 0.0) for arc in range(len(tails))]
    added.sort()
    new_tails, new_heads, origins, odds_column, counts = zip(*added, strict=True)
    number = {node: n for n, node in enumerate(dict.fromkeys([*new_tails, (lattice.final, 0)]))}
    new = lattice.select(origins, *([number[n] for n in ends] for ends in (new_tails, new_heads)))
    fixed = given.translations
    required = replace(
        given,
        translations={arc: fixed[old] for arc, old in enumerate(origins) if old in fixed},
        walls=[number[wall, 0] for wall in given.walls],
    )
    scores = {**new.scores, ORDER: odds_column, MOVES: counts}
    return Branched(replace(new, scores=scores), required, origins)


def in_spoken_order(lists: KBestLists, paths: Ragged) -> KBestLists:
    """`paths` are those of `lists`, with the arcs' old numbers."""
    rows = paths.row_numbers()
    rank = np.argsort(rows << 32 | paths.values, kind="stable")
    spoken = np.empty(len(rank), np.int32)  # the position that each word of a path had
    spoken[rank] = np.arange(len(rank)) - paths.offsets[rows]
    links = lists.alignments.values.copy()
    links[:, 0] = spoken[links[:, 0] + np.repeat(paths.offsets[:-1], lists.alignments.lengths)]
    phrases, rules = _unbroken_phrases(lists, spoken)
    return replace(
        lists,
        paths=paths._replace(values=paths.values[rank]),
        alignments=lists.alignments._replace(values=links),
        phrases=phrases,
        rules=rules,
    )


def _unbroken_phrases(lists: KBestLists, spoken: Array) -> tuple[Ragged, Ragged | None]:
    """A phrase whose words were not spoken together becomes one for each run of them.

    The longest run has the translation and the rule; the others have neither.
    """
    spans, n_phrases = lists.phrases.values, len(lists.phrases.values)
    lengths = (spans[:, 1] - spans[:, 0]).astype(np.int64)
    firsts = spans[:, 0] + np.repeat(lists.paths.offsets[:-1], lists.phrases.lengths)
    owners = np.repeat(np.arange(n_phrases), lengths)
    positions = spoken[span_positions(firsts, lengths)]
    keys = np.sort(owners << 32 | positions, kind="stable")
    runs = np.flatnonzero(np.diff(keys, prepend=-2) != 1)
    empty = np.flatnonzero(lengths == 0)
    sizes = np.append(np.diff(runs, append=len(keys)), 0 * empty)
    keys = np.append(keys[runs], empty << 32 | spans[empty, 0])
    rank = np.argsort(keys >> 32 << 32 | (1 << 31) - sizes, kind="stable")
    owners, starts, sizes = keys[rank] >> 32, keys[rank] & 0xFFFFFFFF, sizes[rank]

    further = np.diff(owners, prepend=-1) == 0
    values = spans[owners]
    values[:, 0], values[:, 1] = starts, starts + sizes
    values[further, 2] = values[further, 3]
    offsets, rules = owners.searchsorted(lists.phrases.offsets), lists.rules
    if rules and np.array_equal(rules.offsets, lists.phrases.offsets):
        rules = Ragged(offsets, np.where(further, -1, rules.values[owners]))
    return Ragged(offsets, values), rules
