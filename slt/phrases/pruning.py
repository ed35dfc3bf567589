"""Keeps the best translations of each source phrase, in a phrase table or a grammar."""

import numpy as np

from slt.core.arrays import Array, offsets_of
from slt.core.jit import kernel
from slt.core.sorting import sort_descending


def best_translations(nodes: Array, n_nodes: int, scores: Array, limit: int) -> tuple[Array, Array]:
    """The best rows of each node in turn, by their four scores, and how many each node has."""
    counts = np.bincount(nodes, minlength=n_nodes)
    order = np.sort(nodes << 32 | np.arange(len(nodes))) & 0xFFFFFFFF
    totals = scores[:, 0] + scores[:, 1] + scores[:, 2] + scores[:, 3]
    offsets = offsets_of(counts)
    _sort_rows(offsets, totals[order], order)
    ranks = np.arange(len(order)) - np.repeat(offsets[:-1], counts)
    return order[ranks < limit], np.minimum(counts, limit)


@kernel
def _sort_rows(offsets: Array, keys: Array, items: Array) -> None:
    for row in range(len(offsets) - 1):
        start, end = offsets[row], offsets[row + 1]
        sort_descending(keys[start:end], items[start:end], end - start)
