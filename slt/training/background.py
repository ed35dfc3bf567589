"""Lets a stage that mostly runs Python use the time that the others spend in kernels."""

from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from threading import Thread
from typing import TypeVar

from slt.core.executor import Executor

Result = TypeVar("Result")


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

    # A daemon, so that Ctrl-C need not wait for it.
    Thread(target=copy_context().run, args=(run,), daemon=True).start()
    return future.result
