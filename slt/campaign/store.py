"""A campaign's folder. Work is kept under a key of all that it depends on, so none goes stale."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
from filelock import FileLock, Timeout

from slt.core.errors import SltError
from slt.core.files import LITTER, holds_files, writing_text

Value = TypeVar("Value")

_WORK = ".slt-work"
_DRAFTS = "." + "[0-9a-f]" * 12 + ".*"
_END = b"null\n"
_CHECKPOINT = 128  # segments: a translator's batch, so that a resumed run forms the same batches


def key_of(value: Any) -> str:
    """The SHA-256 of a JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def digest_of(path: Path) -> str:
    """The SHA-256 of a file, or of the names and digests of a folder's files."""
    if path.is_dir():
        files = (file for file in path.rglob("*") if file.is_file() and file.name not in LITTER)
        return key_of({file.relative_to(path).as_posix(): digest_of(file) for file in files})
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Line(NamedTuple):
    """The translation of one segment."""

    text: str
    id: str
    talk: str | None
    failed: bool


@dataclass(frozen=True)
class Store:
    folder: Path
    salt: Any
    """What all work depends on, such as versions."""

    def _place(self, key: Any, ending: str) -> Path:
        return self.folder / _WORK / f"{key_of([self.salt, key])[:32]}{ending}"

    def remembered(self, key: Any, kind: type[Value], make: Callable[[], Value]) -> Value:
        """What `make` gives, or gave in an earlier run."""
        path = self._place(key, ".json")
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return msgspec.json.decode(path.read_bytes(), type=kind)
        value = make()
        with writing_text(path) as file:
            file.write(msgspec.json.encode(value).decode())
        return value

    def journalled(self, key: Any, make_from: Callable[[int], Iterable[Line]]) -> list[Line]:
        """The lines of `make_from(0)`. An earlier run's are kept, up to its first failure."""
        path = self._place(key, ".jsonl")
        records = path.read_bytes().splitlines(keepends=True) if path.exists() else []
        lines = list(_sound(records))
        if records[len(lines) :] == [_END]:
            return lines
        del lines[len(lines) - len(lines) % _CHECKPOINT :]
        with path.open("ab") as file:
            file.truncate(sum(map(len, records[: len(lines)])))
            for line in make_from(len(lines)):
                lines.append(line)
                file.write(msgspec.json.encode(line) + b"\n")
                if len(lines) % _CHECKPOINT == 0:
                    file.flush()
            file.write(_END)
        return lines

    def publish(self, texts: Mapping[str, str]) -> None:
        """Write these files, and remove those that an earlier run wrote and this one does not."""
        listing = self.folder / _WORK / "published.json"
        earlier = set(json.loads(listing.read_bytes())) if listing.exists() else set()
        for path in list(self.folder.rglob("*")):
            name = path.relative_to(self.folder).as_posix()
            if (name in earlier and name not in texts) or path.match(_DRAFTS):
                path.unlink()
                with suppress(OSError):
                    os.removedirs(path.parent)
        for name, text in {f"{_WORK}/{listing.name}": json.dumps(list(texts)), **texts}.items():
            with writing_text(self.folder / name) as file:
                file.write(text)


def _sound(records: Iterable[bytes]) -> Iterator[Line]:
    with suppress(msgspec.DecodeError, UnicodeDecodeError):  # A kill cuts the last one short.
        for record in records:
            line = msgspec.json.decode(record, type=Line)
            if line.failed or not record.endswith(b"\n"):
                return
            yield line


@contextmanager
def opened(folder: Path, salt: Any) -> Iterator[Store]:
    """The folder, for this run alone. It must be new, empty or a campaign's."""
    is_ours = (folder / _WORK).is_dir()
    if folder.exists() and not is_ours and (folder.is_file() or holds_files(folder)):
        raise SltError(f"{folder} holds other files; name a new folder for the results with -o")
    (folder / _WORK).mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _WORK / "lock").acquire(blocking=False)
    except Timeout:
        raise SltError(f"another run is writing to {folder}; wait, or name another") from None
    with lock:
        yield Store(folder, salt)
