"""Splitting, merging and retiming segments. None of it needs a model."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from slt.core.document import Flag, Segment
from slt.core.errors import SltError
from slt.core.lattice import Lattice, Seconds
from slt.core.text import bare
from slt.lattices.joining import concatenate
from slt.lattices.paths import best_path
from slt.lattices.split import Cuttable
from slt.review.slots import Network, text_of
from slt.review.spans import locate, source_spans, tokens_of
from slt.subtitles.pieces import is_unspaced, join_texts

Times = tuple[Seconds | None, Seconds | None]


class Cut(NamedTuple):
    """Where a segment is split."""

    token: int
    """In its path."""
    offset: int
    """In the reviewer's text."""


def times_of(lattice: Lattice) -> Times:
    """Its own or, failing those, its words'."""
    starts, ends = ([t for t in c or () if t is not None] for c in (lattice.starts, lattice.ends))
    return (
        min(starts, default=None) if lattice.start is None else lattice.start,
        max(ends, default=None) if lattice.end is None else lattice.end,
    )


def retimed(lattice: Lattice, start: Seconds | None, end: Seconds | None) -> Lattice:
    """With its words' times moved and stretched in proportion."""
    old_start, old_end = times_of(lattice)
    if (start, end) == (old_start, old_end):
        return lattice
    if start is None or end is None or old_start is None or old_end is None or old_end <= old_start:
        return replace(lattice, start=start, end=end, starts=None, ends=None)
    scale = (end - start) / (old_end - old_start)
    starts, ends = (
        column and [None if t is None else start + (t - old_start) * scale for t in column]
        for column in (lattice.starts, lattice.ends)
    )
    return replace(lattice, start=start, end=end, starts=starts, ends=ends)


def find_cut(segment: Segment, text: str, word: int | None, offset: int | None) -> Cut:
    """Whichever of the source's word and the text's offset is missing follows from the other."""
    spans, source = source_spans(segment.source), segment.source_text
    tokens = [n for n in range(1, len(spans)) if spans[n] != spans[n - 1] != (0, 0)]
    if not tokens:
        raise SltError("a segment needs two source words or more to be split")
    if word is not None:
        starts = [found.start() for found in re.finditer(r"\S+", source)]
        if not 0 < word < len(starts):
            raise SltError(f"split before one of the source's words 2 to {len(starts)}")
        token = min(tokens, key=lambda n: abs(spans[n][0] - starts[word]))
    elif offset is None:
        token = min(tokens, key=lambda n: abs(2 * spans[n][0] - len(source)))
    if offset is None:
        return Cut(token, offset_for(segment, text, token))
    if not (text[: max(offset, 0)].strip() and text[offset:].strip()):
        raise SltError("to split, put the cursor between two words of the translation")
    offset = min((abs(at - offset), at) for at in _breaks(text) or [offset])[1]
    if word is None:
        crossing = _crossing([(at, i) for i, at in _links(segment, text)], offset)
        share = offset / len(text)
        token = min(tokens, key=lambda n: (crossing(n), abs(spans[n][0] / len(source) - share)))
    return Cut(token, offset)


def offset_for(segment: Segment, text: str, token: int) -> int:
    """The break in a translation that parts the fewest words from their sources."""
    crossing, share = _crossing(_links(segment, text), token), token / len(segment.source.words)
    return min(
        _breaks(text) or [len(text)],
        key=lambda at: (crossing(at), abs(at / (len(text) or 1) - share)),
    )


def _breaks(text: str) -> list[int]:
    unspaced = [a for a, b in tokens_of(text) if a and is_unspaced(text[a:b])]
    return sorted({*(gap.end() for gap in re.finditer(" ", text)), *unspaced})


def _links(segment: Segment, text: str) -> list[tuple[int, int]]:
    """Pairs of a source token and an offset in the text."""
    spans = locate(segment.cased, text)
    return [(i, span[0]) for i, j in segment.alignment if (span := spans[j])]


def _crossing(links: Sequence[tuple[int, int]], cut: int) -> Callable[[int], int]:
    """Given a cut on the links' first side: how many of them cross one on their second."""
    left, right = (sorted(b for a, b in links if (a < cut) == side) for side in (True, False))
    return lambda at: len(left) - bisect_left(left, at) + bisect_left(right, at)


def split_segment(segment: Segment, token: int, offset: int) -> list[Segment]:
    """`offset` is in its own translation. A score cannot be shared out, so the parts have none."""
    path, text = segment.source, segment.translation
    spans = locate(segment.cased, text)
    word = next((j for j, span in enumerate(spans) if span and span[0] >= offset), len(spans))
    paths = [path.along(range(token)), path.along(range(token, len(path.words)))]
    end, start = _seam(path, token)
    return [
        _part(segment, replace(paths[0], end=end), 0, range(word), text[:offset]),
        _part(
            segment, replace(paths[1], start=start), token, range(word, len(spans)), text[offset:]
        ),
    ]


def _seam(path: Lattice, token: int) -> Times:
    """When the first part ends and the second starts."""
    start, end = times_of(path)
    if start is None or end is None:
        return None, None
    before, after = path.ends and path.ends[token - 1], path.starts and path.starts[token]
    known = [min(max(t, start), end) for t in (before, after) if isinstance(t, int | float)]
    letters = list(accumulate(map(len, path.words)))
    known = known or [round(start + (end - start) * letters[token - 1] / letters[-1], 3)]
    return min(known), known[-1]


def _part(whole: Segment, path: Lattice, first: int, words: range, text: str) -> Segment:
    def clipped(at: int, start: int, length: int) -> int:
        return min(max(at - start, 0), length)

    sources, targets = (first, len(path.words)), (words.start, len(words))
    phrases = [
        [clipped(a, *sources), clipped(b, *sources), clipped(c, *targets), clipped(d, *targets)]
        for a, b, c, d in whole.phrases
    ]
    links = [[i - first, j - words.start] for i, j in whole.alignment if j in words]
    said, own = set(bare(text_of(path))) | set(path.words), slice(words.start, words.stop)
    unknown = [word for word in whole.unknown_words if said.issuperset(bare(word))]
    return Segment(
        path,
        whole.words[own],
        whole.cased[own],
        whole.marks[own],
        text.strip(),
        0.0,
        {},
        [link for link in links if 0 <= link[0] < len(path.words)],
        [[a, b, c, d] for a, b, c, d in phrases if a < b or c < d],
        confidence=whole.confidence,
        flags=whole.flags if unknown else whole.flags - {Flag.UNKNOWN_WORD},
        unknown_words=unknown,
    )


def split_lattice(lattice: Lattice, paths: Sequence[Lattice]) -> list[Lattice]:
    """The lattices of two parts, whose paths are given. Alternatives across the cut are lost."""
    network, cuttable = Network(lattice), Cuttable(lattice)
    chosen = network.picks(" ".join(map(text_of, paths)))
    best = network.picks(text_of(lattice.along(best_path(lattice))))
    counts = accumulate(len(pick.split()) for pick in chosen)
    wanted = len(text_of(paths[0]).split())
    slots = next((n for n, count in enumerate(counts, 1) if count >= wanted), 0)
    word = sum(map(bool, best[:slots]))
    if not 0 < word < len(cuttable.spoken.words):
        return [_as_written(path) for path in paths]
    return [
        replace(piece, id=path.id, start=path.start, end=path.end)
        for piece, path in zip(cuttable.pieces([word]), paths, strict=True)
    ]


def _as_written(path: Lattice) -> Lattice:
    texts = path.written or path.words
    spoken = path.along([arc for arc, text in enumerate(texts) if text])
    return replace(spoken, words=list(filter(None, texts)), written=None)


def merge_segments(first: Segment, second: Segment) -> Segment:
    i, j = len(first.source.words), len(first.words)
    features = Counter(first.features)
    features.update(second.features)
    scored = first.features and second.features
    confidences = [one.confidence for one in (first, second) if one.confidence is not None]
    return Segment(
        concatenate([first.source, second.source]),
        [*first.words, *second.words],
        [*first.cased, *second.cased],
        [*first.marks, *second.marks],
        joined(first.translation, second.translation),
        first.score + second.score if scored else 0.0,
        dict(features) if scored else {},
        [*first.alignment, *([a + i, b + j] for a, b in second.alignment)],
        [*first.phrases, *([a + i, b + i, c + j, d + j] for a, b, c, d in second.phrases)],
        confidence=min(confidences, default=None),
        flags=first.flags | second.flags,
        unknown_words=[*first.unknown_words, *second.unknown_words],
    )


def joined(*texts: str | None) -> str:
    return join_texts(list(filter(None, texts)))
