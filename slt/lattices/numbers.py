"""Restates the numbers along every path of a lattice, keeping scores and times."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import Any

from slt.core.lattice import ARC_DETAILS, Lattice
from slt.core.numbers import OPENER, OTHER, TRIGGER, NumberReader
from slt.lattices.build import from_arcs
from slt.lattices.merging import Step, merge_steps

_MOST_RUNS = 200  # from one arc; a dense network of numbers has exponentially many

Node = tuple[Any, ...]


def restate_numbers(lattice: Lattice, reader: NumberReader) -> Lattice:
    """The same paths, on which each changed stretch is one arc. Its word may hold spaces."""
    roles = list(map(reader.role, lattice.words))
    if TRIGGER not in roles:
        return lattice
    leaving = defaultdict(list)
    for arc, tail in enumerate(lattice.tails):
        leaving[tail].append(arc)

    # A node is `closed` after a run: only words that could not have continued it leave from there.
    edges: list[tuple[Node, Node, Step]] = []
    nodes = {(0, False)}
    for arc, (tail, head) in enumerate(zip(lattice.tails, lattice.heads, strict=True)):
        origins = [(tail, False), (tail, True)] if roles[arc] == OTHER else [(tail, False)]
        origins = [origin for origin in origins if origin in nodes]
        step: Step = [arc], lattice.words[arc]
        options = [([step], (head, False))]
        if origins and roles[arc] >= OPENER:
            runs = list(_runs(lattice, arc, roles, leaving))
            if any(roles[member] == TRIGGER for run, _ in runs for member in run):
                options = [(_steps(lattice, run, roles, reader), end) for run, end in runs]
        for origin in origins:
            for steps, end in options:
                stops = [origin, *((None, len(edges), n) for n in range(1, len(steps))), end]
                edges += zip(stops, stops[1:], steps, strict=False)
                nodes.add(end)
    changed = any(word != lattice.words[arcs[0]] for _, _, (arcs, word) in edges)
    return _assemble(lattice, edges) if changed else lattice


def _runs(
    lattice: Lattice, first: int, roles: Sequence[int], leaving: dict[int, list[int]]
) -> Iterator[tuple[list[int], tuple[int, bool]]]:
    """The runs that begin with an arc, and the node at which each ends."""
    pending, count = deque([[first]]), 1
    while pending:
        run = pending.popleft()
        node = lattice.heads[run[-1]]
        further = [arc for arc in leaving[node] if roles[arc] != OTHER]
        count += len(further)
        if not further or count > _MOST_RUNS:
            yield run, (node, False)
            continue
        if len(further) < len(leaving[node]):
            yield run, (node, True)
        pending += ([*run, arc] for arc in further)


def _steps(
    lattice: Lattice, run: list[int], roles: Sequence[int], reader: NumberReader
) -> list[Step]:
    words = [lattice.words[arc] for arc in run]
    steps: list[Step] = [([arc], word) for arc, word in zip(run, words, strict=True)]
    if any(roles[arc] == TRIGGER for arc in run):
        for start, end, text in reversed(reader.restate(words)):
            steps[start:end] = [(run[start:end], text)]
    return steps


def _assemble(lattice: Lattice, edges: Sequence[tuple[Node, Node, Step]]) -> Lattice:
    tails, heads, steps = zip(*edges, strict=True)
    merged = merge_steps(lattice, steps, (), ())
    names = ("scores", *ARC_DETAILS, "id", "talk", "start", "end")
    fields = {name: getattr(merged, name) for name in names}
    return from_arcs(merged.words, tails, heads, (0, False), [(lattice.final, False)], **fields)
