"""The top-level window: the start page or a project, and the menus that both have."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from slt.core.errors import SltError
from slt.core.files import is_audio_or_video
from slt.core.progress import log
from slt_gui import theme
from slt_gui.commands import Command, Commands
from slt_gui.messages import Notes, show_error
from slt_gui.opener import Opener
from slt_gui.preferences import Preferences

if TYPE_CHECKING:
    from slt.review.project import Project
    from slt_gui.workspace import Workspace


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("slt")
        self.setAcceptDrops(True)
        self.preferences = Preferences()
        self.workspace: Workspace | None = None
        self._warned_of: str | None = None  # typed text that could not be saved
        self._apply_theme()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self.opener = Opener(self.preferences, self.close_project, self)
        self.opener.opened.connect(self._show_project)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.opener.page)
        self.setCentralWidget(self.pages)
        self.notes = Notes(self)
        log.addHandler(self.notes.handler)
        self._add_menus()
        if not self.restoreGeometry(self.preferences.layout("window")):
            self.resize(self.screen().availableSize().boundedTo(QSize(1360, 860)))

    def _add_menus(self) -> None:
        self.commands = Commands()
        files = [
            Command("open", "&Open…", "Ctrl+O", self.opener.choose),
            Command("demo", "Open the &demo lecture", "Ctrl+Shift+D", self.opener.demo),
            Command("recent", "Open the &latest project", "Ctrl+Shift+O", self._open_latest),
            Command("cancel", "C&ancel the running task", "Ctrl+.", self._cancel),
            None,
            Command("close", "&Close project", "Ctrl+W", self.close_project),
            Command("quit", "&Quit", "Ctrl+Q", self.close),
        ]
        self.commands.fill(self.menuBar().addMenu("&File"), files)
        self.commands["close"].setEnabled(False)
        self._view = self.menuBar().addMenu("&View")
        group = QActionGroup(self)
        for choice, key in zip(theme.CHOICES, ("Ctrl+F9", "Ctrl+F10", "Ctrl+F11"), strict=True):
            text, run = f"&{choice.capitalize()} theme", partial(self._choose_theme, choice)
            self.commands.fill(self._view, [Command(choice, text, key, run, checkable=True)])
            group.addAction(self.commands[choice])
        self._view.aboutToShow.connect(self._tick_theme)

    def _tick_theme(self) -> None:
        self.commands.get(self.preferences.theme, self.commands["system"]).setChecked(True)

    def _choose_theme(self, choice: str) -> None:
        self.preferences.theme = choice
        self._apply_theme()

    def _apply_theme(self) -> None:
        theme.apply(self.preferences.theme)

    def _open_latest(self) -> None:
        self.opener.offer(next(iter(self.preferences.recent("projects")), None))

    def _cancel(self) -> None:
        (self.workspace.session.long if self.workspace else self.opener.worker).cancel()

    def _show_project(self, project: "Project") -> None:
        from slt_gui.workspace import Workspace

        self.workspace = Workspace(project, self.preferences, self.pages)
        self.pages.addWidget(self.workspace)
        self.pages.setCurrentWidget(self.workspace)
        for menu in self.workspace.menus:
            self.menuBar().insertMenu(self._view.menuAction(), menu)
        self.commands["close"].setEnabled(True)
        self.setWindowTitle(f"{project.path.stem} — slt")
        self.workspace.note(self.notes.latest)
        self.notes.noted.connect(self.workspace.note)
        self.workspace.begin()

    def close_project(self) -> bool:
        """Whether no project is open now. It stays open while closing would lose work."""
        if not (workspace := self.workspace):
            return True
        session = workspace.session
        if session.exporting:
            error = SltError("an export is under way; wait for it, or cancel it")
            show_error(self, "The project is still open.", error)
            return False
        workspace.editor.target.setFocus()  # A typed time is taken when its field is left.
        if not session.save() and session.typed != self._warned_of:
            self._warned_of = session.typed
            workspace.note("Copy your text somewhere safe. Closing again gives it up.")
            return False
        self.notes.noted.disconnect(workspace.note)
        self.workspace, self._warned_of, self.notes.latest = None, None, ""
        workspace.end()
        for menu in workspace.menus:
            self.menuBar().removeAction(menu.menuAction())
        self.pages.removeWidget(workspace)
        workspace.deleteLater()
        self.commands["close"].setEnabled(False)
        self.setWindowTitle("slt")
        return True

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.close_project())
        if event.isAccepted():
            self.opener.worker.stop()
            self.preferences.keep_layout("window", self.saveGeometry())
            log.removeHandler(self.notes.handler)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        if self.workspace and is_audio_or_video(path):
            self.workspace.replay.use(path)
        else:
            self.opener.offer(path)
