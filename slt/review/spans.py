"""Where a segment's words stand in its texts, which the reviewer may have changed."""

import re
from collections.abc import Iterable, Sequence

from slt.core.lattice import Lattice
from slt.core.text import is_word_character, lower
from slt.subtitles.pieces import is_unspaced

Span = tuple[int, int]
"""A start and an end, counted in characters as Python counts them."""


def tokens_of(text: str) -> list[Span]:
    """Runs of letters and digits, and single characters of Chinese and Japanese."""
    letters = "".join(c if is_word_character(c) else " " for c in text)
    spans: list[Span] = []
    for run in re.finditer(r"\S+", letters):
        single = is_unspaced(run[0])
        spans += [(at, at + 1) for at in range(*run.span())] if single else [run.span()]
    return spans


def covering(spans: Iterable[Span | None]) -> Span | None:
    known = list(filter(None, spans))
    return (min(a for a, _ in known), max(b for _, b in known)) if known else None


def locate(words: Sequence[str], text: str) -> list[Span | None]:
    """Each word's place, or that of what was typed in its stead. None if it has gone."""
    from rapidfuzz.distance import Indel

    own = [(n, lower(word[a:b])) for n, word in enumerate(words) for a, b in tokens_of(word)]
    spans = tokens_of(text)
    shown = [lower(text[a:b]) for a, b in spans]
    found: list[list[Span]] = [[] for _ in words]
    i = j = 0
    for block in Indel.opcodes([token for _, token in own], shown).as_matching_blocks():
        for at in range(j, block.b) if i < block.a else ():
            found[own[i + (at - j) * (block.a - i) // (block.b - j)][0]].append(spans[at])
        for n in range(block.size):
            found[own[block.a + n][0]].append(spans[block.b + n])
        i, j = block.a + block.size, block.b + block.size
    return list(map(covering, found))


def source_spans(path: Lattice) -> list[Span]:
    """For each token, the written word that it is a part of, in `Segment.source_text`."""
    spans, last = [], (0, 0)
    for text in path.written or path.words:
        if text:
            start = last[1] + bool(last[1])
            last = start, start + len(text)
        spans.append(last)
    return spans
