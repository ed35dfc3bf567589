"""Phrase-structure trees in Penn brackets: `(S (NP-SBJ (PRP we)) (VP (VBD won)))`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from sys import intern

from slt.asr_nbest.parses.sentences import segments_of
from slt.asr_nbest.source import Source
from slt.core.errors import excerpt
from slt.core.lattice import Lattice
from slt.core.trees import MAX_DEPTH, Tree, rooted

_FAILED = "SENTENCE_SKIPPED_OR_UNPARSABLE"
_COMMENTS = ("#", "%%", "*x*")
_START = re.compile(
    rf"(?:(?:\(\s*(?:ROOT|TOP|\(\s*\))?\s*\)|{_FAILED})\s*)*+"  # failed parses
    r"(?:\(\s*+)?(?:\([A-Z@](?![a-z])[^\s()]*+\s*+)+\([^\s()]++\(?\s++[^\s()]++\s*+\)"
    r"|\(\s*+\([A-Z]++\s++[^\s()]++\)\s*+\)"
)
# An opening bracket with its label, which in German may be `$(`; a closing one; or a word.
_TOKEN = re.compile(r"(\()\s*+(\$\((?=[\s-])[^\s()]*+|[^\s()]*+)|(\))|([^\s()]++)")
_TOPS = ("", "ROOT", "TOP", "VROOT", "S1", "PSEUDO")
_TRACE = re.compile(r"\*(?:T\d*|EXP|ICH|RNR|U|PRO|pro)\*(?:-\d+)?")
_ESCAPE = re.compile(r"[-*]([LR][RSC]B)[-*]|\\([/*])|``|''")
_BRACKETS = dict(zip(("LRB", "RRB", "LSB", "RSB", "LCB", "RCB"), "()[]{}", strict=True))


def matches(source: Source) -> bool:
    lines = (line for line in source.sample if not line.startswith(_COMMENTS))
    return bool(_START.match("\n".join(lines)))


def read(source: Source) -> Iterator[Lattice]:
    return segments_of(trees(source), source.options.language)


def trees(source: Source) -> Iterator[Tree | None]:
    """Each sentence's tree, or None where the parser failed."""
    unclosed: list[tuple[str, list[Tree | str]]] = []  # a label, and what stands under it
    first = 0
    for number, line in enumerate(source.lines(), 1):
        if not unclosed and line.lstrip().startswith(_COMMENTS):
            continue
        for opening, label, closing, word in _TOKEN.findall(line):
            if opening:
                if unclosed and label in ("ROOT", "VROOT") and number > first and line[0] == "(":
                    raise source.error("this tree lacks a closing bracket", first)
                first = first if unclosed else number
                unclosed.append((label, []))
            elif not unclosed:
                if word != _FAILED:
                    cause = f"expected a tree's opening bracket, not {excerpt(word or closing)}"
                    raise source.error(cause + "; write brackets in words as -LRB-, -RRB-", number)
                yield None
            elif word:
                unclosed[-1][1].append(word)
            else:
                nodes = _nodes(*unclosed.pop(), len(unclosed))
                if unclosed:
                    unclosed[-1][1].extend(nodes)
                else:
                    yield rooted(nodes)
    if unclosed:
        raise source.error("this tree lacks a closing bracket", first)


def _nodes(label: str, content: list[Tree | str], depth: int) -> list[Tree]:
    """What a bracket gives its parent."""
    if len(content) == 1 and isinstance(content[0], str):
        return list(_leaf(label, content[0]))
    children: list[Tree] = []
    for item in content:
        children += _leaf(label, item) if isinstance(item, str) else (item,)
    if not children or depth >= MAX_DEPTH or label in (_TOPS if depth < 2 else _TOPS[:1]):
        return children
    category, function = _parts(label)
    return [Tree(category, tuple(children), "", function)]


@lru_cache(maxsize=1 << 16)
def _leaf(label: str, word: str) -> tuple[Tree, ...]:
    if label == "-NONE-" or _TRACE.fullmatch(word):
        return ()
    word = _ESCAPE.sub(lambda found: _BRACKETS.get(found[1]) or found[2] or '"', word)
    category, function = _parts(label)
    return (Tree(category or "X", (), word, function),)


@lru_cache(maxsize=1 << 12)
def _parts(label: str) -> tuple[str, str]:
    """The category and the first function tag, without indices or morphology."""
    if label.startswith("-"):
        return label, ""
    category, *tags = re.split("[-=]", label)
    function = next((tag for tag in tags if tag[:1].isalpha()), "")
    return intern(category), intern(function.partition("/")[0])
