"""Whisper's table: a heading, then a start and an end in milliseconds and a text on each line."""

import re
from collections.abc import Iterator

from slt.asr_nbest.source import Source
from slt.asr_nbest.transcripts.sounds import without_sounds
from slt.asr_nbest.transcripts.timed import text_path
from slt.core.errors import excerpt
from slt.core.lattice import Lattice

_HEADING = re.compile(r'\s*"?start"?\s*([\t,;])\s*"?end"?\s*\1\s*"?text"?[\s,;]*', re.IGNORECASE)
_TIME = r' *+"?(\d{1,12})(?:\.0*)?"? *+'
_ROWS = {mark: re.compile(f"{_TIME}{mark}{_TIME}(?:{mark}(.*))?") for mark in "\t,;"}
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


def matches(source: Source) -> bool:
    return any(map(_HEADING.fullmatch, source.sample[:5]))


def read(source: Source) -> Iterator[Lattice]:
    mark, count = "\t", 0
    for number, line in enumerate(source.lines(), 1):
        if row := _ROWS[mark].fullmatch(line):
            start, end = int(row[1]) / 1000, int(row[2]) / 1000
            if end < start:
                raise source.error("this segment ends before it starts", number)
            text = without_sounds(_unquoted(row[3] or "", mark))
            yield text_path(text, start, end, str(count))
            count += 1
        elif heading := _HEADING.fullmatch(line):
            mark = heading[1]
        elif line.strip(' \t,;"'):
            cause = "expected a start and an end in whole milliseconds, then a text, but found "
            raise source.error(cause + excerpt(line), number)


def _unquoted(text: str, mark: str) -> str:
    """Whisper quotes nothing, but whisper.cpp's CSV and spreadsheets do."""
    text = text.rstrip(mark).strip()
    quoted = _QUOTED.fullmatch(text)
    if quoted and (mark != "\t" or '""' in text):
        return quoted[1].replace('""', '"').strip()
    return text
