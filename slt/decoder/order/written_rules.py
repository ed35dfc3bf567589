"""Rules that a person wrote, which move the children of a tree's nodes. See docs/recipes.md."""

import re
from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from slt.core.errors import InputError, excerpt
from slt.core.files import FilePath, read_lines
from slt.core.stored import Stored
from slt.core.trees import Tree
from slt.decoder.order.moves import Moves, Sentences

_LOG_ODDS = 0.1  # for each word of a stretch that the rules change
_RULE = re.compile(
    r"(?:(dissolve) (\S+)|move (one )?(\S+) (?:(first|last)|(before|after|across) (\S+)))"
    r" in (\S+)(?: with (\S+))?(?: without (\S+))?"
)
_DEFINITION = re.compile(r"([a-z_]+) ?= ?(\S+)")
_NAME = re.compile(r"[a-z_]+")
_KIND = re.compile(r'([^/"]*)(?:/([^/"]+))?(?:"([^"]+)")?')
_FORMS = (
    "'NAME = NODES', 'dissolve NODES in NODES', 'move NODES first|last in NODES' or "
    "'move NODES before|after|across NODES in NODES'"
)

_Kind = tuple[str, str, str]  # a label, a function and a word, or patterns for them
_Test = Callable[[_Kind], bool]


class _Node(NamedTuple):
    kind: _Kind
    children: list["_Node"]
    position: int


class _Rule(NamedTuple):
    action: str
    moved: _Test
    most: int | None
    anchor: _Test | None
    parent: _Test
    needed: _Test | None
    barred: _Test | None


def built_in() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*.rules"))}


class WrittenRules:
    kind, needs_trees = "written", True

    def __init__(self, lines: Iterable[str], path: FilePath = "the model's rules") -> None:
        self._lines, self._rules = list(lines), []
        names: dict[str, list[_Kind]] = {}
        for number, line in enumerate(self._lines, 1):
            text = re.sub(r" ?\| ?", "|", " ".join(re.sub(r"(^|\s)#.*", "", line).split()))
            try:
                if definition := _DEFINITION.fullmatch(text):
                    names[definition[1]] = _kinds(definition[2], names)
                elif text:
                    self._rules.append(_rule(text, names))
            except ValueError as error:
                raise InputError(path, str(error), number) from None
        if not self._rules:
            raise InputError(path, f"it has no rule; write {_FORMS}")

    def __reduce__(self) -> tuple[type, tuple[list[str]]]:
        return WrittenRules, (self._lines,)

    @classmethod
    def read(cls, name: FilePath) -> "WrittenRules":
        """A built-in set of rules, or else a file."""
        path = built_in().get(str(name), Path(name))
        if not path.exists():
            raise InputError(path, f"no such file; the built-in rules are {', '.join(built_in())}")
        return cls((part for line in read_lines(path) for part in line.split("\r")), path)

    def moves(self, sentences: Sentences) -> Moves:
        order = np.arange(len(sentences.words.values))
        for tree, start in zip(sentences.trees, sentences.words.offsets.tolist(), strict=False):
            if tree:
                root, end = self._restructured(tree, start)
                order[start:end] = list(_positions(root))
        return Moves.of_order(order, np.full(len(order), _LOG_ODDS))

    def _restructured(self, tree: Tree, start: int) -> tuple[_Node, int]:
        """The node after all rules, which its children have been through first, and its end."""
        kind = tree.label, tree.function, tree.word
        if not tree.children:
            return _Node(kind, [], start), start + 1
        children, end = [], start
        for child in tree.children:
            node, end = self._restructured(child, end)
            children.append(node)
        for rule in self._rules:
            if rule.parent(kind):
                children = _applied(rule, children)
        return _Node(kind, children, start), end

    def store(self) -> Stored:
        return Stored({"lines": self._lines})

    @classmethod
    def restore(cls, stored: Stored) -> "WrittenRules":
        return cls(stored.settings["lines"])


def _positions(node: _Node) -> Iterable[int]:
    return chain.from_iterable(map(_positions, node.children)) if node.children else [node.position]


def _applied(rule: _Rule, children: list[_Node]) -> list[_Node]:
    kinds = [child.kind for child in children]
    if (rule.needed and not any(map(rule.needed, kinds))) or (
        rule.barred and any(map(rule.barred, kinds))
    ):
        return children
    chosen = list(map(rule.moved, kinds))
    if rule.action == "dissolve":
        parts = ((own and c.children) or [c] for c, own in zip(children, chosen, strict=True))
        return list(chain.from_iterable(parts))
    place = 0 if rule.action == "first" else len(children)
    if rule.anchor:
        anchors = [n for n, kind in enumerate(kinds) if not chosen[n] and rule.anchor(kind)]
        if not anchors:
            return children
        place = anchors[0] + (rule.action == "after")
    numbers = range(len(children))
    moved = [n for n in numbers if chosen[n]][: rule.most]
    if rule.action == "across":
        moved = [n for n in reversed(moved) if n > place]
    before, after = ([n for n in ns if n not in moved] for ns in (numbers[:place], numbers[place:]))
    return [children[n] for n in (*before, *moved, *after)]


def _rule(text: str, names: Mapping[str, list[_Kind]]) -> _Rule:
    if not (found := _RULE.fullmatch(text)):
        raise ValueError(f"expected {_FORMS}, but found {excerpt(text)}")
    dissolve, dissolved, one, moved, end, side, anchor, parent, needed, barred = found.groups()
    tests = [_test(_kinds(nodes, names)) if nodes else None for nodes in (anchor, needed, barred)]
    children, parents = (_test(_kinds(nodes, names)) for nodes in (dissolved or moved, parent))
    action, most = dissolve or end or side, 1 if one else None
    return _Rule(action, children, most, tests[0], parents, tests[1], tests[2])


def _kinds(text: str, names: Mapping[str, list[_Kind]]) -> list[_Kind]:
    kinds: list[_Kind] = []
    for choice in text.split("|"):
        if _NAME.fullmatch(choice):
            if choice not in names:
                raise ValueError(f"{excerpt(choice)} is not defined above; a label is in capitals")
            kinds += names[choice]
        elif choice and (found := _KIND.fullmatch(choice.lower())):
            kinds.append((found[1] or "*", found[2] or "*", found[3] or "*"))
        else:
            raise ValueError(f'expected LABEL/FUNCTION"word" or a part, not {excerpt(choice)}')
    return list(dict.fromkeys(kinds))


def _test(kinds: list[_Kind]) -> _Test:
    @lru_cache(maxsize=1 << 14)
    def test(kind: _Kind) -> bool:
        parts = [part.lower() for part in kind]
        return any(all(map(fnmatchcase, parts, patterns)) for patterns in kinds)

    return test
