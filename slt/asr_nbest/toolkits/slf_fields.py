"""The `name=value` fields of an HTK lattice, as columns under their short names."""

import re
import unicodedata
from contextlib import suppress

from slt.asr_nbest.source import Source
from slt.core.errors import excerpt

Table = dict[str, list[str]]
"""A value is empty where a line lacks the field."""

_FIELD = re.compile(r"""(?<!\S)(\w++)=("(?:\\.|[^"\\])*+"(?!\S)|'(?:\\.|[^'\\=])*+'(?!\S)|\S*+)""")
_ESCAPE = re.compile(rb"\\(?:([0-3][0-7][0-7])|(.))")
_SHORT = {
    "VERSION": "V",
    "UTTERANCE": "U",
    "SUBLAT": "S",
    "NODES": "N",
    "LINKS": "L",
    "START": "S",
    "END": "E",
    "WORD": "W",
    "time": "t",
    "acoustic": "a",
    "language": "l",
    "posterior": "p",
}


def parse(source: Source, record: str, first_line: int) -> tuple[dict[str, str], Table, Table]:
    """The header, the nodes and the links."""
    header: dict[str, str] = {}
    nodes, links = [], []
    for number, line in enumerate(record.split("\n"), first_line):
        start = line[:2]
        if start == "J=":
            links.append(line)
        elif start == "I=":
            nodes.append(line)
        elif (line := line.strip()) not in ("", ".") and line[0] != "#":
            fields = _fields(line)
            if not fields:
                raise source.error(f"expected `name=value` but found {excerpt(line)}", number)
            if "J" in fields or "I" in fields:
                (links if "J" in fields else nodes).append(line)
            else:
                header |= fields
    return header, _table(nodes), _table(links)


def _fields(line: str) -> dict[str, str]:
    return {_SHORT.get(name, name): value for name, value in _FIELD.findall(line)}


def _table(lines: list[str]) -> Table:
    if not lines:
        return {}
    # Nearly always, every line has the same fields in the same order.
    text = " ".join(lines)
    tokens, names = text.replace("=", " ").split(), lines[0].replace("=", " ").split()[::2]
    width = 2 * len(names)
    if len(tokens) == width * len(lines) == 2 * text.count("=") and all(
        tokens[2 * place :: width].count(name) == len(lines) for place, name in enumerate(names)
    ):
        return {_SHORT.get(name, name): tokens[2 * i + 1 :: width] for i, name in enumerate(names)}
    rows = list(map(_fields, lines))
    used = set().union(*rows).intersection("IJSEWLtalrp")
    return {name: [row.get(name, "") for row in rows] for name in used}


def unquoted(value: str) -> str:
    """HTK quotes a value or escapes its characters, and writes bytes above 127 in octal."""
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        value = value[1:-1]
    if "\\" in value:
        raw = _ESCAPE.sub(lambda match: match[2] or bytes([int(match[1], 8)]), value.encode())
        with suppress(UnicodeDecodeError):
            return unicodedata.normalize("NFC", " ".join(raw.decode().replace("\0", "").split()))
        return raw.decode("latin-1")
    return value
