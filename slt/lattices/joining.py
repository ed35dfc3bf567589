"""Putting lattices end to end, and adding words between their nodes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain
from typing import Any

from slt.core.lattice import ARC_DETAILS, Lattice
from slt.lattices.paths import best_path


def concatenate(lattices: Sequence[Lattice]) -> Lattice:
    """Each path of the first, followed by each of the next, and so on. It has the first's id."""
    if len(lattices) == 1:
        return lattices[0]
    tails: list[int] = []
    heads: list[int] = []
    for lattice in lattices:
        shift = heads[-1] if heads else 0
        tails += [shift + tail for tail in lattice.tails]
        heads += [shift + head for head in lattice.heads]
    columns: dict[str, Any] = {
        name: list(chain.from_iterable(_column(lattice, name) for lattice in lattices))
        for name in ("words", *ARC_DETAILS)
        if any(getattr(lattice, name) is not None for lattice in lattices)
    }
    scores = {
        name: [x for one in lattices for x in one.scores.get(name) or [0.0] * len(one.words)]
        for name in dict.fromkeys(name for lattice in lattices for name in lattice.scores)
    }
    end = lattices[-1].end
    return replace(lattices[0], tails=tails, heads=heads, scores=scores, end=end, **columns)


def _column(lattice: Lattice, name: str) -> Sequence[Any]:
    if (column := getattr(lattice, name)) is not None:
        return column
    return lattice.words if name == "written" else [None] * len(lattice.words)


def with_word_times(lattice: Lattice) -> Lattice:
    """Where only the segment has times, share them out by the letters of its best path."""
    start, end = lattice.start, lattice.end
    if lattice.starts is not None or start is None or end is None:
        return lattice
    letters = [0] * (lattice.final + 1)  # by node: those of the arc that enters it
    for arc in best_path(lattice):
        letters[lattice.heads[arc]] = len(lattice.words[arc])
    pace = (end - start) / (sum(letters) or 1)
    times = [round(start + pace * count, 6) for count in accumulate(letters)]
    starts, ends = ([times[node] for node in nodes] for nodes in (lattice.tails, lattice.heads))
    return replace(lattice, starts=starts, ends=ends)


def insert_words(lattice: Lattice, words: Mapping[int, str]) -> Lattice:
    """Give every path through a node the word for that node, which is unwritten and scores 0."""
    n_arcs = len(lattice.words)
    if not (n_arcs and words):
        return lattice
    leaving = list(accumulate(1 + (node in words) for node in range(lattice.final + 1)))
    entering = [0, *leaving]
    rows = [
        (leaving[tail] - 1, arc, entering[head])
        for arc, (tail, head) in enumerate(zip(lattice.tails, lattice.heads, strict=True))
    ]
    rows += [(entering[node], n_arcs + n, entering[node] + 1) for n, node in enumerate(words)]
    tails, arcs, heads = zip(*sorted(rows), strict=True)
    added = Lattice.from_words(list(words.values()), written=[""] * len(words), end=lattice.end)
    return concatenate([lattice, added]).select(arcs, tails, heads)
