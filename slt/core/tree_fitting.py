"""Puts a model's tokens in the place of a parser's words."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate

from rapidfuzz.distance import Indel
from rapidfuzz.fuzz import partial_ratio_alignment

from slt.core.text import bare_tokens
from slt.core.trees import TOP, Tree, rooted

_NO_LETTER = re.compile(r"[\W_]+")
_AS_TOKEN = {"!": ".", "...": ".", ";": ",", ":": ","}
_shared = lru_cache(maxsize=1 << 18)(Tree)  # A corpus has millions of leaves, and few kinds.


@lru_cache(maxsize=1 << 17)
def _letters(token: str) -> str:
    return _NO_LETTER.sub("", token)


def spelling(tokens: Iterable[str]) -> str:
    """The letters and digits of bare tokens, on which all tokenisers agree."""
    return "".join(map(_letters, tokens))


def fit_tree(tree: Tree, tokens: Sequence[str]) -> Tree | None:
    """The tree whose leaves are exactly `tokens`: its sentence, or a stretch of that.

    A word of several tokens becomes a node over them. A token of several words takes the place
    of the first. Words without a token go, and so do nodes without words. A token without a word
    has itself as its label, and hangs as high as it can.
    """
    owned: dict[int, list[int]] = {}
    for position, leaf in enumerate(_owners([leaf.word for leaf in tree.leaves()], tokens)):
        if leaf is not None:
            owned.setdefault(leaf, []).append(position)
    n_seen = 0

    def strays(start: int, end: int) -> list[Tree]:
        return [_shared(token, (), token) for token in tokens[start:end]]

    def fit(node: Tree) -> tuple[Tree, int, int] | None:
        nonlocal n_seen
        if not node.children:
            n_seen += 1
            if not (own := owned.get(n_seen - 1)):
                return None
            start, end = own[0], own[-1] + 1
            if len(own) == 1:
                return _shared(node.label, (), tokens[start], node.function), start, end
            children = [_shared(node.label, (), token) for token in tokens[start:end]]
        else:
            if not (parts := list(filter(None, map(fit, node.children)))):
                return None
            children, start, end = [], parts[0][1], parts[0][1]
            for child, first, last in parts:
                children += (*strays(end, first), child) if end < first else (child,)
                end = last
        return Tree(node.label, tuple(children), "", node.function), start, end

    if not (fitted := fit(tree)):
        return None
    root, start, end = fitted
    before, after = strays(0, start), strays(end, len(tokens))
    children = [*before, *(root.children or [root]), *after]
    if root.label == TOP or not root.children:
        return rooted(children)
    return root._replace(children=tuple(children))


def _owners(words: Sequence[str], tokens: Sequence[str]) -> list[int | None]:
    """The word that each token comes from. The numbers never fall."""
    units, leaves = [], []  # the words as tokens
    for leaf, word in enumerate(words):
        for unit in bare_tokens(word) or (_AS_TOKEN.get(word, word),):
            units.append(unit)
            leaves.append(leaf)
    start, end = _stretch(units, tokens)
    units, leaves = units[start:end], leaves[start:end]
    owners: list[int | None] = []
    done = 0
    for first, token, size in Indel.opcodes(units, tokens).as_matching_blocks():
        if token > len(owners):
            shares = _share(units[done:first], tokens[len(owners) : token])
            owners += [None if share is None else leaves[done + share] for share in shares]
        owners += leaves[first : first + size]
        done = first + size
    return owners


def _stretch(units: Sequence[str], tokens: Sequence[str]) -> tuple[int, int]:
    """Where among `units` the tokens lie, with the marks around them."""
    whole, part = spelling(units), spelling(tokens)
    if len(part) >= len(whole):
        return 0, len(units)
    start = whole.find(part)
    end = start + len(part)
    if start < 0:  # as after restating a number
        near = partial_ratio_alignment(part, whole)
        if near is None or len(part) > 0.9 * len(whole):
            return 0, len(units)
        start = 0 if whole.startswith(part[:3]) else near.dest_start
        end = len(whole) if whole.endswith(part[-3:]) else near.dest_end
    ends = list(accumulate(len(_letters(unit)) for unit in units))
    first, last = bisect_right(ends, start), bisect_right(ends, end - 1) + 1
    while last < len(units) and not _letters(units[last]):
        last += 1
    return first if start else 0, last


def _share(units: Sequence[str], tokens: Sequence[str]) -> list[int | None]:
    """The unit that is as far through the units' letters as each token is through the tokens'."""
    sizes = [len(_letters(unit)) for unit in units]
    ends = list(accumulate(sizes if any(sizes) else map(len, units)))  # `%` may be `percent`
    starts = list(accumulate((len(_letters(token)) for token in tokens), initial=0))
    return [
        bisect_right(ends, start * ends[-1] // starts[-1]) if ends and _letters(token) else None
        for token, start in zip(tokens, starts, strict=False)
    ]
