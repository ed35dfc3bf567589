"""The output formats, and the choice among them by a file's ending."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import PurePath
from typing import IO, NamedTuple

from slt.core.document import Segment
from slt.core.errors import SltError
from slt.core.files import FilePath, writing_text
from slt.export import jsonl, nbest, text


class Writer(NamedTuple):
    write: Callable[[Iterable[Segment], IO[str]], None]
    ending: str


WRITERS = {
    "text": Writer(text.write, ".txt"),
    "jsonl": Writer(jsonl.write, ".jsonl"),
    "nbest": Writer(nbest.write, ".nbest"),
}

_NOT_PLAIN_TEXT = {".srt", ".vtt", ".xml", ".json", ".html", ".tmx", ".xlf", ".xliff", ".docx"}
_NOT_PLAIN_TEXT |= {".ctm", ".slf", ".lat"}


def choose_writer(path: FilePath, format: str | None = None) -> Writer:
    return WRITERS[choose_format(path, format, {name: w.ending for name, w in WRITERS.items()})]


def choose_format(path: FilePath, format: str | None, known: Mapping[str, str]) -> str:
    """The named format, or the one of the `known` endings. Endings such as `.de` mean text."""
    names = ", ".join(known)
    if format is not None:
        if format not in known:
            raise SltError(f"there is no output format named {format!r}; choose from {names}")
        return format
    endings = [end.lower() for end in PurePath(path).suffixes if end not in (".gz", ".bz2", ".xz")]
    ending = endings[-1] if endings else ""
    if ending in _NOT_PLAIN_TEXT:
        raise SltError(f"{path}: slt does not write {ending} files; its formats are {names}")
    return next((name for name in known if known[name] == ending), "text")


def write(segments: Iterable[Segment], path: FilePath, format: str | None = None) -> None:
    """Write a document, or a stream of segments. The file appears only once it is whole."""
    writer = choose_writer(path, format)
    with writing_text(path) as file:
        writer.write(segments, file)
