"""Runs independent jobs side by side, and hands their results back in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from itertools import islice
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


class Executor:
    """Local threads. They only help jobs that spend their time in kernels or NumPy."""

    remote = False
    """Whether `spread` leaves this process."""

    def __init__(self, threads: int | None = None) -> None:
        self.threads = threads or _usable_cores()

    def map(self, function: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        """Like `map`. Jobs are drawn only a little ahead, so a stream needs constant memory."""
        if self.threads == 1:
            yield from map(function, jobs)
            return
        pool = ThreadPoolExecutor(self.threads)

        def submit(job: Job) -> Callable[[], Result]:
            return pool.submit(copy_context().run, function, job).result

        try:
            yield from in_order(submit, jobs, lambda: 2 * self.threads)
        finally:
            pool.shutdown(cancel_futures=True)

    def spread(self, function: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        """`map` for work that a cluster may take: it can be pickled, and it changes nothing."""
        return self.map(function, jobs)


def in_order(
    submit: Callable[[Job], Callable[[], Result]], jobs: Iterable[Job], ahead: Callable[[], int]
) -> Iterator[Result]:
    """The jobs' results, with `ahead()` more under way. `submit` gives what waits for one."""
    pending: deque[Callable[[], Result]] = deque()
    for job in jobs:
        pending.append(submit(job))
        if len(pending) > ahead():
            yield pending.popleft()()
    while pending:
        yield pending.popleft()()


def batched(items: Iterable[Job], size: int) -> Iterator[list[Job]]:
    """Consecutive lists of `size` items; the last may be shorter."""
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def _usable_cores() -> int:
    # A cluster's scheduler may grant fewer cores than the machine has.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
