"""A parsed sentence as a segment."""

from collections.abc import Iterable, Iterator

from slt.core.lattice import Lattice
from slt.core.tokens import join_split_words
from slt.core.trees import Tree


def words_of(tree: Tree | None) -> list[str]:
    return " ".join(leaf.word for leaf in tree.leaves()).split() if tree else []


def segments_of(trees: Iterable[Tree | None], language: str | None) -> Iterator[Lattice]:
    for number, tree in enumerate(trees):
        text = join_split_words(" ".join(words_of(tree)), language or "en")  # as in `do n't`
        yield Lattice.from_words(text.split(), id=str(number), tree=tree)
