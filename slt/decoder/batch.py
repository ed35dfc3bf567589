"""Turns a batch of lattices into the arrays that the search reads."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from slt.core.arrays import Array, offsets_of
from slt.core.engine import Constraints
from slt.core.lattice import EMPTY, Lattice
from slt.decoder.records import ARC, COPIED, EMPTY_ARC, FIXED, NONE, NOT_IN_TABLE, SILENCE
from slt.phrases.table import PhraseTable


@dataclass(frozen=True)
class Batch:
    arc_offsets: Array  # int64 [lattices + 1]
    arcs: Array  # ARC, without scores
    own_targets: list[Sequence[str]]
    """Translations that are not in the table: silence, constraints, and copies of unknown words."""
    own_kinds: list[int]
    own_sources: list[str]


def encode(
    table: PhraseTable,
    lattices: Sequence[Lattice],
    constraints: Sequence[Constraints],
    marks: Collection[str] = (),
) -> Batch:
    offsets = offsets_of(len(lattice.words) for lattice in lattices)
    words = list(chain.from_iterable(lattice.words for lattice in lattices))
    ids = table.source_vocabulary.encode(words, NOT_IN_TABLE)
    arcs = np.zeros(len(words), ARC)
    arcs["tail"] = _joined(lattice.tails for lattice in lattices)
    arcs["head"] = _joined(lattice.heads for lattice in lattices)
    arcs["word"], arcs["own"] = ids, NONE
    if marks:
        arcs["mark"] = [word in marks for word in words]
    batch = Batch(offsets, arcs, [()], [SILENCE], [EMPTY])

    for arc in np.flatnonzero(~table.translates(ids)).tolist():
        if words[arc] == EMPTY:
            arcs["word"][arc] = EMPTY_ARC
        else:
            _give_translation(batch, arc, words[arc], [words[arc]], COPIED)
    for first, end, required in zip(offsets, offsets[1:], constraints, strict=False):
        for arc, translation in required.translations.items():
            arcs["word"][first:end][arc] = NOT_IN_TABLE
            _give_translation(batch, first + arc, words[first + arc], translation, FIXED)
        if required.walls:
            arcs["wall"][first:end] = np.isin(arcs["head"][first:end], required.walls)
    return batch


def _joined(columns: Iterable[Sequence[int]]) -> Array:
    return np.fromiter(chain.from_iterable(columns), np.int32)


def _give_translation(batch: Batch, arc: int, source: str, words: Sequence[str], kind: int) -> None:
    batch.arcs["own"][arc] = len(batch.own_targets)
    batch.own_targets.append(words)
    batch.own_kinds.append(kind)
    batch.own_sources.append(source)
