"""NIST's STM: `file channel speaker start end [<labels>] words`, a segment on each line."""

import re
from collections.abc import Iterator

from slt.asr_nbest.source import Source
from slt.asr_nbest.toolkits.ctm_words import spelling
from slt.asr_nbest.toolkits.fields import mostly, numbers
from slt.asr_nbest.transcripts.timed import text_path
from slt.core.errors import excerpt
from slt.core.lattice import Lattice
from slt.lattices.build import LatticeError

_ENTRY = re.compile(r"\S++\s++\S++\s++(?!-?\d*[.,]\d)\S++(?:\s++\d++[.,]\d++){2}(?!\S)")
_IGNORED = "ignore_time_segment_in_scoring"
_COMMENT = ";;"


def matches(source: Source) -> bool:
    return mostly(_ENTRY.match, [line for line in source.sample if not line.startswith(_COMMENT)])


def read(source: Source) -> Iterator[Lattice]:
    rows = ((line, row) for line, row in source.rows() if not row[0].startswith(_COMMENT))
    for position, (line, row) in enumerate(rows):
        try:
            yield _segment(row, str(position))
        except LatticeError as error:
            raise source.error(str(error), line) from None


def _segment(row: list[str], id: str) -> Lattice:
    if len(row) < 5:
        found = excerpt(" ".join(row))
        raise LatticeError(f"expected `file channel speaker start end words` but found {found}")
    start, end = numbers(row[3:5], "time")
    if end < start:
        raise LatticeError("this segment ends before it starts")
    words = (spelling(token) for token in _first_choices(row[5:]) if token.lower() != _IGNORED)
    return text_path(" ".join(words), start, end, id, talk=row[0], speaker=row[2])


def _first_choices(tokens: list[str]) -> Iterator[str]:
    """Of `{ um / uh / @ }`, which may nest, only `um`."""
    depth, passed = 0, 0  # `passed` is the depth of the choice whose first branch is over
    for token in tokens:
        if token == "{":
            depth += 1
        elif token == "}" and depth:
            passed, depth = 0 if passed == depth else passed, depth - 1
        elif token == "/" and depth:
            passed = passed or depth
        elif not passed:
            yield token
    if depth:
        raise LatticeError("a choice that opens with { is never closed")
