"""Kaldi lattices as text: a key, then arcs and final states in any order, then a blank line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from slt.asr_nbest.graphs import normalised, thinned
from slt.asr_nbest.source import Source
from slt.asr_nbest.toolkits.fields import numbers, records
from slt.asr_nbest.toolkits.kaldi_costs import FRAMES_PER_WORD, frame_shift, note_scale, usual_scale
from slt.asr_nbest.toolkits.symbols import Symbols
from slt.asr_nbest.words import nothing_said
from slt.core.errors import excerpt
from slt.core.lattice import ASR, Lattice
from slt.lattices.build import LatticeError, from_arcs

_BLANK_LINE = re.compile(r"\n(?=[ \t]*+(?:\n|\Z))")
_COSTS = r"-?[\d.]++(?:e[-+]?\d++)?,-?[\d.]++(?:e[-+]?\d++)?"
_WEIGHTED = re.compile(rf"\d++\s++(?:\d++\s++(?:\d++\s++)?\S++\s++)?{_COSTS}(?:,[\d_]*+)?")
_TELLING = re.compile(r"[._]|,$")  # which `1 200,000` is not
_UNWEIGHTED = re.compile(r"\d++(?:\s++\d++(?:\s++\d++)?\s++\S++)?")
_COMPACT = re.compile(r",[^\s,]*+,|^[ \t]*+\d++[ \t]++\d++[ \t]++[^\s,]++[ \t]*+$", re.MULTILINE)
_SAMPLE_LINES = 50
_FRAMES = "frames"  # carried as a score until the nodes are in order


class Arcs(NamedTuple):
    """Columns. A final state is an arc to `END`."""

    tails: Sequence[int]
    heads: Sequence[int]
    tokens: Sequence[str]
    graph: Sequence[float]
    acoustic: Sequence[float]
    frames: Sequence[float]


END = -1


def matches(source: Source) -> bool:
    weighted = [line for line in source.sample if _WEIGHTED.fullmatch(line)]
    bare = sum(map(bool, map(_UNWEIGHTED.fullmatch, source.sample)))
    if any(map(_TELLING.search, weighted)):
        return 2 * (len(weighted) + bare) >= len(source.sample)
    return bare == len(source.sample) - 1 > 1 and source.sample[1].split()[:2] == ["0", "1"]


def read(source: Source) -> Iterator[Lattice]:
    symbols, scale = Symbols(source), source.options.acoustic_scale
    for line, record in records(source, _BLANK_LINE):
        key, _, body = record.partition("\n")
        key = key.strip()
        if _WEIGHTED.fullmatch(key) or (len(key.split()) > 2 and _UNWEIGHTED.fullmatch(key)):
            cause = f"expected an utterance's key but found {excerpt(key)}"
            raise source.error(cause + "; a blank line ends a lattice", line)
        if not body:
            yield nothing_said(id=key)
            continue
        try:
            arcs = _arcs(source, body, line + 1)
            if scale is None and any(arcs.acoustic):
                frames = sum(arcs.frames) or FRAMES_PER_WORD * len(arcs.frames)
                scale = usual_scale(sum(arcs.acoustic), frames)
            if scale is not None:
                note_scale(source, scale)
            yield _lattice(source, key, arcs, symbols.words(arcs.tokens), scale or 0.0)
        except LatticeError as error:
            raise source.error(f"in {excerpt(key)}, {error}", line) from None


def _arcs(source: Source, body: str, first_line: int) -> Arcs:
    if _COMPACT.search("\n".join(body.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES])):
        return _line_by_line(source, body, first_line, compact=True)
    from slt.asr_nbest.toolkits.kaldi_frames import word_arcs  # It needs NumPy.

    columns = word_arcs(body, END)
    return Arcs(*columns) if columns else _line_by_line(source, body, first_line, compact=False)


def _line_by_line(source: Source, body: str, first_line: int, compact: bool) -> Arcs:
    labels, free = (3, "0,0,") if compact else (4, "0,0")
    rows = []
    for number, line in enumerate(body.split("\n"), first_line):
        row = line.split(None, 5)
        if len(row) <= 2:
            row[1:1] = [str(END), "0", "0"][: labels - 1]
        if len(row) == labels:
            row.append(free)
        try:
            if compact:
                tail, head, token, weight = row
                graph, acoustic, ids = weight.split(",")
                frames = ids.count("_") + 1 if ids else 0
            else:
                tail, head, transition, token, weight = row
                (graph, acoustic), frames = weight.split(","), int(int(transition) != 0)
            if graph != "Infinity":  # the weight of a state that is not final
                rows.append((int(tail), int(head), token, graph, acoustic, frames))
        except ValueError:
            form = "word graph,acoustic,ids" if compact else "id word graph,acoustic"
            cause = f"expected `from to {form}` or a final state but found {excerpt(line)}"
            raise source.error(cause, number) from None
    tails, heads, tokens, graphs, acoustics, counts = list(zip(*rows, strict=True)) or [()] * 6
    return Arcs(tails, heads, tokens, numbers(graphs, "cost"), numbers(acoustics, "cost"), counts)


def _lattice(source: Source, key: str, arcs: Arcs, words: list[str], scale: float) -> Lattice:
    if not words:
        return nothing_said(id=key)
    logs = [-graph - scale * cost for graph, cost in zip(arcs.graph, arcs.acoustic, strict=True)]
    scores = {ASR: logs, _FRAMES: arcs.frames}
    lattice = from_arcs(words, arcs.tails, arcs.heads, arcs.tails[0], [END], scores=scores, id=key)
    lattice = thinned(source, lattice)
    return normalised(_timed(lattice, frame_shift(source)) if any(arcs.frames) else lattice)


def _timed(lattice: Lattice, shift: float) -> Lattice:
    """Each transition id is a frame, and all paths to a node take equally many."""
    frames = [0.0] * (lattice.final + 1)
    for tail, head, count in zip(
        lattice.tails, lattice.heads, lattice.scores[_FRAMES], strict=True
    ):
        frames[head] = frames[tail] + count
    times = [round(count * shift, 4) for count in frames]
    starts = [times[tail] for tail in lattice.tails]
    ends = list(map(max, starts, (times[head] for head in lattice.heads)))
    return replace(lattice, starts=starts, ends=ends, start=0.0, end=max(times))
