"""Thinning a lattice to its likeliest arcs."""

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
    tails, heads = lattice.tails, lattice.heads
    node_limit = lattice.final + 1 if max_nodes is None else max_nodes
    arc_limit = len(tails) if max_arcs is None else max_arcs
    fits = lattice.final < node_limit and len(tails) <= arc_limit
    if lattice.is_linear or (fits and beam == inf):
        return lattice
    before, after = best_from_start(lattice), best_to_end(lattice)
    losses = [
        after.scores[0] - (before.scores[tail] + score + after.scores[head])
        for tail, head, score in zip(tails, heads, arc_scores(lattice), strict=True)
    ]
    kept = set(best_path(lattice))
    nodes = {0, *(heads[arc] for arc in kept)}
    for arc in sorted(range(len(tails)), key=losses.__getitem__):
        if losses[arc] > beam + _ROUNDING:
            break
        if arc in kept:
            continue
        # An arc comes with the rest of its best path, as far as that is not here yet.
        new_arcs, new_nodes = [arc], []
        for ends, best in ((tails, before), (heads, after)):
            node = ends[arc]
            while node not in nodes:
                new_nodes.append(node)
                new_arcs.append(best.arcs[node])
                node = ends[best.arcs[node]]
        if len(nodes) + len(new_nodes) > node_limit or len(kept) + len(new_arcs) > arc_limit:
            break
        kept.update(new_arcs)
        nodes.update(new_nodes)
    return lattice if len(kept) == len(tails) else subgraph(lattice, sorted(kept))
