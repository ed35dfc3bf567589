"""The target trees of a corpus, binarised and laid flat."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, frozen, offsets_of
from slt.core.errors import SltError
from slt.core.trees import Tree
from slt.phrases.rules.grammar import UNLABELLED

NO_PARENT = -1
_PARTIAL = "^"  # begins the label of a node that holds only some of a phrase's children
_MAX_LABELS = np.iinfo(np.int16).max


class Forest(NamedTuple):
    """Each tree's nodes are in the order of their opening brackets. A leaf is a part of speech."""

    offsets: Array  # int64 [pairs + 1]; a pair without a tree has no nodes
    parents: Array  # int32 [nodes], counted from the tree's root
    labels: Array  # int32 [nodes]


def flatten(
    trees: Iterable[Tree | None], lengths: Array, binarise: str
) -> tuple[Forest, Sequence[str]]:
    """The forest and the names of its labels. Each tree must have its length in leaves."""
    numbers: defaultdict[str, int] = defaultdict(count(1).__next__, {UNLABELLED: 0})
    parents, labels, sizes = array("i"), array("i"), []
    for tree, length in zip(trees, lengths.tolist(), strict=True):
        root, leaves = len(parents), 0
        waiting = [(tree, NO_PARENT)] if tree else []
        while waiting:
            node, parent = waiting.pop()
            here, children = len(parents) - root, node.children
            parents.append(parent)
            labels.append(numbers[node.label])
            if not children:
                leaves += 1
                continue
            if len(children) > 2:
                children = _parted(node, binarise)
            waiting += [(child, here) for child in reversed(children)]
        if tree and leaves != length:
            raise ValueError("a tree's leaves must be the target words of its pair")
        sizes.append(len(parents) - root)
    if len(numbers) > _MAX_LABELS:
        raise SltError(
            f"the trees have {len(numbers):,} labels, and the limit is {_MAX_LABELS:,}; "
            "remove words and indices from the labels"
        )
    arrays = offsets_of(sizes), np.array(parents, np.int32), np.array(labels, np.int32)
    return Forest(*map(frozen, arrays)), tuple(numbers)


def _parted(node: Tree, binarise: str) -> tuple[Tree, ...]:
    label, children = _PARTIAL + node.label.removeprefix(_PARTIAL), node.children
    if binarise == "right":
        return children[0], Tree(label, children[1:])
    return Tree(label, children[:-1]), children[-1]
