"""N-best lists: `id ||| words ||| score`, or Moses's `id ||| words ||| features ||| total`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from slt.asr_nbest.scores import Scale
from slt.asr_nbest.source import Source
from slt.asr_nbest.words import is_plain, nothing_said, surface_of
from slt.core.errors import excerpt
from slt.core.lattice import Lattice
from slt.lattices.build import from_paths

_ENTRY = re.compile(r"[^\s|]*\s*\|\|\|")
_NUMBER = re.compile(r"0|[1-9][0-9]{0,17}")
_SPAN = re.compile(r"\|\d+-\d+\|")
_LONGEST_GAP = 10_000  # Ids further apart than this are labels, such as times, not line numbers.
_IDS_REMEMBERED = 100_000


class _List(NamedTuple):
    id: str
    lines: list[int]
    texts: list[str]
    scores: list[str]


def matches(source: Source) -> bool:
    entries = [bool(_ENTRY.match(line)) or line.count("|||") > 1 for line in source.sample]
    return any(entries) and (entries[0] or 2 * sum(entries) >= len(entries))


def read(source: Source) -> Iterator[Lattice]:
    kind = source.options.scores or "logs"
    source.note(f"Scores were read as {kind}, and normalised within each list.")
    scale = Scale(source, logs=kind == "logs")
    for id, lines, texts, scores in _with_missing(source, _lists(source)):
        if texts:
            logs = scale.convert(scores, lines.__getitem__)
            yield from_paths(zip(map(_words, texts), logs, strict=True), id=id)
        else:
            yield nothing_said(id=id)


def _words(text: str) -> list[str]:
    if "|" not in text and is_plain(text):
        return text.split()
    return [surface_of(token) for token in text.split() if not _SPAN.fullmatch(token)]


def _lists(source: Source) -> Iterator[_List]:
    """Each run of lines that have the same id."""
    current, size = None, 0
    for number, line in enumerate(source.lines(), 1):
        fields = line.split("|||", 4)
        id = fields[0].strip()
        if len(fields) < 3 or not id:
            if not line.strip():
                continue
            cause = f"expected `id ||| words ||| score` but found {excerpt(line)}"
            raise source.error(cause, number)
        if current is None or id != current.id:
            if current is not None:
                yield current
            current, size = _List(id, [], [], []), 0
        size += fields[1].strip().count(" ") + 1
        source.check_size(size, number)
        current.lines.append(number)
        current.texts.append(fields[1])
        current.scores.append(fields[3] if len(fields) > 3 and fields[3].strip() else fields[2])
    if current is not None:
        yield current


def _with_missing(source: Source, lists: Iterator[_List]) -> Iterator[_List]:
    """The lists, with an empty one for each number that is left out."""
    numbered, expected = True, 0
    recent: set[str] = set()
    for entries in lists:
        id = entries.id
        numbered = numbered and bool(_NUMBER.fullmatch(id)) and int(id) - expected <= _LONGEST_GAP
        if id in recent or (numbered and int(id) < expected):
            cause = f"the id {excerpt(id)} is out of order; sort the lines by their ids"
            raise source.error(cause, entries.lines[0])
        if numbered:
            for missing in range(expected, int(id)):
                source.note("Numbers that have no list were read as empty segments.")
                yield _List(str(missing), [], [], [])
            expected = int(id) + 1
        if len(recent) == _IDS_REMEMBERED:
            recent.clear()
        recent.add(id)
        yield entries
