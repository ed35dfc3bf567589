"""Folders with a file for each utterance or job."""

import re
import unicodedata
from pathlib import Path

from slt.core.errors import InputError
from slt.core.files import FilePath

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_ENDINGS = re.compile(r"(?:\.(?:gz|bz2|xz|zst|txt|slf|lat|htk|mesh|wlat|sausage|cn|nbest|score))+$")
_COMPANION = re.compile(r"\..*|words\.txt(?:\.gz)?|.*\.(?:times|int)|Thumbs\.db|desktop\.ini")


def natural_order(path: Path) -> list[str | int]:
    """A key by which `utt9` comes before `utt10`."""
    parts = re.split(r"([0-9]+)", str(path))
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def files_in(folder: FilePath) -> list[Path]:
    """The files that hold recogniser output, in order."""
    try:
        files = [path for path in Path(folder).iterdir() if path.is_file()]
    except OSError as error:
        raise InputError(folder, error.strerror or "it cannot be listed") from None
    return sorted((one for one in files if not _COMPANION.fullmatch(one.name)), key=natural_order)


def file_named(folder: Path, name: str) -> Path | None:
    """The file of that name in a folder, even if it has been compressed."""
    paths = (folder / (name + ending) for ending in ("", *_COMPRESSED))
    return next(filter(Path.is_file, paths), None)


def utterance_of(path: FilePath) -> str:
    """The id of an utterance that has a file to itself, with accents composed as in text."""
    name = unicodedata.normalize("NFC", Path(path).name)
    return "0" if path == "-" else _ENDINGS.sub("", name)
