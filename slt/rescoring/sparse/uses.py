"""The rows of a table that candidates use, and how each lies to its neighbours."""

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.core.engine import KBestLists
from slt.core.jit import inline, kernel
from slt.phrases.orientations import DISCONTINUOUS, LEFT, MONOTONE, RIGHT, SWAP
from slt.phrases.table import MSLR, PhraseTable

NO_SLOT = 2 * len(MSLR)
"""A slot is a column of a reordering model. This one follows them all, and scores nothing."""

USE = np.dtype(
    [("rule", np.int32), ("backward", np.int8), ("forward", np.int8), ("count", np.int8)],
    align=True,
)


def uses_of(lists: KBestLists, table: PhraseTable) -> Ragged:
    """A row of `USE` for each candidate. What no row of the table translated is left out."""
    if lists.rules is None:
        raise ValueError("the engine does not tell which rules it used")
    offsets, rules = lists.rules
    uses = np.empty(len(rules), USE)
    uses["rule"], uses["backward"], uses["forward"], uses["count"] = rules, NO_SLOT, NO_SLOT, 1
    if table.has_reordering:
        spans = np.ascontiguousarray(lists.phrases.values[:, :2])
        covered = np.empty(spans.max(initial=0), bool)
        _orient(offsets, spans, len(table.orientations), covered, uses)
    kept = (rules >= 0).nonzero()[0]
    return Ragged(kept.searchsorted(offsets) if len(kept) < len(uses) else offsets, uses[kept])


@kernel
def _orient(offsets: Array, spans: Array, n_orientations: int, covered: Array, uses: Array) -> None:
    for candidate in range(len(offsets) - 1):
        covered[:] = False
        last_start, last_end = -1, 0
        for use in range(offsets[candidate], offsets[candidate + 1]):
            start, end = spans[use, 0], spans[use, 1]
            if start == last_end:
                backward = forward = MONOTONE
            elif end == last_start:
                backward = forward = SWAP
            elif n_orientations < len(MSLR):
                backward = forward = DISCONTINUOUS
            elif start > last_end:
                backward = MONOTONE if _all(covered[last_end:start]) else RIGHT
                forward = RIGHT if covered[last_end] else MONOTONE
            else:
                backward = SWAP if _all(covered[end:last_start]) else LEFT
                forward = LEFT if covered[last_start - 1] else SWAP
            uses[use]["backward"] = backward
            if use > offsets[candidate]:
                uses[use - 1]["forward"] = n_orientations + forward
            covered[start:end] = True
            last_start, last_end = start, end


@inline
def _all(flags: Array) -> bool:
    every = True
    for flag in flags:
        every &= flag
    return every
