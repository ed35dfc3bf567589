"""NIST's CTM: `file channel start duration word [confidence]`, perhaps with alternates."""

import re
from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter

from slt.asr_nbest.source import Source
from slt.asr_nbest.toolkits.ctm_words import Row, segments
from slt.asr_nbest.toolkits.fields import NUMBER, mostly
from slt.asr_nbest.words import nothing_said
from slt.core.errors import excerpt
from slt.core.lattice import Lattice

MAX_LINES = 300_000
"""Of one recording, which is held whole: some thirty hours of speech."""

_ENTRY = re.compile(
    rf"\S++\s++\S++\s++(?:\*\s++\*|{NUMBER}\s++{NUMBER})\s++\S++"
    rf"(?:\s++(?:{NUMBER}|NA)(?:\s++\S++){{0,2}})?"
)
_TELLING = re.compile(r"\S++\s++\S++\s++(?:\*|\d*+[.,]\d++\s++-?\d|\d++\s++\d*+[.,]\d)")
_SEGMENT = re.compile(rf"# (\S+) {NUMBER}")
_COMMENT = (";;", "#")


def matches(source: Source) -> bool:
    lines = [line for line in source.sample if not line.startswith(_COMMENT)]
    if not mostly(_ENTRY.fullmatch, lines) or not any(map(_TELLING.match, lines)):
        return False
    channels = {line.split()[1] for line in lines if _ENTRY.fullmatch(line)}
    return not all(re.fullmatch(r"-?\d*\.\d+", channel) for channel in channels)  # Moses's slots


def read(source: Source) -> Iterator[Lattice]:
    """A run of lines ends with its file, or at a comment that names the next segment."""
    rows: list[Row] = []
    file, named, finished = "", None, set()
    for line, row in source.rows():
        if row[0] != file or len(row) < 5:
            if row[0].startswith(_COMMENT):
                if comment := _SEGMENT.fullmatch(" ".join(row)):
                    yield from _run(source, file, named, rows)
                    rows, named = [], comment[1]
                continue
            if not 5 <= len(row) <= 8:
                cause = "expected `file channel start duration word` but found "
                raise source.error(cause + excerpt(" ".join(row)), line)
            if rows:
                yield from _run(source, file, named, rows)
                rows, named = [], None
            if row[0] in finished and named is None:
                raise source.error(f"{excerpt(row[0])} comes again; sort the lines by file", line)
            file = row[0]
            finished.add(file)
        rows.append((line, row))
        if len(rows) > MAX_LINES:
            cause = f"a recording is longer than the limit of {MAX_LINES:,} words; split it"
            raise source.error(cause, line)
    yield from _run(source, file, named, rows)


def _run(source: Source, file: str, named: str | None, rows: list[Row]) -> Iterator[Lattice]:
    channels: dict[str, list[Row]] = {}
    for row in rows:
        channels.setdefault(row[1][1], []).append(row)
    pieces = [
        replace(piece, speakers=[channel] * len(piece.words)) if len(channels) > 1 else piece
        for channel, own in channels.items()
        for piece in segments(source, own, cut=named is None, turns=len(channels) > 1)
    ]
    if named is not None and len(pieces) < 2:
        yield replace(pieces[0] if pieces else nothing_said(), id=named, talk=file or None)
    elif len(pieces) == 1:
        yield replace(pieces[0], id=file)
    else:
        for place, piece in enumerate(sorted(pieces, key=attrgetter("start"))):
            yield replace(piece, id=f"{named or file}-{place}", talk=file)
