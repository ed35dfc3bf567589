"""Lets a stage that mostly runs Python use the time that the others spend in kernels."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context
from threading import Thread
from typing import TypeVar

from slt.core.executor import Executor

Result = TypeVar("Result")

_POLL_SECONDS = 0.2  # On Windows, Ctrl-C cannot end a wait that has no timeout.


def start(work: Callable[[], Result], executor: Executor) -> Callable[[], Result]:
    """A function that waits for the result. With one thread, the work is done only then."""
    if executor.threads == 1:
        return work
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    def result() -> Result:
        while not future.done():
            wait([future], _POLL_SECONDS)
        return future.result()

    # A daemon, so that Ctrl-C need not wait for it.
    Thread(target=copy_context().run, args=(run,), daemon=True).start()
    return result
