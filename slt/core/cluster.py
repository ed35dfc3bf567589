"""An executor whose jobs go to the workers of a Dask cluster, which share our file system."""

import io
import mmap
import pickle
import threading
import uuid
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np

from slt.core.arrays import Array, frozen
from slt.core.errors import SltError
from slt.core.executor import Executor, Job, Result, in_order
from slt.core.extras import import_extra
from slt.core.progress import log

_CONNECTING_SECONDS = 5
_JOBS_AHEAD = 4  # for each thread of the cluster
_unpacking = threading.Lock()


def executor_for(threads: int | None, scheduler: str | None) -> Executor:
    """Local threads and, if there is the address of a `scheduler`, its cluster."""
    return Executor(threads) if scheduler is None else Cluster(scheduler, threads)


class Cluster(Executor):
    """`spread` uses the workers, and `map` local threads. Dask redoes a lost worker's jobs."""

    remote = True

    def __init__(self, address: str, threads: int | None = None) -> None:
        super().__init__(threads)
        self._dask, self._address = import_extra("distributed", "cluster", "--scheduler"), address
        if not address.strip():  # Dask would start a cluster of its own.
            raise SltError("--scheduler is empty; give an address such as tcp://node1:8786")
        try:
            self._client = self._dask.Client(
                address, timeout=_CONNECTING_SECONDS, set_as_default=False
            )
        except Exception as error:  # Each part of an address has its own kind of complaint.
            raise SltError(
                f"no Dask scheduler answers at {address} ({error}); start one with "
                "`dask scheduler`, and give the address that it prints, such as tcp://node1:8786"
            ) from None
        weakref.finalize(self, self._client.close)

    def spread(self, function: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        # The function is a task's result, not scattered data, so that it outlives any worker.
        name = f"slt-{uuid.uuid4().hex}"
        with warnings.catch_warnings(action="ignore"):  # of a large task
            packed = self._ask(self._client.submit, bytes, _packed(function), key=name)

        def submit(job: Job) -> Callable[[], Result]:
            future = self._ask(self._client.submit, _run, packed, pickle.dumps(job), pure=False)
            return lambda: pickle.loads(self._ask(future.result))

        if not self._count_threads():
            log.warning(f"Waiting for a worker to join the scheduler at {self._address}.")
            self._ask(self._client.wait_for_workers, 1)
        return in_order(submit, jobs, lambda: _JOBS_AHEAD * max(self._count_threads(), 1))

    def _count_threads(self) -> int:
        """Asked again and again, since a queueing system's workers come and go."""
        return sum(self._ask(self._client.nthreads).values())

    def _ask(self, call: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        try:
            return call(*arguments, **options)
        except self._dask.KilledWorker:
            raise SltError("workers keep dying on one job; give them more memory") from None
        except ImportError as error:
            raise SltError(f"a worker needs the same slt and extras as here: {error}") from None
        except Exception as error:
            lost = CancelledError, self._dask.comm.CommClosedError
            if isinstance(error, lost) or self._client.status != "running":
                raise SltError(f"the scheduler at {self._address} has gone away") from None
            raise


def _run(packed: bytes, job: bytes) -> bytes:
    """On a worker. Jobs and results travel as bytes, which Dask does not search for tasks."""
    with _unpacking:
        function = _unpacked(packed)
    return pickle.dumps(function(pickle.loads(job)))


_unpacked = lru_cache(maxsize=2)(pickle.loads)


class _Packer(pickle.Pickler):
    """An array that is mapped from a file travels as its place in that file.

    A queue holds a decoder's idle workspaces, and arrives empty.
    """

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, SimpleQueue):
            return SimpleQueue, ()
        if not (isinstance(value, np.ndarray) and value.size and value.flags.c_contiguous):
            return NotImplemented
        whole: Any = value
        while isinstance(whole.base, np.ndarray):
            whole = whole.base
        if isinstance(whole, np.memmap) and isinstance(whole.base, mmap.mmap) and whole.mode == "r":
            with suppress(FileNotFoundError):
                path = Path(str(whole.filename)).resolve(strict=True)
                offset = whole.offset + value.ctypes.data - whole.ctypes.data
                return _mapped, (str(path), value.dtype, offset, value.shape)
        return NotImplemented


def _packed(function: Callable[..., Any]) -> bytes:
    file = io.BytesIO()
    _Packer(file, protocol=5).dump(function)  # This protocol keeps read-only arrays so.
    return file.getvalue()


def _mapped(path: str, dtype: np.dtype[Any], offset: int, shape: tuple[int, ...]) -> Array:
    try:
        return frozen(np.memmap(path, dtype, "r", offset, shape))
    except OSError as error:
        cause = f"a worker cannot read {path} ({error.strerror})"
        raise SltError(f"{cause}; keep the model on a file system that they share") from None
