"""An open project as the widgets share it: the current segment, edits and background work."""

import gc
from collections import deque
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from slt.core.errors import SltError
from slt.core.files import read_lines
from slt.core.progress import task
from slt.review import translating
from slt.review.creating import is_project
from slt.review.project import Project
from slt.review.rows import Change, Row
from slt_gui.messages import counted
from slt_gui.worker import Job, Worker

_TYPING_PAUSE_MS = 600
_NOT_TRANSLATED = "The translation could not be made."

Correct = Callable[[], translating.Job]


class Session(QObject):
    changed = Signal(Change)
    moved = Signal()
    """The current segment is another."""
    failed = Signal(str, Exception)
    noted = Signal(str)

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self.project = project
        self.key = next((row for row in project.rows if not row.approved), project.rows[0]).key
        self.typed: str | None = None
        """The current segment's text, if it is not saved yet."""
        # Apart, so that neither a long task nor a model that is loading holds up the others.
        self.looking, self.quick, self.long = Worker(self), Worker(self), Worker(self)
        self._corrections: deque[tuple[Row, Correct]] = deque()
        self._again: Job | None = None
        self._export: Job | None = None
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self.save)

    @property
    def row(self) -> Row:
        return self.project.row(self.key)

    @property
    def busy(self) -> bool:
        return self.looking.busy or self.quick.busy or self.long.busy

    def close(self) -> None:
        self._pause.stop()
        for worker in (self.looking, self.quick, self.long):
            worker.stop()
        self.project.close()

    def type(self, text: str) -> None:
        self.typed = text
        self._pause.start()

    def save(self) -> bool:
        """Whether all that was typed is now on the disk. If not, it is kept for another try."""
        self._pause.stop()
        if self.typed is None:
            return True
        try:
            change = self.project.set_text(self.key, self.typed)
        except SltError as error:
            self.failed.emit("What you typed is not saved yet.", error)
            return False
        self.changed.emit(change)  # While `typed` stands, the editor leaves its text alone.
        self.typed = None
        return True

    def approve(self) -> bool:
        return self.edit(partial(self.project.approve, self.key)) is not None

    def go(self, key: int) -> None:
        if key != self.key and self.save():
            self.key = key
        self.moved.emit()

    def edit(self, call: Callable[[], Change], raising: bool = False) -> Change | None:
        """Make an edit, after saving what was typed.

        If it fails, the user is told and None is given, unless the caller wants it `raising`.
        """
        if not self.save():
            return None
        place = self.project.index(self.key)
        try:
            change = call()
        except SltError as error:
            if raising:
                raise
            self.failed.emit("Nothing was changed.", error)
            return None
        if gone := self.key not in self.project:
            self.key = self.project.rows[max(0, min(place, len(self.project.rows)) - 1)].key
        if change:
            self.changed.emit(change)
        if gone:
            self.moved.emit()
        return change

    def in_background(
        self, title: str, work: Callable[[], Any], then: Callable[[Any], object], failure: str
    ) -> Job:
        return self.long.submit(Job(title, work, then, partial(self.failed.emit, failure)))

    def export(self, work: Callable[[], str]) -> None:
        """`work` gives what to tell the user."""
        self._export = self.in_background(
            "Exporting", work, self.noted.emit, "Nothing was exported."
        )

    def compare_with(self, path: Path) -> None:
        """A text whose lines do not match the segments is cut to fit them."""

        def read() -> list[str]:
            fits = is_project(path) or sum(1 for _ in read_lines(path)) == len(self.project.rows)
            return self.project.read_reference(path, recut=not fits)

        def use(texts: list[str]) -> None:
            self.edit(partial(self.project.set_references, texts))

        self.in_background("Reading the reference", read, use, "The reference was not read.")

    @property
    def exporting(self) -> bool:
        return self._export in self.long.jobs

    def warm_up(self) -> None:
        def work() -> None:
            self.project.warm_up()
            import_module("slt.export.registry")
            gc.freeze()  # A collection over all of Numba would stall the window.

        failed = partial(self.failed.emit, "The model could not be loaded.")
        self.quick.submit(Job("Loading the model", work, lambda _: None, failed))

    def correct(self, key: int, make: Correct) -> None:
        """Translate one segment anew. Each correction starts from the result of the last."""
        if self.save() and key in self.project:
            self._corrections.append((self.project.row(key), make))
            if len(self._corrections) == 1:
                self._begin_correction()

    def _begin_correction(self) -> None:
        if not self._corrections:
            return
        asked, make = self._corrections[0]
        project = self.project
        if asked.key not in project or project.row(asked.key).parts.lattice != asked.parts.lattice:
            self._end_correction()  # It was split or merged, so its slots are others.
            return
        basis = project.row(asked.key), project.settings

        def finish(result: translating.Result) -> None:
            self.save()
            if asked.key in project and basis != (project.row(asked.key), project.settings):
                self._begin_correction()
                return
            self.edit(lambda: project.apply(result))
            self._end_correction()

        self.quick.submit(Job("", make().run, finish, self._end_correction))

    def _end_correction(self, error: Exception | None = None) -> None:
        if error:
            self.failed.emit(_NOT_TRANSLATED, error)
        self._corrections.popleft()
        self._begin_correction()

    def translate_unapproved(self) -> None:
        self.stop_translating()
        jobs = self.project.translate_again()
        changed: list[int] = []

        def apply(result: translating.Result) -> None:
            if own.cancelled:
                return
            if (change := self.edit(lambda: self.project.apply(result))) is None:
                own.cancelled = True
            else:
                changed.extend(change.changed)

        def work() -> None:
            with task("Translating again", sum(len(job.keys) for job in jobs)) as advance:
                for job in jobs:
                    self.long.hand_over(partial(apply, job.run()))
                    advance(len(job.keys))

        def done(_: None) -> None:
            self.noted.emit(f"Translated again: {counted(len(changed), 'segment')} updated.")

        own = self._again = self.in_background("Translating again", work, done, _NOT_TRANSLATED)

    def stop_translating(self) -> None:
        if self._again:
            self._again.cancelled = True
