"""A long segment is decided in overlapping windows, so that a word's context has a bound.

Windows are counted in written words from the segment's start. Any stretch that begins at a
multiple of `CORE` therefore has the same ones, which is what lets a stream be enriched exactly.
"""

from dataclasses import replace

import numpy as np

from slt.core.arrays import Array, offsets_of, span_positions
from slt.enrich.marks import FULL_STOP
from slt.enrich.stream import Stream

CORE, MARGIN = 384, 24
"""The words that a window decides, and those on each side that it only reads."""

_PUNCTUATED_ENDS = 2  # written sentence ends in a window
_PER_WORD = "words", "spelled", "marks", "sources", "hosts", "abbreviated", "lead_ins"


class Windows:
    """`stream` has a segment for each window of `whole`, whose written words have `offsets`."""

    def __init__(self, whole: Stream, offsets: Array) -> None:
        counts = -(-np.diff(offsets) // CORE)  # [segments]
        first, end = offsets[:-1].repeat(counts), offsets[1:].repeat(counts)  # [windows]
        cores = first + CORE * (np.arange(counts.sum()) - offsets_of(counts)[:-1].repeat(counts))
        edges = np.clip(cores + np.array([[-MARGIN], [0], [CORE], [CORE + MARGIN]]), first, end)
        start, core_start, core_end, stop = np.searchsorted(whole.sources, edges)  # in bare words
        lengths = stop - start
        starts = offsets_of(lengths)
        self.positions = span_positions(start, lengths)
        """int64 [words of `stream`], the place of each in `whole`."""
        self.deciding = np.arange(len(whole.words)) + (starts[:-1] - start).repeat(
            core_end - core_start
        )
        """int64 [words of `whole`], the place in `stream` where each is decided."""
        columns = {name: getattr(whole, name)[self.positions] for name in _PER_WORD}
        self.stream = replace(whole, offsets=starts, **columns)
        self._long = (counts > 1).repeat(counts)

    def punctuated(self) -> Array:
        """bool [words of `stream`]: in a stretch of a long segment that has its marks already."""
        ends = np.diff(offsets_of(self.stream.marks >= FULL_STOP)[self.stream.offsets])
        flags = (self._long & (ends >= _PUNCTUATED_ENDS)).repeat(np.diff(self.stream.offsets))
        flags[self.stream.lasts] = False
        return flags
