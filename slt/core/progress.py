"""Progress and notes. Libraries report here; an interface decides whether and how to show them."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

log = logging.getLogger("slt")
_display: ContextVar[Display | None] = ContextVar("display", default=None)


def task(title: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """A stage of work. Call what it yields, from any thread, with the number of units just done."""
    display = _display.get()
    return display(title, total) if display else nullcontext(lambda done: None)


@contextmanager
def showing(display: Display) -> Iterator[None]:
    """Send the tasks that start inside this block to `display`."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
