"""Array forms that kernels share."""

from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]


class Ragged(NamedTuple):
    """Rows of unequal length: row `i` is `values[offsets[i]:offsets[i + 1]]`."""

    offsets: Array  # int64 [rows + 1]
    values: Array

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[int]], dtype: DTypeLike = np.int32) -> "Ragged":
        offsets = offsets_of(map(len, rows))
        return cls(offsets, np.fromiter(chain.from_iterable(rows), dtype, offsets[-1]))

    @classmethod
    def of_spans(cls, values: Array, starts: Array, lengths: Array) -> "Ragged":
        """A row for each `values[start : start + length]`."""
        offsets = offsets_of(lengths)
        return cls(offsets, values[_positions(starts, lengths, offsets)])

    @classmethod
    def joined(cls, parts: Sequence["Ragged"]) -> "Ragged":
        """The rows of one or more parts, in order."""
        offsets = offsets_of(np.concatenate([part.lengths for part in parts]))
        return cls(offsets, np.concatenate([part.values for part in parts]))

    @property
    def n_rows(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    def row(self, number: int) -> Array:
        return self.values[self.offsets[number] : self.offsets[number + 1]]

    def row_numbers(self) -> Array:
        """The row of each value."""
        return row_numbers(self.offsets)

    def to_lists(self) -> list[list[Any]]:
        values = self.values.tolist()
        return [values[start:end] for start, end in pairwise(self.offsets.tolist())]

    def take(self, rows: Array) -> "Ragged":
        """The given rows, in the given order."""
        starts = self.offsets[rows]
        return Ragged.of_spans(self.values, starts, self.offsets[rows + 1] - starts)

    def reversed(self) -> "Ragged":
        """Each row from its end to its start."""
        mirrors = np.repeat(self.offsets[:-1] + self.offsets[1:] - 1, self.lengths)
        return self._replace(values=self.values[mirrors - np.arange(len(mirrors))])


def offsets_of(lengths: Array | Iterable[int]) -> Array:
    """The offsets of consecutive rows that have these lengths."""
    counts = lengths if isinstance(lengths, np.ndarray) else np.fromiter(lengths, np.int64)
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def row_numbers(offsets: Array) -> Array:
    """The row of each value, given the offsets of the rows."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def span_positions(starts: Array, lengths: Array) -> Array:
    """Every position of each span in turn."""
    return _positions(starts, lengths, offsets_of(lengths))


def _positions(starts: Array, lengths: Array, offsets: Array) -> Array:
    return np.asarray(np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1]))


def frozen(array: Array) -> Array:
    """A plain read-only view, so that one compiled kernel serves built and mapped arrays alike."""
    view = np.ascontiguousarray(array).view(np.ndarray)
    view.flags.writeable = False
    return view
