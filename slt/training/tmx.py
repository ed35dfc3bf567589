"""Reads translation memories in TMX."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn
from xml.parsers import expat

from xopen import xopen

from slt.core.errors import InputError
from slt.core.text import primary_language

_CHUNK_BYTES = 1 << 20
_CODES = frozenset(("bpt", "ept", "it", "ph", "ut"))  # these hold the document's markup, not text

Unit = dict[str, str]
"""A sentence in several languages, by lower-cased code."""


def read_tmx(path: Path, source: str, target: str) -> Iterator[tuple[str, str]]:
    """A pair for each unit. A side that the unit lacks is empty."""
    seen: set[str] = set()
    paired = False
    for unit in _units(path):
        pair = _variant(unit, source, target), _variant(unit, target, source)
        paired = paired or all(pair)
        seen.update(unit)
        yield pair
    if not paired:
        found = f"its languages are {', '.join(sorted(seen))}" if seen else "it has no TMX units"
        raise InputError(path, f"no unit has both {source} and {target}; {found}")


def _variant(unit: Unit, language: str, other: str) -> str:
    """The text in a language or, failing that, in a variety of it that is not the other side's."""
    if _code(language) in unit:
        return unit[_code(language)]
    codes = (code for code in unit if primary_language(code) == primary_language(language))
    return next((unit[code] for code in codes if code != _code(other)), "")


def _code(language: str) -> str:
    return language.lower().replace("_", "-")


def _units(path: Path) -> Iterator[Unit]:
    reader = _Reader(path)
    try:
        with xopen(path, "rb", threads=0) as file:
            while chunk := file.read(_CHUNK_BYTES):
                yield from reader.feed(chunk)
        yield from reader.feed(b"")
    except InputError:
        raise
    except expat.ExpatError as error:
        cause = f"this is not well-formed XML: {expat.ErrorString(error.code)}"
        raise InputError(path, cause, error.lineno) from None
    except Exception as error:  # Each decompressor has an error class of its own.
        raise InputError(path, f"it cannot be read: {error}") from None


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._finished: list[Unit] = []
        self._unit: Unit = {}
        self._language = ""
        self._pieces: list[str] = []
        self._in_segment, self._open_codes = False, 0
        parser = self._parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity

    def feed(self, chunk: bytes) -> list[Unit]:
        """The units that end in this chunk. An empty one ends the file."""
        self._parser.Parse(chunk, not chunk)
        units, self._finished = self._finished, []
        return units

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if name == "tuv":
            self._language = _code(attributes.get("xml:lang") or attributes.get("lang", ""))
        elif name == "seg":
            self._in_segment, self._pieces = True, []
        self._open_codes += name in _CODES

    def _text(self, text: str) -> None:
        if self._in_segment and not self._open_codes:
            self._pieces.append(text)

    def _end(self, name: str) -> None:
        if name == "seg":
            self._in_segment = False
            text = unicodedata.normalize("NFC", "".join(self._pieces))
            self._unit.setdefault(self._language, " ".join(text.split()))
        elif name == "tu":
            self._finished.append(self._unit)
            self._unit = {}
        self._open_codes -= name in _CODES

    def _refuse_entity(self, name: str, *_: Any) -> NoReturn:
        cause = f"the entity {name} is not expanded, for safety; write its text in its place"
        raise InputError(self._path, cause, self._parser.CurrentLineNumber)
