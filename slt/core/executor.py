"""Runs independent jobs side by side, and hands their results back in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from itertools import islice
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


class Executor:
    """Local threads. They only help jobs that spend their time in kernels or NumPy."""

    def __init__(self, threads: int | None = None) -> None:
        self.threads = threads or _usable_cores()

    def map(self, function: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        """Like `map`. Jobs are drawn only a little ahead, so a stream needs constant memory."""
        if self.threads == 1:
            yield from map(function, jobs)
            return
        pool = ThreadPoolExecutor(self.threads)
        pending: deque[Future[Result]] = deque()
        try:
            for job in jobs:
                pending.append(pool.submit(copy_context().run, function, job))
                if len(pending) > 2 * self.threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


def batched(items: Iterable[Job], size: int) -> Iterator[list[Job]]:
    """Consecutive lists of `size` items; the last may be shorter."""
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def _usable_cores() -> int:
    # A cluster's scheduler may grant fewer cores than the machine has.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
