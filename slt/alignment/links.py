"""The form of an alignment.

An alignment is a `Ragged` with a row of sorted, distinct links for each pair. A link is the uint32
`source_position << 16 | target_position`.
"""

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of

SHIFT = 16
MAX_POSITION = (1 << SHIFT) - 1


def collect_links(rows: Array, sources: Array, targets: Array, n_rows: int) -> Ragged:
    """An alignment from the row and the two positions of each link, in any order."""
    keys = rows.astype(np.int64) << 32 | sources.astype(np.int64) << SHIFT | targets
    keys.sort()
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return Ragged(offsets_of(np.bincount(keys >> 32, minlength=n_rows)), keys.astype(np.uint32))


def join_alignments(parts: list[Ragged]) -> Ragged:
    """The rows of all parts, in order."""
    return Ragged.joined([Ragged.from_rows([], np.uint32), *parts])
