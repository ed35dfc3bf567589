"""SRILM's word meshes: a header, then `align position word posterior ...` for each slot."""

import re
from collections.abc import Iterator
from typing import Any

from slt.asr_nbest.folders import utterance_of
from slt.asr_nbest.graphs import network
from slt.asr_nbest.scores import Scale
from slt.asr_nbest.source import Source
from slt.asr_nbest.toolkits.fields import NUMBER, mostly, number
from slt.asr_nbest.words import clean_token
from slt.core.errors import excerpt
from slt.core.lattice import Lattice
from slt.lattices.build import LatticeError

_TELLING = re.compile(rf"numaligns\s++\d++$|align\s++\d++\s++\S++\s++{NUMBER}(?:\s|$)")
_KEYWORD = re.compile(r"(?:name|numaligns|posterior|align|info|reference|hyps|time)\s")
_IGNORED = ("posterior", "reference", "hyps", "time")


class _Mesh:
    def __init__(self, id: str, line: int) -> None:
        self.id, self.line = id, line
        self.size: float | None = None
        self.slots: dict[str, tuple[int, list[str]]] = {}  # by position: its line and its pairs
        self.times: dict[tuple[str, str], tuple[float, float]] = {}  # by position and token
        self.tokens = 0

    def add(self, line: int, row: list[str]) -> None:
        keyword = row[0]
        if keyword == "align" and len(row) > 2 and len(row) % 2 == 0 and row[1] not in self.slots:
            self.slots[row[1]] = line, row[2:]
        elif keyword == "info" and len(row) > 4:
            start, duration = number(row[3], "time"), number(row[4], "duration")
            if start >= 0 and duration >= 0:
                self.times[row[1], row[2]] = start, round(start + duration, 4)
        elif keyword == "numaligns" and len(row) == 2:
            self.size = number(row[1], "count")
        elif keyword == "name":
            self.id = " ".join(row[1:])
        elif keyword not in _IGNORED:
            found = excerpt(" ".join(row))
            raise LatticeError(f"expected a new `align N word posterior ...` but found {found}")
        self.tokens += len(row)


def matches(source: Source) -> bool:
    return mostly(_KEYWORD.match, source.sample) and any(map(_TELLING.match, source.sample))


def read(source: Source) -> Iterator[Lattice]:
    source.note("Scores are the posteriors in each slot, normalised.")
    mesh = None
    for line, row in source.rows():
        if mesh is not None and mesh.size is not None and row[0] in ("name", "numaligns"):
            yield _network(source, mesh)
            mesh = None
        mesh = mesh or _Mesh(utterance_of(source.path), line)
        try:
            mesh.add(line, row)
        except LatticeError as error:
            raise source.error(str(error), line) from None
        source.check_size(mesh.tokens // 2, line)
    if mesh is not None:
        yield _network(source, mesh)


def _network(source: Source, mesh: _Mesh) -> Lattice:
    positions = list(map(str, range(len(mesh.slots))))
    if mesh.size != len(positions) or mesh.slots.keys() != set(positions):
        cause = f"the mesh has {len(positions)} slots, which are not those that numaligns promises"
        raise source.error(cause + "; the file may be cut short", mesh.line)
    slots = [mesh.slots[position] for position in positions]
    pairs = [token for _, slot in slots for token in slot]
    lines = [line for line, slot in slots for _ in slot[::2]]
    logs = Scale(source, logs=False, counts=True).convert(pairs[1::2], lines.__getitem__)
    fields: dict[str, Any] = {"id": mesh.id}
    if mesh.times:
        keys = [(at, token) for at in positions for token in mesh.slots[at][1][::2]]
        starts, ends = zip(*(mesh.times.get(key, (None, None)) for key in keys), strict=True)
        fields |= {"starts": list(starts), "ends": list(ends)}
        fields["start"] = min(start for start, _ in mesh.times.values())
        fields["end"] = max(end for _, end in mesh.times.values())
    sizes = [len(slot) // 2 for _, slot in slots]
    return network(source, list(map(clean_token, pairs[::2])), sizes, logs, **fields)
