"""The path of a lattice that is nearest to what was really said."""

from collections import defaultdict
from math import isqrt
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array
from slt.core.lattice import Lattice
from slt.core.text import bare, bare_tokens

_SHORTEST_BLOCK = 1024  # arcs

Rows = dict[int, Array]
"""By node: the fewest edits between a path to it and each prefix of the reference."""


class Oracle(NamedTuple):
    path: list[int]
    edits: int
    """Insertions, deletions and substitutions of bare words."""


def oracle_path(lattice: Lattice, reference: str) -> Oracle:
    """A path with the fewest edits from `reference`, whatever its score."""
    table = _Table(lattice, bare(reference))
    # Only the rows that cross into a block are kept, so that a whole talk fits in memory.
    size = max(_SHORTEST_BLOCK, isqrt(len(lattice.words)))
    arcs = range(len(lattice.words))
    blocks = [arcs[first : first + size] for first in arcs[::size]]
    rows, entering = {0: table.steps}, []
    for block in blocks:
        entering.append({n: row for n, row in rows.items() if n >= lattice.tails[block[0]]})
        rows = table.extended(entering[-1], block)
    node, length = lattice.final, len(table.steps) - 1
    edits = left = int(rows[node][length])

    path = []
    for block, first_rows in zip(reversed(blocks), reversed(entering), strict=True):
        if block is not blocks[-1]:
            rows = table.extended(first_rows, block)
        for arc in reversed(block):
            tail = lattice.tails[arc]
            if lattice.heads[arc] == node and (back := table.back(rows[tail], arc, length, left)):
                path.append(arc)
                node, (length, left) = tail, back
    return Oracle(path[::-1], edits)


class _Table:
    def __init__(self, lattice: Lattice, reference: list[str]) -> None:
        self.lattice = lattice
        self.steps = np.arange(len(reference) + 1, dtype=np.int32)
        self.ids: dict[str, int] = defaultdict(lambda: len(self.ids))
        self.reference = np.array([self.ids[word] for word in reference], np.int32)

    def extended(self, rows: Rows, arcs: range) -> Rows:
        rows = dict(rows)
        for arc in arcs:
            row, head = rows[self.lattice.tails[arc]], self.lattice.heads[arc]
            for token in bare_tokens(self.lattice.words[arc]):
                row = self._after(row, token)
            rows[head] = np.minimum(rows[head], row) if head in rows else row
        return rows

    def _after(self, row: Array, token: str) -> Array:
        new = row + 1
        np.minimum(new[1:], row[:-1] + (self.reference != self.ids[token]), out=new[1:])
        return np.minimum.accumulate(new - self.steps) + self.steps

    def back(self, row: Array, arc: int, length: int, edits: int) -> tuple[int, int] | None:
        """The prefix length and edits at an arc's tail, if it can give these at its head."""
        tokens = bare_tokens(self.lattice.words[arc])
        rows = [row]
        for token in tokens:
            rows.append(self._after(rows[-1], token))
        if rows.pop()[length] != edits:
            return None
        for token, before in zip(reversed(tokens), reversed(rows), strict=True):
            while before[length] + 1 != edits:  # else the token is an insertion
                length -= 1
                if before[length] + (self.reference[length] != self.ids[token]) == edits:
                    break
                edits -= 1
            edits = int(before[length])
        return length, edits
