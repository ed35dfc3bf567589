"""JSON files: told apart by their field names, parsed once, and checked against typed records."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, islice
from typing import Annotated, Any, TypeVar
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from slt.asr_nbest.source import Source

MAX_NESTING = 100
FENCE = re.compile(r"```(?<![^\n]```)\w*$", re.MULTILINE)
"""A line that Markdown puts around a pasted file."""

Time = Annotated[float, msgspec.Meta(ge=-1e3, le=1e18)]
"""In any unit. Aligners can put a word a little before the start."""
Score = Annotated[float, msgspec.Meta(ge=-1e30, le=1e30)]
Label = str | int | None

T = TypeVar("T")

_SEPARATOR = re.compile(r"(?:[\s,]++|(?:```|//|#).*+)*+")  # with fences and comments
_OPENING = re.compile(_SEPARATOR.pattern + r'(?:\[\s*+)*+\{\s*+"')
_STRING = re.compile(r'"([^"\\]*+(?:\\.[^"\\]*+)*+)(?:"(\s*+:)?)?')
_UNFIT_ESCAPE = re.compile(
    r"\\(?:\\|ud[89ab]..\\ud[c-f]..|(u0000|ud[89a-f]..))", re.IGNORECASE | re.ASCII
)
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
_SAMPLE_STRINGS = 3000
_OF_OTHER_FORMATS = {"tails", "pred_text", "audio_filepath", "utts", "translation", "audio_url"}
_FIELD_NAMES: WeakKeyDictionary[Source, set[str]] = WeakKeyDictionary()


class Record(msgspec.Struct, gc=False):
    """The fields of a JSON object that are of use. Others are passed over."""


def field_names(source: Source) -> set[str]:
    """The names near the start of a JSON transcript, at any depth. Other files have none."""
    if source not in _FIELD_NAMES:
        names = set()
        if _OPENING.match(source.head):
            strings = chain.from_iterable(map(_STRING.finditer, source.preview()))
            names = {found[1] for found in islice(strings, _SAMPLE_STRINGS) if found[2]}
        _FIELD_NAMES[source] = set() if names & _OF_OTHER_FORMATS else names
    return _FIELD_NAMES[source]


def records(
    source: Source, kind: type[T], service: str, rename: Callable[[str], str] | None = None
) -> list[T]:
    """The objects of a file that holds one, a list of them, or one after another.

    `rename` gives the spelling that `kind` has for a field that is spelt in several ways.
    """
    text = source.whole()
    found: list[T] = []
    for position, value in _values(source, text, rename):
        try:
            if isinstance(value, list):
                found += msgspec.convert(value, list[kind], strict=False)  # type: ignore[valid-type]
            else:
                found.append(msgspec.convert(value, kind, strict=False))
        except msgspec.ValidationError as error:
            cause = str(error).replace("`", "").replace(" - at ", " at ")
            cause = f"this is not as {service} writes it: {cause[0].lower()}{cause[1:]}"
            raise source.error(cause, line_at(text, position)) from None
    return found


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def _values(
    source: Source, text: str, rename: Callable[[str], str] | None
) -> Iterator[tuple[int, Any]]:
    """Each top-level value, and where it starts. NaN, which Python programs write, is null."""
    if _nesting(text) > MAX_NESTING:
        raise source.error(f"its brackets are nested deeper than the limit of {MAX_NESTING}")
    for escape in _UNFIT_ESCAPE.finditer(text):
        if escape[1]:
            cause = f"the escape {escape[0]} is not a character of text"
            raise source.error(cause, line_at(text, escape.start()))
    decode = json.JSONDecoder(
        object_pairs_hook=_renaming(cache(rename)) if rename else None,
        parse_constant=lambda name: None,
        strict=False,
    ).raw_decode
    end = 0
    while (gap := _SEPARATOR.match(text, end)) and gap.end() < len(text):
        try:
            value, end = decode(text, gap.end())
        except json.JSONDecodeError as error:
            cause = f"the JSON is damaged or cut short at column {error.colno} ({error.msg})"
            raise source.error(cause, error.lineno) from None
        except ValueError:
            raise source.error("a number is too long", line_at(text, gap.end())) from None
        yield gap.end(), value


def _renaming(rename: Callable[[str], str]) -> Callable[[list[tuple[str, Any]]], dict[str, Any]]:
    return lambda pairs: {rename(name): value for name, value in pairs}


def _nesting(text: str) -> int:
    unescaped = text.encode().replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(unescaped.translate(None, _NOT_STRUCTURE), np.uint8)  # [marks]
    quotes = marks == ord('"')
    brackets = marks[~(quotes | np.logical_xor.accumulate(quotes))]  # those outside strings
    steps = (brackets & 2).view(np.int8) - 1  # Only [ and { have this bit.
    return int(steps.cumsum(dtype=np.int32).max(initial=0))
