"""Dependency trees in CoNLL-U, read as phrase structure.

A word with dependents heads a phrase, whose label is its part of speech and a P, as in `NOUNP`.
The head's function is `head`, and a dependent's is its relation. A multiword token stays whole.
"""

import re
from collections.abc import Iterator
from itertools import chain
from sys import intern
from typing import NamedTuple

from slt.asr_nbest.parses.sentences import segments_of
from slt.asr_nbest.source import Source
from slt.core.errors import excerpt
from slt.core.lattice import Lattice
from slt.core.trees import MAX_DEPTH, Tree, rooted

HEAD = "head"
_COLUMNS = 10
_FIRST = re.compile(r"(?:1|1-\d+|0\.1)(?:\t[^\t]+){5}\t(?:\d+|_)(?:\t[^\t]+){3}")
_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
_HEAD = re.compile(r"[0-9]{1,9}|_")


class _Word(NamedTuple):
    leaf: Tree
    head: int  # from 1; 0 is the root
    line: int


def matches(source: Source) -> bool:
    first = next((line for line in source.sample if not line.startswith("#")), "")
    return bool(_FIRST.fullmatch(first))


def read(source: Source) -> Iterator[Lattice]:
    return segments_of(trees(source), source.options.language)


def trees(source: Source) -> Iterator[Tree | None]:
    words: list[_Word] = []
    tokens: dict[int, tuple[int, str]] = {}  # by its first word: a token's last word, and its form
    for number, line in enumerate(chain(source.lines(), [""]), 1):
        if not (line := line.strip()):
            if words:
                yield _phrases(_as_tokens(words, tokens, _depths(words, source)))
            words, tokens = [], {}
        elif not line.startswith("#"):
            fields = line.split("\t")
            if len(fields) != _COLUMNS or not (id := _ID.fullmatch(fields[0])):
                cause = f"expected {_COLUMNS} columns with tabs between, the first a number"
                raise source.error(f"{cause}, but found {excerpt(line)}", number)
            if id[2] == ".":  # an empty node
                continue
            if int(id[1]) != len(words) + 1:
                cause = f"expected word {len(words) + 1} but found {id[1]}"
                raise source.error(cause + "; a blank line must end each sentence", number)
            if id[2]:
                tokens[int(id[1])] = int(id[3]), fields[1]
            else:
                words.append(_word(fields, number, source))


def _word(fields: list[str], line: int, source: Source) -> _Word:
    _, form, _, universal, specific, _, head, relation, *_ = fields
    if not _HEAD.fullmatch(head):
        raise source.error(f"expected the number of a head but found {excerpt(head)}", line)
    tag = next((tag for tag in (universal, specific) if tag not in ("_", "")), "X")
    leaf = Tree(intern(tag), (), form or "_", intern(relation.strip("_")))
    return _Word(leaf, 0 if head == "_" else int(head), line)


def _depths(words: list[_Word], source: Source) -> dict[int, int]:
    """By the word's number."""
    depths = {0: 0}
    for number in range(1, len(words) + 1):
        trail: dict[int, None] = {}
        while number not in depths:
            word = words[number - 1]
            if number in trail:
                raise source.error("this word depends on itself, through its heads", word.line)
            if word.head > len(words):
                cause = f"the head is word {word.head}, but the sentence has {len(words)}"
                raise source.error(cause, word.line)
            trail[number] = None
            number = word.head
        depths.update({n: depths[number] + step for step, n in enumerate(reversed(trail), 1)})
    return depths


def _as_tokens(
    words: list[_Word], tokens: dict[int, tuple[int, str]], depths: dict[int, int]
) -> list[tuple[int, int, Tree]]:
    """Each token's number, its head's and its leaf, heads first. Its highest word stands for it."""
    token_of = [0]
    chosen: list[tuple[int, int, int, Tree]] = []
    while (first := len(token_of)) <= len(words):
        last, form = tokens.get(first, (first, ""))
        members = range(first, min(max(first, last), len(words)) + 1)
        highest = min(members, key=depths.__getitem__)
        leaf, head, _ = words[highest - 1]
        token_of += [len(chosen) + 1] * len(members)
        chosen.append((depths[highest], token_of[-1], head, leaf._replace(word=form or leaf.word)))
    return [(token, token_of[head], leaf) for _, token, head, leaf in sorted(chosen)]


def _phrases(tokens: list[tuple[int, int, Tree]]) -> Tree | None:
    """A dependent that other words part from its head's phrase is lifted until none does."""
    heads, depths = {0: 0}, {0: 0}
    for number, head, _ in tokens:
        heads[number] = head if depths[head] < MAX_DEPTH else heads[head]
        depths[number] = depths[heads[number]] + 1
    waiting: dict[int, list[tuple[int, int, Tree]]] = {number: [] for number in heads}
    for number, _, leaf in reversed(tokens):
        own = number, number + 1, leaf._replace(function=HEAD)
        parts = sorted([*waiting[number], own])
        start = parts.index(own)
        end = start + 1
        while start and parts[start - 1][1] == parts[start][0]:
            start -= 1
        while end < len(parts) and parts[end - 1][1] == parts[end][0]:
            end += 1
        children = tuple(part[2] for part in parts[start:end])
        node = Tree(intern(leaf.label + "P"), children, "", leaf.function) if children[1:] else leaf
        parts[start:end] = [(parts[start][0], parts[end - 1][1], node)]
        waiting[heads[number]] += parts
    return rooted([part[2] for part in sorted(waiting[0])])
