"""Offers an engine the source in the orders that rules suggest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np

from slt.core.arrays import offsets_of
from slt.core.engine import Constraints, Engine, KBestLists, Weights
from slt.core.lattice import Lattice
from slt.core.progress import log
from slt.core.tree_fitting import fit_tree
from slt.core.trees import Tree
from slt.core.vocabulary import Vocabulary
from slt.decoder.order.moves import Rules, Sentences
from slt.decoder.order.paths import MOVES, ORDER, Branched, Move, in_spoken_order, with_moves
from slt.decoder.order.reverse import original_paths
from slt.lattices.paths import best_path

STARTING_WEIGHTS = {ORDER: 0.6, MOVES: 0.9}
"""Of the arc scores, which the inner engine must have as features."""

_SENTENCE_ENDS = (".", "?")


@dataclass(frozen=True)
class PreorderingEngine:
    """Takes and gives everything in spoken order. Moves are found along the best path."""

    inner: Engine
    rules: Rules

    @property
    def weights(self) -> Weights:
        return self.inner.weights

    def with_weights(self, weights: Weights) -> "PreorderingEngine":
        return replace(self, inner=self.inner.with_weights(weights))

    def decode(
        self,
        lattices: Sequence[Lattice],
        k: int = 1,
        constraints: Sequence[Constraints] | None = None,
    ) -> KBestLists:
        branched = self.branched(lattices, constraints)
        lists = self.inner.decode(
            [one.lattice for one in branched], k, [one.constraints for one in branched]
        )
        return in_spoken_order(lists, original_paths(lists, [one.origins for one in branched]))

    def branched(
        self, lattices: Sequence[Lattice], constraints: Sequence[Constraints] | None = None
    ) -> list[Branched]:
        """What the inner engine is given."""
        paths = list(map(best_path, lattices))
        required = constraints or [Constraints()] * len(lattices)
        return list(map(with_moves, lattices, required, paths, self._moves(lattices, paths)))

    def _moves(self, lattices: Sequence[Lattice], paths: list[list[int]]) -> list[list[Move]]:
        pairs = zip(lattices, paths, strict=True)
        texts = [[word for arc in path if (word := one.words[arc])] for one, path in pairs]
        if self.rules.needs_trees:
            spans = [(number, 0, len(text)) for number, text in enumerate(texts)]
            trees = list(map(_tree_of, lattices, texts))
        else:
            spans = [(n, *span) for n, text in enumerate(texts) for span in _sentences(text)]
            trees = []
        vocabulary = Vocabulary()
        words = vocabulary.add_sentences([texts[number][a:b] for number, a, b in spans])
        starts, orders, odds = self.rules.moves(Sentences(words, vocabulary.words, trees))
        bounds = offsets_of(map(len, texts))
        rows = bounds.searchsorted(starts, "right") - 1
        firsts = bounds[rows]
        orders = orders._replace(values=orders.values - np.repeat(firsts, orders.lengths))
        found: list[list[Move]] = [[] for _ in lattices]
        moves = zip((starts - firsts).tolist(), orders.to_lists(), odds.tolist(), strict=True)
        for row, move in zip(rows.tolist(), moves, strict=True):
            found[row].append(move)
        return found


def _sentences(words: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Rules that were learnt from single sentences would move words across a full stop."""
    ends = (end for end, word in enumerate(words[:-1], 1) if word in _SENTENCE_ENDS)
    return pairwise([0, *ends, len(words)])


def _tree_of(lattice: Lattice, words: Sequence[str]) -> Tree | None:
    if words and not lattice.tree:
        _warn_of_missing_trees()
    return lattice.tree and fit_tree(lattice.tree, words)


@cache
def _warn_of_missing_trees() -> None:
    log.warning(
        "The model reorders by parse trees, and this input has none, so it will translate less "
        "well. Give it the input parsed, in Penn brackets or CoNLL-U."
    )
