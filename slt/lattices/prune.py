"""Thinning a lattice to its likeliest arcs."""

from collections.abc import Iterator, Sequence
from math import inf

from slt.core.lattice import Lattice
from slt.lattices.build import subgraph
from slt.lattices.paths import arc_scores, best_from_start, best_path, best_to_end

_ROUNDING = 1e-9


def prune(
    lattice: Lattice, beam: float = inf, max_nodes: int | None = None, max_arcs: int | None = None
) -> Lattice:
    """Keep the arcs that lie on a path within `beam` (natural log) of the best one.

    Arcs are admitted best first, until one would take the lattice past `max_nodes` (start and end
    included) or `max_arcs`. The best path survives even if it alone is past them.
    """
    tails = lattice.tails
    node_limit = lattice.final + 1 if max_nodes is None else max_nodes
    arc_limit = len(tails) if max_arcs is None else max_arcs
    fits = lattice.final < node_limit and len(tails) <= arc_limit
    if lattice.is_linear or (fits and beam == inf):
        return lattice
    kept = best_path(lattice)
    n_nodes = len(kept) + 1
    for loss, arcs in detours(lattice, kept.copy()):
        n_nodes += len(arcs) - 1
        if loss > beam + _ROUNDING or n_nodes > node_limit or len(kept) + len(arcs) > arc_limit:
            break
        kept += arcs
    return lattice if len(kept) == len(tails) else subgraph(lattice, sorted(kept))


def detours(lattice: Lattice, path: Sequence[int]) -> Iterator[tuple[float, list[int]]]:
    """Every arc off the best `path`, once, in chains that lead from a node seen so far to another.

    They come best first, each with how far its best whole path scores below `path`.
    """
    tails, heads = lattice.tails, lattice.heads
    before, after = best_from_start(lattice), best_to_end(lattice)
    losses = [
        after.scores[0] - (before.scores[tail] + score + after.scores[head])
        for tail, head, score in zip(tails, heads, arc_scores(lattice), strict=True)
    ]
    seen, nodes = set(path), {0, *(heads[arc] for arc in path)}
    for arc in sorted(range(len(tails)), key=losses.__getitem__):
        if arc in seen:
            continue
        chain = [arc]
        for ends, best in ((tails, before), (heads, after)):
            node = ends[arc]
            while node not in nodes:
                nodes.add(node)
                chain.append(best.arcs[node])
                node = ends[best.arcs[node]]
        seen.update(chain)
        yield losses[arc], sorted(chain)
