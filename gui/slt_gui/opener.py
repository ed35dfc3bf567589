"""Opening a project, and making one from a recogniser's file, off the window's thread."""

import gc
import re
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs
from PySide6.QtCore import QObject, Signal

from slt.asr_nbest.source import ReadOptions
from slt.core.errors import InputError, SltError
from slt.review.store import ENDING
from slt_gui import paths
from slt_gui.messages import show_error
from slt_gui.preferences import Preferences
from slt_gui.start import StartPage
from slt_gui.worker import Job, Worker

if TYPE_CHECKING:
    from slt.review.project import Project


class Opener(QObject):
    """The start page's behaviour."""

    opened = Signal(object)

    def __init__(
        self, preferences: Preferences, make_way: Callable[[], bool], parent: QObject
    ) -> None:
        """`make_way` closes the open project, if any, and says whether it could."""
        super().__init__(parent)
        self._preferences, self._make_way = preferences, make_way
        self._earlier: Path | None = None
        self.worker = Worker(self)
        self.page = StartPage(self.worker)
        self.page.target.open.clicked.connect(self.choose)
        self.page.target.demo.clicked.connect(self.demo)
        self.page.form.submitted.connect(self.create)
        self.page.form.options.clicked.connect(self._ask_how_to_read)
        self.page.form.resume.clicked.connect(lambda: self.offer(self._earlier))
        self.page.recent_chosen.connect(self.offer)
        self.show_recent()

    def show_recent(self) -> None:
        self.page.show_recent(self._preferences.recent("projects"))

    def choose(self) -> None:
        near = next((path.parent for path in self._preferences.recent("projects")), None)
        if path := paths.ask_file(
            self.page.window(), "Open a recogniser’s file or a project", near
        ):
            self.offer(path)

    def offer(
        self, file: Path | None, model: Path | None = None, reading: ReadOptions | None = None
    ) -> None:
        """Open a project, or get ready to translate any other file: at once, given a model."""
        form = self.page.form
        form.model.path = (
            model or form.model.path or next(iter(self._preferences.recent("models")), None)
        )
        if file is None:
            self.worker.submit(Job("", _load_code, lambda _: None, lambda _: None))
        elif file.suffix.lower() == ENDING:
            self._begin("Opening the project", partial(_open, file))
        elif self._make_way():
            self.worker.cancel()
            if reading or form.input.path != file.absolute():  # Options belong to their file.
                form.reading = reading or ReadOptions()
            form.input.path, form.project.path = file.absolute(), None
            form.show()
            (form.translate if form.model.path else form.model).setFocus()
            # A second project would look to the user as if the first one's work were lost.
            self._earlier = file.parent / f"{file.stem}{ENDING}"
            form.resume.setVisible(resumable := self._earlier.is_file())
            if resumable:
                form.resume.setFocus()
            elif model:
                self.create()

    def create(self) -> None:
        form = self.page.form
        recording, model = form.input.path, form.model.path
        if recording is None or model is None:
            error = SltError(
                "choose a recogniser’s file, and the folder of a model to translate it"
            )
            show_error(self.page.window(), "Something is missing.", error)
        else:
            work = partial(self._create, form.project.path, recording, model, form.reading)
            self._begin("Starting", work)

    def _ask_how_to_read(self) -> None:
        from slt_gui.reading_dialog import ReadingDialog

        form = self.page.form
        ReadingDialog(self.page.window(), form.reading, partial(setattr, form, "reading")).open()

    def demo(self) -> None:
        self._begin("Preparing the demo", self._demo)

    def _begin(self, title: str, work: Callable[[], "Project"]) -> None:
        if self._make_way():
            self.worker.cancel()
            job = Job(title, work, self._arrived, self._failed, lambda late: late.close())
            self.worker.submit(job)

    def _failed(self, error: Exception) -> None:
        heading = "The project could not be opened."
        if isinstance(error, InputError) and re.search(" --[a-z]", error.cause):
            heading = "The file could not be read. Reading options has the setting named below."
        show_error(self.page.window(), heading, error)

    def _arrived(self, project: "Project") -> None:
        self._preferences.remember("projects", project.path)
        if self.page.form.isVisible():
            self._preferences.remember("models", Path(project.settings.model))
        self.page.form.hide()
        self.show_recent()
        self.opened.emit(project)

    def _create(
        self, path: Path | None, recording: Path, model: Path, reading: ReadOptions | None = None
    ) -> "Project":
        from slt.review.creating import create, is_project, unused_path

        path = recording.absolute().parent / path if path else unused_path(recording)
        path = path if is_project(path) else Path(f"{path}{ENDING}")
        with closing(create(path, recording, model, reading=reading)) as steps:
            for title, done, total in steps:
                self.worker.report(title, done, total)
        return _open(path)

    def _demo(self) -> "Project":
        from slt.training.demo.lecture import LECTURE, REFERENCE
        from slt.training.demo.starter import starter_model

        path = platformdirs.user_data_path("slt", ensure_exists=True) / f"Demo lecture{ENDING}"
        if not path.exists():
            project = self._create(path, LECTURE, starter_model())
            project.set_references(project.read_reference(REFERENCE, recut=True))
            return project
        project = _open(path)
        try:
            if project.model_problem():  # The cache was emptied.
                project.change_settings(replace(project.settings, model=str(starter_model())))
        except BaseException:
            project.close()
            raise
        return project


def _load_code() -> None:
    """What the start page does without, so that it appears sooner."""
    import_module("slt_gui.workspace")
    gc.freeze()


def _open(path: Path) -> "Project":
    _load_code()
    from slt.review.project import Project

    return Project(path)
