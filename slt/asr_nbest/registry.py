"""The formats that can be read, and the choice among them.

A format is a module with the two functions of `Reader`, and a line in `READERS`.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from slt.asr_nbest import cn, jsonl, nbest, plf, text
from slt.asr_nbest.source import ReadOptions, Source
from slt.core.errors import SltError
from slt.core.files import FilePath
from slt.core.lattice import Lattice, Recording

__all__ = ["READERS", "ReadOptions", "read", "read_segments"]


class Reader(Protocol):
    def matches(self, source: Source) -> bool:
        """Whether the file is meant to be in this format, even if it is malformed."""

    def read(self, source: Source) -> Iterator[Lattice]:
        """The segments, in order. A fault raises `source.error`."""


READERS: dict[str, Reader] = {"jsonl": jsonl, "plf": plf, "nbest": nbest, "cn": cn, "text": text}
"""By name, in the order in which they are tried: the most distinctive first."""

_DEFAULTS = ReadOptions()


def read(path: FilePath, options: ReadOptions = _DEFAULTS) -> Recording:
    """All that a recogniser's file holds. `-` is standard input."""
    with _open(path, options) as source:
        format = _format_of(source)
        segments = list(READERS[format].read(source))
        return Recording(segments, Path(path).name, format, tuple(source.notes))


def read_segments(path: FilePath, options: ReadOptions = _DEFAULTS) -> Iterator[Lattice]:
    """The segments of `read` one by one, in constant memory. A fault is raised when it is met."""
    with _open(path, options) as source:
        yield from READERS[_format_of(source)].read(source)


def _open(path: FilePath, options: ReadOptions) -> Source:
    if options.format is not None and options.format not in READERS:
        names = ", ".join(sorted(READERS))
        raise SltError(f"there is no input format named {options.format!r}; choose from {names}")
    if options.scores not in (None, "probabilities", "logs"):
        raise SltError(f"scores are 'probabilities' or 'logs', not {options.scores!r}")
    return Source(path, options)


def _format_of(source: Source) -> str:
    return source.options.format or next(
        name for name, reader in READERS.items() if reader.matches(source)
    )
