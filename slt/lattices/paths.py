"""The recogniser's best paths through a lattice, and the posteriors of its arcs."""

from collections.abc import Sequence
from heapq import heappop, heappush
from math import exp, inf
from typing import Any, NamedTuple

from slt.core.errors import SltError
from slt.core.lattice import ASR, Lattice
from slt.lattices.build import log_add, merge_paths


class Viterbi(NamedTuple):
    """For each node, its best way to one end of the lattice: the score, and the arc to take."""

    scores: list[float]
    arcs: list[int]


def arc_scores(lattice: Lattice) -> Sequence[float]:
    return lattice.scores.get(ASR) or [0.0] * len(lattice.words)


def best_to_end(lattice: Lattice) -> Viterbi:
    """Of equal ways, the earlier arc wins."""
    arcs = range(len(lattice.words))[::-1]
    return _viterbi(lattice, arcs, lattice.heads, lattice.tails, lattice.final)


def best_from_start(lattice: Lattice) -> Viterbi:
    return _viterbi(lattice, range(len(lattice.words)), lattice.tails, lattice.heads, 0)


def _viterbi(
    lattice: Lattice, arcs: range, near: Sequence[int], far: Sequence[int], origin: int
) -> Viterbi:
    scores = arc_scores(lattice)
    best, chosen = [-inf] * (lattice.final + 1), [-1] * (lattice.final + 1)
    best[origin] = 0.0
    for arc in arcs:
        score = scores[arc] + best[near[arc]]
        if score >= best[far[arc]]:
            best[far[arc]], chosen[far[arc]] = score, arc
    return Viterbi(best, chosen)


def best_path(lattice: Lattice) -> list[int]:
    """The arcs, empty ones included, of the path that the recogniser scores highest."""
    if lattice.is_linear:
        return list(range(len(lattice.words)))
    onward, path, node = best_to_end(lattice).arcs, [], 0
    while (arc := onward[node]) >= 0:
        path.append(arc)
        node = lattice.heads[arc]
    return path


def n_best(lattice: Lattice, n: int) -> list[list[int]]:
    """The best path of each of the `n` best distinct word sequences, best first."""
    if n < 1:
        raise SltError(f"the number of best paths must be 1 or more, not {n}")
    if n == 1 or lattice.is_linear:
        return [best_path(lattice)]
    words, heads, scores = lattice.words, lattice.heads, arc_scores(lattice)
    best, onward = best_to_end(lattice)
    detours: list[list[tuple[float, int]]] = [[] for _ in best]  # by node: (loss, arc)
    for arc, tail in enumerate(lattice.tails):
        if arc != onward[tail]:
            detours[tail].append((best[tail] - (scores[arc] + best[heads[arc]]), arc))

    # A* with exact estimates: take the cheapest detour, then the best arcs. The first visit to a
    # node with given words is the best one, so a later visit can only give duplicates.
    prefixes: dict[tuple[int, str], int] = {}
    visited: set[tuple[int, int]] = set()
    paths: list[list[int]] = []
    agenda: list[tuple[float, int, int, int, Any]] = []  # loss, order, arc, prefix, linked arcs
    trail: Any = None
    loss, arc, prefix, pushed = 0.0, -1, 0, 0
    while True:
        node = 0
        while True:
            if arc >= 0:
                node, trail = heads[arc], (arc, trail)
                if words[arc]:
                    prefix = prefixes.setdefault((prefix, words[arc]), len(prefixes) + 1)
            if (node, prefix) in visited:
                break
            visited.add((node, prefix))
            for extra, detour in detours[node]:
                pushed += 1
                heappush(agenda, (loss + extra, pushed, detour, prefix, trail))
            if (arc := onward[node]) < 0:
                paths.append(_unlinked(trail))
                break
        if len(paths) == n or not agenda:
            return paths
        loss, _, arc, prefix, trail = heappop(agenda)


def _unlinked(trail: Any) -> list[int]:
    path = []
    while trail:
        arc, trail = trail
        path.append(arc)
    return path[::-1]


def keep_best(lattice: Lattice, n: int) -> Lattice:
    """The lattice of the `n_best` paths and no others. Arcs keep their scores and details."""
    paths = n_best(lattice, n)
    if lattice.is_linear:
        return lattice
    if len(paths) == 1:
        return lattice.along(paths[0])
    arcs, tails, heads, _ = merge_paths(dict.fromkeys(map(tuple, paths), 0.0))
    return lattice.select(arcs, tails, heads)


def posteriors(lattice: Lattice, scale: float = 1.0) -> list[float]:
    """The probability that each arc is on the true path, with scores multiplied by `scale`."""
    scores = [scale * score for score in arc_scores(lattice)]
    arcs = list(zip(lattice.tails, lattice.heads, scores, strict=True))
    forward, backward = [0.0] + [-inf] * lattice.final, [-inf] * lattice.final + [0.0]
    for tail, head, score in arcs:
        forward[head] = log_add(forward[head], forward[tail] + score)
    for tail, head, score in reversed(arcs):
        backward[tail] = log_add(backward[tail], backward[head] + score)
    return [
        exp(min(0.0, forward[tail] + score + backward[head] - backward[0]))
        for tail, head, score in arcs
    ]
