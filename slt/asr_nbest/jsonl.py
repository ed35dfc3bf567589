"""slt's own format, which loses nothing: on each line, a JSON object with a `Lattice`'s fields."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from itertools import pairwise
from typing import IO, Any

from slt.asr_nbest.limits import MAX_ARCS
from slt.asr_nbest.source import Source
from slt.core.errors import excerpt
from slt.core.lattice import ARC_DETAILS, Lattice
from slt.lattices.build import LatticeError

_FIELDS = [field.name for field in fields(Lattice)]
_LIKE_JSONL = re.compile(rf'\{{\s*"(?:{"|".join(_FIELDS)})"\s*:')
_TAILS = re.compile(r'"tails"\s*:\s*\[')
_OWN_FIELD = re.compile(r'"(?:tails|heads|translation)"\s*:|"words"\s*:\s*\[\s*"')
_GRAPH = ("words", "tails", "heads")
_UNFIT_IN_TEXT = re.compile("[\0\n\ud800-\udfff]")
_MAX_NUMBER = 1e30
"""Sums of scores stay finite, even in single precision."""


def matches(source: Source) -> bool:
    # Lattices under a comment, or laid out as a JSON array, must not pass for plain text.
    first = source.sample[0] if source.sample else ""
    return bool(
        (_LIKE_JSONL.match(first) and _OWN_FIELD.search(first)) or _TAILS.search(source.head)
    )


def read(source: Source) -> Iterator[Lattice]:
    lines = ((number, line) for number, line in enumerate(source.lines(), 1) if line.strip())
    for position, (number, line) in enumerate(lines):
        source.check_size(line.count(",") // len(_FIELDS), number)
        try:
            yield _lattice({"id": str(position)} | _record(line))
        except LatticeError as error:
            raise source.error(str(error), number) from None


def write(lattices: Iterable[Lattice], file: IO[str]) -> None:
    """Write a line for each lattice. Fields that are None are left out."""
    for lattice in lattices:
        names = ("id", "talk", "start", "end", *_GRAPH, "scores", *ARC_DETAILS)
        record = {name: value for name in names if (value := getattr(lattice, name)) is not None}
        record["scores"] = dict(lattice.scores)
        text = json.dumps(
            record, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain
        )
        file.write(text + "\n")


def _plain(value: Any) -> Any:
    """A NumPy array or number, or another kind of sequence, as JSON knows it."""
    return value.tolist() if hasattr(value, "tolist") else list(value)


def _record(line: str) -> dict[str, Any]:
    """The fields of a line that are not null."""
    try:
        record = json.loads(line, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        cause = f"this is not JSON at column {error.colno} ({error.msg})"
        raise LatticeError(cause + "; each line must hold one whole lattice") from None
    except (ValueError, RecursionError):
        raise LatticeError("a number is too long, or brackets are nested too deeply") from None
    if not isinstance(record, dict):
        raise LatticeError(f"expected a JSON object on each line but found {excerpt(line)}")
    if "translation" in record:
        raise LatticeError("this is a translation, not recogniser output")
    for name in record:
        if name not in _FIELDS:
            raise LatticeError(f"a lattice has no {excerpt(name)}; it has {', '.join(_FIELDS)}")
    for name in _GRAPH:
        if record.get(name) is None:
            raise LatticeError(f"the lattice lacks its list of {name}")
    return {name: value for name, value in record.items() if value is not None}


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for name, value in pairs:
        if name in record:
            raise LatticeError(f"{excerpt(name)} is given twice")
        record[name] = value
    return record


def _lattice(record: dict[str, Any]) -> Lattice:
    n_arcs = len(record["words"]) if isinstance(record["words"], list) else 0
    if n_arcs > MAX_ARCS:
        raise LatticeError(f"the lattice is larger than the limit of {MAX_ARCS:,} arcs")
    scores = record.pop("scores", {})
    if not isinstance(scores, dict):
        raise LatticeError('scores must be lists by name, as in {"asr": [-0.1, -2.3]}')
    values: dict[str, Any] = {
        name: _column(name, value, _COLUMNS[name], n_arcs)
        if name in _COLUMNS
        else _LABELS[name](name, value)
        for name, value in record.items()
    }
    values["scores"] = {
        _text("scores", name): _column(f"the score {excerpt(name)}", column, _number, n_arcs)
        for name, column in scores.items()
    }
    lattice = Lattice(**values)
    _check_graph(lattice)
    _check_times(lattice)
    return lattice


Check = Callable[[str, Any], Any]
"""Given the name of a field and a value in it, returns the value as a lattice holds it."""


def _column(name: str, values: Any, check: Check, n_arcs: int) -> list[Any]:
    if not isinstance(values, list):
        raise _unexpected("a list", name, values)
    if len(values) != n_arcs:
        raise LatticeError(f"there are {n_arcs} words but {len(values)} entries in {name}")
    return [check(name, value) for value in values]


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str) or _UNFIT_IN_TEXT.search(value):
        raise _unexpected("a line of text", name, value)
    return unicodedata.normalize("NFC", value)  # JSON's escapes hid these accents from `Source`.


def _node(name: str, value: Any) -> int:
    if type(value) not in (int, float) or value < 0 or value % 1 != 0:
        raise _unexpected("a node number from 0", name, value)
    return int(value)


def _number(name: str, value: Any) -> float:
    if type(value) not in (int, float) or not abs(value) <= _MAX_NUMBER:
        raise _unexpected(f"a number within ±{_MAX_NUMBER:g}", name, value)
    return float(value)


def _optional(check: Check) -> Check:
    return lambda name, value: None if value is None else check(name, value)


def _unexpected(expected: str, name: str, value: Any) -> LatticeError:
    found = "a list" if isinstance(value, list) else "an object"
    if not isinstance(value, list | dict):
        found = excerpt(json.dumps(value))
    return LatticeError(f"expected {expected} in {name} but found {found}")


_COLUMNS: dict[str, Check] = {
    "words": _text,
    "tails": _node,
    "heads": _node,
    "written": _text,
    "starts": _optional(_number),
    "ends": _optional(_number),
    "confidences": _optional(_number),
    "speakers": _optional(_text),
}
_LABELS: dict[str, Check] = {"id": _text, "talk": _text, "start": _number, "end": _number}


def _check_graph(lattice: Lattice) -> None:
    """All that `Lattice` promises of its nodes. Kernels index by them unchecked."""
    tails, heads = lattice.tails, lattice.heads
    for arc, (tail, head) in enumerate(zip(tails, heads, strict=True)):
        if head <= tail:
            raise LatticeError(f"arc {arc} leads from node {tail} to {head}, not to a higher node")
    for arc, (before, tail) in enumerate(pairwise(tails), 1):
        if tail < before:
            raise LatticeError(f"arc {arc} is out of order; sort the arcs by their tails")
    left, entered, final = set(tails), set(heads), max(heads, default=0)
    for node in range(final):  # Stops at the first gap, however high a stray number is.
        if node not in left:
            raise LatticeError(f"no arc leaves node {node}, although the end is node {final}")
        if node and node not in entered:
            raise LatticeError(f"no arc leads to node {node}, although the start is node 0")


def _check_times(lattice: Lattice) -> None:
    spans = zip(lattice.starts or (), lattice.ends or (), strict=False)
    for arc, (start, end) in enumerate([(lattice.start, lattice.end), *spans], -1):
        if start is not None and end is not None and end < start:
            what = f"arc {arc}" if arc >= 0 else "the segment"
            raise LatticeError(f"{what} ends at {end} s, before it starts at {start} s")
