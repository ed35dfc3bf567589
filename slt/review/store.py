"""The project's SQLite file: its tables, its lock, and what to say when it cannot be used."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from hashlib import blake2b
from itertools import chain
from os.path import samestat
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar

import msgspec

from slt.core.errors import InputError, SltError
from slt.core.executor import batched
from slt.review.rows import Row

ENDING = ".sltreview"
FORMAT_VERSION = 1

_APPLICATION = int.from_bytes(b"sltr")
_BLOCK_KEYS = 32  # Rows are stored in blocks, which makes an edit of all of them quick.
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE facts (name TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE blocks (number INTEGER PRIMARY KEY, json BLOB NOT NULL);
CREATE TABLE parts (name TEXT PRIMARY KEY, json BLOB NOT NULL);
CREATE TABLE edits (number INTEGER PRIMARY KEY, label TEXT NOT NULL);
CREATE TABLE steps (
    number INTEGER PRIMARY KEY, edit INTEGER NOT NULL,
    old_settings TEXT, new_settings TEXT, old_rows BLOB NOT NULL, new_rows BLOB NOT NULL
);
CREATE INDEX steps_by_edit ON steps (edit);
"""
_DAMAGED = "this project is damaged; restore a copy of it, or make a new one from the recording"
_NO_PROJECT = f"this is not a review project; open a {ENDING} file, or make a project from this one"
_READ_ONLY = "this project or its folder is read-only; copy it to a folder that you can write to"
_MOVED = (
    "this project was moved or deleted while open, or replaced by a program that syncs its "
    "folder; put it back, or open it again where it is now"
)
_CAUSES = {
    sqlite3.SQLITE_BUSY: "this project is already open in another window; close it there first",
    sqlite3.SQLITE_NOTADB: _NO_PROJECT,
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: _READ_ONLY,
    sqlite3.SQLITE_PERM: _READ_ONLY,
    sqlite3.SQLITE_FULL: "the disk is full, so this was not saved; make room and try again",
    sqlite3.SQLITE_IOERR: "the disk failed, is full or was removed, so this was not saved",
}

Part = TypeVar("Part")


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else list(value)


encode = msgspec.json.Encoder(enc_hook=_plain).encode


class NewParts(dict[str, bytes]):
    """Lattices, segments and the like that are yet to be stored, by name."""

    def add(self, part: object) -> str:
        data = encode(part)
        self[name := _name_of(data)] = data
        return name


def _name_of(data: bytes) -> str:
    return blake2b(data, digest_size=12).hexdigest()


class Store:
    """Any thread may use it. It holds SQLite's exclusive lock, which ends with the process.

    On POSIX a process loses that lock by closing any descriptor of the file, so nothing else here
    may open it. Many rows pass in one statement, because each step of SQLite gives up the
    interpreter's lock, and a busy worker thread then keeps it for milliseconds.
    """

    def __init__(self, path: Path, new: bool = False) -> None:
        self.path, self._lock = path, RLock()
        if not (new or path.is_file()):
            raise InputError(path, _NO_PROJECT if path.exists() else "there is no such project")
        self._closed = False
        with self.guarded():
            # Not as a URI: SQLite refuses that of a Windows share, which names a host.
            self._database = sqlite3.connect(
                path.absolute(), timeout=0, isolation_level=None, check_same_thread=False
            )
        try:
            with self.guarded():
                self._prepare(new)
            self._status = path.stat()
        except BaseException:
            self.close()
            raise

    def _prepare(self, new: bool) -> None:
        run = self._database.executescript
        # With a rollback journal, unlike a write-ahead log, each edit is in the one file at once.
        run("PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL")
        run("PRAGMA trusted_schema = OFF; PRAGMA journal_size_limit = 1000000")
        run("PRAGMA cache_size = -32000")  # kB: an edit of every row is written in one go
        if new:
            run(f"PRAGMA page_size = 16384; PRAGMA journal_mode = MEMORY; {_SCHEMA}")
        if self.query("PRAGMA application_id") != [(_APPLICATION,)]:
            raise InputError(self.path, _NO_PROJECT)
        if (version := self.query("PRAGMA user_version")[0][0]) > FORMAT_VERSION:
            cause = f"this project has format {version}, and this slt reads {FORMAT_VERSION}"
            raise InputError(self.path, f"{cause}; open it with a newer slt")
        # A trial write takes the lock, and finds a read-only place before there is work to lose.
        run(f"BEGIN EXCLUSIVE; PRAGMA user_version = {FORMAT_VERSION}; ROLLBACK")

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._database.close()

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Reading or decoding in this block fails only with a message for the user."""
        with self._lock:
            if self._closed:
                raise SltError(f"{self.path} has been closed")
            try:
                yield
            except sqlite3.Error as error:
                code = getattr(error, "sqlite_errorcode", 0)
                raise InputError(self.path, _CAUSES.get(code & 0xFF, _DAMAGED)) from error
            except (msgspec.DecodeError, ValueError, LookupError, TypeError) as error:
                raise InputError(self.path, _DAMAGED) from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """When the block ends, all of it is on the disk or, after an error, none."""
        with self.guarded(), self._database as database:
            if not self._is_in_place():  # SQLite would go on writing to a file that nobody sees.
                raise InputError(self.path, _MOVED)
            database.execute("BEGIN")
            yield database

    def _is_in_place(self) -> bool:
        try:
            return samestat(self.path.stat(), self._status)
        except OSError:
            return False

    def query(self, sql: str, *values: Any) -> list[Any]:
        with self.guarded():
            return self._database.execute(sql, values).fetchall()

    def fact(self, name: str) -> str:
        with self.guarded():
            return str(self.query("SELECT json FROM facts WHERE name = ?", name)[0][0])

    def part(self, name: str, kind: type[Part]) -> Part:
        with self.guarded():
            data = self.query("SELECT json FROM parts WHERE name = ?", name)[0][0]
            if _name_of(data) != name:
                raise InputError(self.path, _DAMAGED)
            return msgspec.json.decode(data, type=kind)

    def rows(self) -> list[Row]:
        blocks = self.gathered(list[list[Row]], "SELECT group_concat(json) FROM blocks")
        return list(chain.from_iterable(blocks))

    def gathered(self, kind: type[Part], sql: str, *values: Any) -> Part:
        """The JSON values that a query joins with commas, as a list."""
        with self.guarded():
            return msgspec.json.decode(f"[{self.query(sql, *values)[0][0] or ''}]", type=kind)

    def put_rows(self, rows: Mapping[int, Row], changed: Iterable[int]) -> None:
        """Within a transaction. `rows` has all that there are, and `changed` may name lost ones."""
        values: list[int | bytes] = []
        for block in {key // _BLOCK_KEYS for key in changed}:
            keys = range(block * _BLOCK_KEYS, (block + 1) * _BLOCK_KEYS)
            values += block, encode([rows[key] for key in keys if key in rows])
        for some in batched(values, 998):  # what any SQLite takes in one statement
            self.query(
                f"REPLACE INTO blocks VALUES {','.join(['(?,?)'] * (len(some) // 2))}", *some
            )

    def put(self, parts: NewParts, **facts: str) -> None:
        """Within a transaction."""
        write = self._database.executemany
        write("INSERT OR IGNORE INTO parts VALUES (?, ?)", parts.items())
        write("REPLACE INTO facts VALUES (?, ?)", facts.items())
