"""Progress bars and notes, on standard error."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from slt.core.progress import Advance, log, showing

if TYPE_CHECKING:
    from rich.progress import Progress


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # While bars are live, `sys.stderr` is a stand-in that prints above them.
        print(record.getMessage(), file=sys.stderr)


class _Bars:
    """A bar for each running task. They vanish when the last one ends."""

    def __init__(self) -> None:
        self._progress: Progress | None = None

    @contextmanager
    def show(self, title: str, total: int | None) -> Iterator[Advance]:
        progress = self._progress = self._progress or _new_progress()
        bar = progress.add_task(title, total=total)
        progress.start()
        try:
            yield lambda done: progress.advance(bar, done)
        finally:
            progress.remove_task(bar)
            if not progress.tasks:
                progress.stop()

    def close(self) -> None:
        if self._progress:
            self._progress.stop()


def _new_progress() -> "Progress":
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(text_format_no_percentage="{task.completed:,.0f}"),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )


@contextmanager
def reporting() -> Iterator[None]:
    """Show notes, and on a terminal progress too."""
    notes, bars = _Notes(), _Bars()
    log.addHandler(notes)
    log.setLevel(logging.INFO)
    try:
        with showing(bars.show) if sys.stderr.isatty() else nullcontext():
            yield
    finally:
        bars.close()
        log.removeHandler(notes)
