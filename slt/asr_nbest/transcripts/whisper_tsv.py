"""Whisper's table: a heading, then a start and an end in milliseconds and a text on each line."""

import csv
import re
from collections.abc import Iterator

from slt.asr_nbest.source import Source
from slt.asr_nbest.transcripts.documents import FENCE
from slt.asr_nbest.transcripts.sounds import without_sounds
from slt.asr_nbest.transcripts.timed import label, text_path
from slt.core.errors import excerpt
from slt.core.lattice import Lattice

_COLUMNS = ["start", "end", "text"]
_MILLISECONDS = re.compile(r" *+(\d{1,12})(?:\.0)? *+")
_SPREADSHEET_QUOTES = re.compile(r'^"|\t"[^"\t]*+""')


def matches(source: Source) -> bool:
    return any(map(_heading, source.sample[:5]))


def read(source: Source) -> Iterator[Lattice]:
    mark, names, count = "\t", _COLUMNS, 0
    for number, line in enumerate(source.lines(), 1):
        try:
            row = dict(zip(names, _cells(line, mark, len(names)), strict=False))
        except csv.Error as error:
            raise source.error(f"this row cannot be read ({error})", number) from None
        first = _MILLISECONDS.fullmatch(row.get("start", ""))
        last = _MILLISECONDS.fullmatch(row.get("end", ""))
        if first and last:
            start, end = int(first[1]) / 1000, int(last[1]) / 1000
            if end < start:
                raise source.error("this segment ends before it starts", number)
            text = without_sounds(row.get("text", "").strip())
            yield text_path(text, start, end, str(count), speaker=label(row.get("speaker")))
            count += 1
        elif heading := _heading(line):
            mark, names = heading
            if missing := [name for name in _COLUMNS if name not in names]:
                raise source.error(f"the table has no column named {missing[0]}", number)
        elif line.strip(' \t,;"') and not FENCE.match(line):
            cause = "expected a start and an end in whole milliseconds, and a text, but found "
            raise source.error(cause + excerpt(line), number)


def _heading(line: str) -> tuple[str, list[str]] | None:
    """The separator and the names of the columns. Two known names will do between tabs."""
    for mark in "\t,;":
        names = [name.strip(' "') for name in line[:500].lower().split(mark)]
        if len(set(names) & set(_COLUMNS)) >= (2 if mark == "\t" else 3):
            return mark, names
    return None


def _cells(line: str, mark: str, count: int) -> list[str]:
    """Whisper quotes nothing, but whisper.cpp's CSV and spreadsheets do."""
    if '"' not in line or (mark == "\t" and not _SPREADSHEET_QUOTES.search(line)):
        return line.split(mark, count - 1)
    cells = next(csv.reader([line], delimiter=mark, skipinitialspace=True))
    return [*cells[: count - 1], mark.join(cells[count - 1 :])]
