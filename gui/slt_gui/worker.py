"""Slow work on a thread of its own, with its result handed back on the window's."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from slt.core.progress import Advance, showing

_REPORT_SECONDS = 0.1


class Cancelled(BaseException):
    """Ends a job where it next reports progress. No `except Exception` on the way may stop it."""


@dataclass(eq=False)
class Job:
    title: str
    """What the user is told while it runs. A job without one runs unannounced."""
    work: Callable[[], Any]
    then: Callable[[Any], object]
    """Called on the window's thread with the result, unless the job is cancelled."""
    otherwise: Callable[[Exception], object]
    """Called instead, if the work fails."""
    discard: Callable[[Any], object] = lambda result: None
    """Called instead, if the work was finished but its job cancelled."""
    cancelled: bool = False


class Worker(QObject):
    """Runs jobs one at a time, in order."""

    progressed = Signal(str, int, int)
    """A title, the units done, and their total or else 0."""
    idle = Signal()
    _to_window = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs: list[Job] = []
        self._queue: SimpleQueue[Job | None] = SimpleQueue()
        self._stopped, self._reported = False, 0.0
        self._to_window.connect(self._call, Qt.ConnectionType.QueuedConnection)
        # A daemon, since a kernel that is being compiled cannot be interrupted.
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    @property
    def busy(self) -> bool:
        return bool(self.jobs)

    def submit(self, job: Job) -> Job:
        self.jobs.append(job)
        if job.title:
            self.progressed.emit(job.title, 0, 0)
        self._queue.put(job)
        return job

    def cancel(self) -> None:
        for job in self.jobs:
            job.cancelled = True
        self.jobs.clear()
        self.idle.emit()

    def stop(self) -> None:
        self.cancel()
        self._stopped = True
        self._queue.put(None)

    def report(self, title: str, done: int, total: int | None) -> None:
        """From a job: show its progress, or end it if it was cancelled."""
        job, now = self._running, time.monotonic()
        if job.cancelled:
            raise Cancelled
        if job.title and (not done or now - self._reported > _REPORT_SECONDS):
            self._reported = now
            self._post(
                lambda: None if job.cancelled else self.progressed.emit(title, done, total or 0)
            )

    def hand_over(self, call: Callable[[], object]) -> None:
        """From a job: have the window's thread make a call, and wait, so that none pile up."""
        made = threading.Event()
        self._post(call)
        self._post(made.set)
        while not (made.wait(_REPORT_SECONDS) or self._stopped):
            pass

    def wait(self, seconds: float) -> bool:
        """After `stop`: whether the thread has ended within this time."""
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def _serve(self) -> None:
        while job := self._queue.get():
            self._run(job)

    def _run(self, job: Job) -> None:
        self._running = job
        try:
            with showing(self._task):
                if job.cancelled:
                    raise Cancelled
                result = job.work()
        except Cancelled:
            self._post(lambda: self._finish(job, lambda: None))
        except Exception as error:
            failure = error
            self._post(lambda: self._finish(job, lambda: job.otherwise(failure)))
        else:
            self._post(
                lambda: self._finish(job, lambda: job.then(result), lambda: job.discard(result))
            )

    @contextmanager
    def _task(self, title: str, total: int | None) -> Iterator[Advance]:
        done = 0

        def advance(units: int) -> None:
            nonlocal done
            done += units
            self.report(title, done, total)

        advance(0)
        yield advance

    def _post(self, call: Callable[[], object]) -> None:
        if not self._stopped:
            self._to_window.emit(call)

    def _call(self, call: Callable[[], object]) -> None:
        call()

    def _finish(
        self, job: Job, deliver: Callable[[], object], drop: Callable[[], object] = lambda: None
    ) -> None:
        if job in self.jobs:
            self.jobs.remove(job)
        if not self.jobs:
            self.idle.emit()
        (drop if job.cancelled else deliver)()
