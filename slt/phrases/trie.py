"""The source phrases of a table, as a trie in flat arrays."""

from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, frozen, offsets_of
from slt.core.jit import inline

ROOT = 0
ABSENT = -1


class Trie(NamedTuple):
    """Nodes are numbered level by level. Every word `w` has the node `w + 1` below the root."""

    words: Array  # int32 [nodes], the word that leads to each node; siblings are sorted by it
    children: Array  # int32 [nodes + 1], offsets into the nodes
    rows: Array  # int64 [nodes + 1], offsets into the table's rows


@inline
def child(trie: Trie, node: int, word: int) -> int:
    """The node that `word` leads to, or `ABSENT`."""
    if node == ROOT:
        return word + 1
    low, count = np.int64(trie.children[node]), trie.children[node + 1] - trie.children[node]
    if count == 0:
        return ABSENT
    while count > 1:
        half = count >> 1
        low += half * (trie.words[low + half] <= word)
        count -= half
    return int(low) if trie.words[low] == word else ABSENT


def build_trie(phrases: Ragged, n_words: int) -> tuple[Array, Array, Array]:
    """`Trie.words` and `Trie.children` for phrases that are not empty, and each phrase's node."""
    lengths = phrases.lengths
    nodes = phrases.values[phrases.offsets[:-1]].astype(np.int64) + 1
    words = [np.arange(-1, n_words)]
    parents = [np.zeros(n_words, np.int64)]
    n_nodes = n_words + 1
    for depth in range(1, lengths.max(initial=0)):
        longer = np.flatnonzero(lengths > depth)
        keys = nodes[longer] << 32 | phrases.values[phrases.offsets[longer] + depth]
        distinct, inverse = np.unique(keys, return_inverse=True)
        nodes[longer] = n_nodes + inverse
        n_nodes += len(distinct)
        words.append(distinct & 0xFFFFFFFF)
        parents.append(distinct >> 32)
    children = 1 + offsets_of(np.bincount(np.concatenate(parents), minlength=n_nodes))
    return frozen(np.concatenate(words).astype(np.int32)), frozen(children.astype(np.int32)), nodes


def phrases_at(trie: Trie, nodes: Array) -> Ragged:
    """The words that lead to each node."""
    nodes, backwards = nodes.astype(trie.children.dtype), []
    while len(unfinished := np.flatnonzero(nodes != ROOT)):
        backwards.append((unfinished, trie.words[nodes[unfinished]]))
        nodes[unfinished] = trie.children.searchsorted(nodes[unfinished], "right") - 1
    lengths = np.zeros(len(nodes), np.int64)
    for unfinished, _ in backwards:
        lengths[unfinished] += 1
    offsets = offsets_of(lengths)
    values = np.empty(offsets[-1], np.int32)
    for distance, (unfinished, words) in enumerate(backwards, 1):
        values[offsets[unfinished + 1] - distance] = words
    return Ragged(offsets, values)
