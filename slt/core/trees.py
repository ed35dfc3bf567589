"""Phrase-structure trees over the words of a sentence."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple


class Tree(NamedTuple):
    """A leaf has a `word`, and its part of speech as `label`. Other nodes have `children`."""

    label: str
    children: tuple["Tree", ...] = ()
    word: str = ""
    function: str = ""
    """Its role in its parent, where the parser gave one: SB of NP-SB, or a dependency relation."""

    def leaves(self) -> Iterator["Tree"]:
        waiting = [self]
        while waiting:
            node = waiting.pop()
            waiting += reversed(node.children)
            if not node.children:
                yield node


TOP = "TOP"
"""The label above a sentence that has several parts and no label of its own."""

MAX_DEPTH = 100
"""Readers flatten what lies deeper, so code may recurse over trees."""


def rooted(parts: Sequence[Tree]) -> Tree | None:
    """One tree of a sentence's parts."""
    return Tree(TOP, tuple(parts)) if len(parts) > 1 else next(iter(parts), None)
