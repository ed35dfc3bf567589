"""The last steps of reading a graph: thinning it, and making its scores log posteriors."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from slt.asr_nbest.source import Source
from slt.asr_nbest.words import nothing_said
from slt.core.lattice import ASR, Lattice
from slt.lattices.build import from_slots, log_add
from slt.lattices.paths import best_path
from slt.lattices.prune import prune

DENSE_ARCS = 500
"""A lattice of up to this many arcs is never thinned."""

BEAM = 10.0
ARCS_PER_BEST_ARC = 50


def thinned(source: Source, lattice: Lattice) -> Lattice:
    """A dense lattice without its unlikely arcs. The best path stays."""
    if len(lattice.words) <= DENSE_ARCS or not source.options.prune:
        return lattice
    kept = prune(lattice, BEAM)
    if len(kept.words) > DENSE_ARCS:
        kept = prune(kept, max_arcs=max(DENSE_ARCS, ARCS_PER_BEST_ARC * len(best_path(kept))))
    if kept is not lattice:
        source.note(
            f"Lattices of over {DENSE_ARCS} arcs were pruned to a beam of {BEAM:g} and at most "
            f"{ARCS_PER_BEST_ARC} times their best path's arcs; --no-prune keeps them whole."
        )
    return kept


def normalised(lattice: Lattice) -> Lattice:
    """The same ranking of paths, with the probabilities that leave each node adding up to one."""
    if not any(lattice.words):
        return nothing_said(id=lattice.id, talk=lattice.talk, start=lattice.start, end=lattice.end)
    arcs = list(zip(lattice.tails, lattice.heads, lattice.scores[ASR], strict=True))
    onward = [0.0] * (lattice.final + 1)  # by node, the log of all ways to the end
    last = -1
    for tail, head, score in reversed(arcs):
        way = score + onward[head]
        onward[tail] = log_add(onward[tail], way) if tail == last else way
        last = tail
    scores = [score + onward[head] - onward[tail] for tail, head, score in arcs]
    return replace(lattice, scores={ASR: scores})


def network(
    source: Source, words: Sequence[str], sizes: Sequence[int], logs: Sequence[float], **fields: Any
) -> Lattice:
    """The finished confusion network of `from_slots`."""
    return normalised(thinned(source, from_slots(words, sizes, scores={ASR: logs}, **fields)))
