"""Holds arrays in memory up to a budget, and the rest on disk."""

import tempfile
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, frozen


class _Written(NamedTuple):
    offset: int
    dtype: np.dtype
    shape: tuple[int, ...]


class Spill:
    """Named queues of arrays, for one thread.

    Files are written with plain writes, never through a map, so a full disk is an `OSError`.
    """

    def __init__(self, scratch: Path, budget_bytes: int) -> None:
        self._scratch, self._free = scratch, budget_bytes
        self._queues: defaultdict[Hashable, list[Array | _Written]] = defaultdict(list)
        self._files: dict[Hashable, Path] = {}

    def put(self, name: Hashable, array: Array) -> None:
        if array.nbytes <= self._free or not array.size:
            self._free -= array.nbytes
            self._queues[name].append(array if array.base is None else array.copy())
            return
        if name not in self._files:
            self._files[name] = self._new_file()
        with self._files[name].open("ab") as file:
            self._queues[name].append(_Written(file.tell(), array.dtype, array.shape))
            file.write(np.ascontiguousarray(array).data)

    def take(self, name: Hashable) -> Iterator[Array]:
        """Empty a queue, in the order in which it was filled."""
        pieces = self._queues.pop(name, [])[::-1]
        while pieces:
            piece = pieces.pop()
            if isinstance(piece, _Written):
                offset, dtype, shape = piece
                count = int(np.prod(shape))
                yield np.fromfile(self._files[name], dtype, count, offset=offset).reshape(shape)
            else:
                self._free += piece.nbytes
                yield piece
        if name in self._files:
            self._files.pop(name).unlink()

    def join(self, pieces: Iterable[Array]) -> Array:
        """One or more arrays end to end, read-only: a map of a file if they do not fit."""
        rest, held, size = iter(pieces), [], 0
        for piece in rest:
            held.append(piece)
            size += piece.nbytes
            if size > self._free:
                return self._map(held, rest)
        self._free -= size
        return frozen(np.concatenate(held))

    def _map(self, held: list[Array], rest: Iterator[Array]) -> Array:
        path, dtype, row_shape = self._new_file(), held[0].dtype, held[0].shape[1:]
        with path.open("wb") as file:
            while held:
                file.write(np.ascontiguousarray(held.pop(0)).data)
            for piece in rest:
                file.write(np.ascontiguousarray(piece).data)
        return frozen(np.memmap(path, dtype, "r").reshape(-1, *row_shape))

    def _new_file(self) -> Path:
        self._scratch.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(
            dir=self._scratch, prefix="phrases-", delete=False
        ) as file:
            return Path(file.name)
