"""Learnt rules over a node's label and its children's, which say which two children swap.

Judging children in pairs follows Jehl and others (2014).
"""

from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

import numpy as np

from slt.core.arrays import Array, offsets_of
from slt.core.stored import Stored
from slt.core.trees import Tree
from slt.decoder.order.moves import Moves, Sentences
from slt.decoder.order.patterns import compile_patterns, log_odds

_MOST_CHILDREN = 16  # More are no parse, and stay as they are.
_BOLDNESS = 0.7  # log odds in favour of a swap, since the search may still refuse it
_HEADS = ("head", "HD", "hd")

_PAIR = "label@parent label@left role@left label@right role@right"
_ROLES = "role@left role@right"
PATTERNS = compile_patterns(
    f"""apart; role@left apart; role@right apart; label@parent label@left; label@parent label@right;
    {_ROLES}; {_ROLES} apart; {_ROLES} size@left size@right; label@left label@right; {_PAIR};
    {_PAIR} apart; {_PAIR} role@parent; {_PAIR} label@parent+1 role@parent+1;
    {_PAIR} label@left-1; {_PAIR} label@left+1; {_PAIR} label@right-1; {_PAIR} label@right+1;
    {_ROLES} role@left-1 role@left+1; {_ROLES} role@right-1 role@right+1; {_ROLES} word@parent;
    {_ROLES} opening@parent; word@left role@left role@right; word@right {_ROLES};
    opening@left label@left label@right; opening@right label@left label@right;
    word@left word@right; size@left size@right""".split(";"),
    ("label", "role", "word", "opening", "size"),
    ("parent", "left", "right", "apart"),
)


@lru_cache(maxsize=1 << 17)
def _code(text: str) -> int:
    return crc32(text.encode()) >> 1


class Families:
    """A table with a row for each branching node, followed by one for each of its children."""

    def __init__(self, sentences: Sentences) -> None:
        self._rows: list[tuple[int, ...]] = []  # label, role, word, opening, start, end
        self._sizes: list[int] = []
        for tree, start in zip(sentences.trees, sentences.words.offsets.tolist(), strict=False):
            if tree:
                self._visit(tree, start)
        rows = np.array([*self._rows, (0,) * 6], np.int64)
        self.starts, self.ends = rows[:, 4], rows[:, 5]
        lengths = np.frexp(self.ends - self.starts)[1]
        self.table = np.column_stack([rows[:, :4], lengths]).astype(np.int32)

        sizes = np.array(self._sizes, np.int64)
        self.parents, self.sizes = offsets_of(sizes + 1)[:-1], sizes
        self.table[self.parents, :2] *= -1  # so that a first or last child's neighbour shows
        n_pairs = sizes * (sizes - 1) // 2
        self.first_pairs = offsets_of(n_pairs)
        parents = np.repeat(self.parents, n_pairs)
        numbers = np.arange(len(parents)) - np.repeat(self.first_pairs[:-1], n_pairs)
        rights, lefts = (parents + 1 + side[numbers] for side in _pairs(_MOST_CHILDREN))
        self.places = np.column_stack([parents, lefts, rights, np.minimum(rights - lefts, 4)])

    def _visit(self, node: Tree, start: int) -> tuple[int, ...]:
        label, role = _code(node.label), _code(node.function)
        if not node.children:
            return label, role, _code(node.word), _code(node.word), start, start + 1
        rows, end, head = [], start, -1
        for number, child in enumerate(node.children):
            rows.append(self._visit(child, end))
            end, head = rows[-1][5], number if child.function in _HEADS else head
        row = label, role, rows[head][2], rows[0][3], start, end
        if 1 < len(rows) <= _MOST_CHILDREN:
            self._rows += (row, *rows)
            self._sizes.append(len(rows))
        return row


@lru_cache
def _pairs(size: int) -> tuple[Array, ...]:
    """The later and the earlier of each two children. A smaller family's come first."""
    return np.tril_indices(size, -1)


@dataclass(frozen=True)
class TreeRules:
    weights: Array  # float32 [rule]
    kind, needs_trees = "trees", True

    def moves(self, sentences: Sentences) -> Moves:
        families, n_words = Families(sentences), len(sentences.words.values)
        odds = log_odds(self.weights, PATTERNS, families.table, families.places)
        firsts = families.first_pairs
        shifts, scores = np.zeros(n_words + 1, np.int64), np.zeros(n_words)
        for family in np.unique(firsts.searchsorted(np.flatnonzero(odds > -_BOLDNESS), "right")):
            size, parent = families.sizes[family - 1], families.parents[family - 1]
            own, (later, earlier) = odds[firsts[family - 1] : firsts[family]], _pairs(size)
            order = best_order(own + _BOLDNESS, size)
            rank = np.argsort(order)
            starts, ends = (x[parent + 1 :][:size] for x in (families.starts, families.ends))
            shift = starts[0] + offsets_of((ends - starts)[order])[rank] - starts
            shifts[starts] += shift
            shifts[ends] -= shift
            scores[starts] += np.bincount(earlier, own * (rank[later] < rank[earlier]), size)
        return Moves.of_order(np.argsort(np.arange(n_words) + shifts.cumsum()[:-1]), scores)

    def store(self) -> Stored:
        return Stored(arrays={"weights": self.weights})

    @classmethod
    def restore(cls, stored: Stored) -> "TreeRules":
        return cls(stored.arrays["weights"].reshape(-1))


def best_order(gains: Array, size: int) -> list[int]:
    """Moves one child at a time, while that gains. `gains` are those of swapping `_pairs`."""
    matrix = np.zeros((size, size))
    matrix[_pairs(size)] = gains
    ahead, order = (matrix - matrix.T).tolist(), list(range(size))  # [a][b]: a overtakes b
    while True:
        best = 1e-9, 0, 0
        for old, child in enumerate(order):
            for step, stop in ((-1, -1), (1, size)):
                gain = 0.0
                for new in range(old + step, stop, step):
                    gain -= step * ahead[child][order[new]]
                    if gain > best[0]:
                        best = gain, old, new
        if best[1] == best[2]:
            return order
        order.insert(best[2], order.pop(best[1]))
