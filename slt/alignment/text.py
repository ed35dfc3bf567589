"""Alignments as text: a line of links such as `0-0 1-2` for each pair, source position first."""

import re

import numpy as np

from slt.alignment.links import MAX_POSITION, SHIFT, collect_links, join_alignments
from slt.core.arrays import Array, Ragged
from slt.core.errors import InputError, excerpt
from slt.core.executor import batched
from slt.core.files import FilePath, read_lines

_LINK = re.compile(r"[0-9]{1,9}-[0-9]{1,9}")
_LINE = re.compile(rf"\s*+(?:{_LINK.pattern}(?:\s++|$))*+")
_BATCH_LINES = 20_000


def read_alignment(
    path: FilePath, lengths: tuple[Array, Array] | None = None, encoding: str = "utf-8"
) -> Ragged:
    """Read an alignment, and check it against the `lengths` of the source and target sentences."""
    batches = enumerate(batched(read_lines(path, encoding), _BATCH_LINES))
    links = join_alignments([_parse(path, lines, n * _BATCH_LINES + 1) for n, lines in batches])
    return links if lengths is None else _fitted(path, links, *lengths)


def _name(link: int) -> str:
    return f"{link >> SHIFT}-{link & MAX_POSITION}"


def _parse(path: FilePath, lines: list[str], first_line: int) -> Ragged:
    for number, line in enumerate(lines, first_line):
        if not _LINE.fullmatch(line):
            found = next((field for field in line.split() if not _LINK.fullmatch(field)), line)
            cause = f"expected links such as 0-0 1-2, but found {excerpt(found)}"
            raise InputError(path, cause, number)
    rows = np.repeat(np.arange(len(lines)), [line.count("-") for line in lines])
    positions = np.array(" ".join(lines).replace("-", " ").split(), np.int64).reshape(-1, 2)
    if positions.max(initial=0) > MAX_POSITION:
        cause = f"position {positions.max():,} is past the limit of {MAX_POSITION:,}"
        raise InputError(path, cause, first_line + int(rows[positions.argmax() // 2]))
    return collect_links(rows, positions[:, 0], positions[:, 1], len(lines))


def _fitted(path: FilePath, links: Ragged, source_lengths: Array, target_lengths: Array) -> Ragged:
    n_pairs = len(source_lengths)
    if links.n_rows < n_pairs or links.offsets[n_pairs] != len(links.values):
        cause = f"it has {links.n_rows:,} lines, but the corpus has {n_pairs:,} sentence pairs"
        raise InputError(path, cause + "; each pair needs a line, even an empty one")
    rows = links.row_numbers()
    outside = links.values >> SHIFT >= source_lengths[rows]
    outside |= links.values & MAX_POSITION >= target_lengths[rows]
    if outside.any():
        row = int(rows[outside.argmax()])
        cause = (
            f"the link {_name(links.values[outside.argmax()])} is outside its pair of "
            f"{source_lengths[row]} source and {target_lengths[row]} target words; "
            "count from 0, with the source position first"
        )
        raise InputError(path, cause, row + 1)
    return Ragged(links.offsets[: n_pairs + 1], links.values)  # without blank lines at the end
