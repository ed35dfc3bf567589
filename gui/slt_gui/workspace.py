"""The page of an open project: the table above, the editor and inspector below."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QSplitter, QVBoxLayout, QWidget

from slt.core.errors import SltError
from slt.review.project import Project
from slt_gui.editor import Editor
from slt_gui.inspecting import Inspecting
from slt_gui.menus import Menus
from slt_gui.messages import label, show_error, tooltip
from slt_gui.preferences import Preferences
from slt_gui.progress import Progress
from slt_gui.replay import Replay
from slt_gui.session import Session
from slt_gui.table import SegmentTable

_NOTE_MS = 15_000


class Workspace(QWidget):
    def __init__(self, project: Project, preferences: Preferences, parent: QWidget) -> None:
        super().__init__(parent)
        self.preferences = preferences
        session = self.session = Session(project, self)
        self.table, self.editor = SegmentTable(session), Editor(session)
        self.inspecting, self.replay = Inspecting(session), Replay(session)
        self.status, self.tally = label(), label(muted=True)
        self.menus = Menus(self)
        self.editor.arrange(self.menus.commands)
        self._lay_out()
        self._fading = QTimer(self, singleShot=True, interval=_NOTE_MS)
        self._fading.timeout.connect(self.status.clear)
        session.noted.connect(self.note)
        session.failed.connect(partial(show_error, self))
        session.changed.connect(self._count)
        self.table.view.activated.connect(lambda: self.editor.target.setFocus())
        self.table.view.typed.connect(lambda: self.editor.target.setFocus())
        self.table.view.typed.connect(self.editor.target.insertPlainText)
        self.replay.has_video.connect(self._place_player)
        self._count()

    def begin(self) -> None:
        """Once it is shown."""
        self.editor.target.setFocus()
        self.inspecting.refresh()
        if problem := self.session.project.model_problem():
            show_error(self, "The model is missing.", SltError(problem))
        else:
            self.session.warm_up()
        self.replay.check()

    def end(self) -> None:
        self.replay.player.stop()
        self.session.close()
        for name, splitter in self._splitters.items():
            self.preferences.keep_layout(name, splitter.saveState())

    def note(self, text: str) -> None:
        self.status.setText(text)
        self.status.setToolTip(tooltip(text))
        self._fading.start()

    def _lay_out(self) -> None:
        self._above, below = QSplitter(), QSplitter()
        self._above.addWidget(self.table)
        below.addWidget(self.editor)
        below.addWidget(self.inspecting.panel)
        whole = QSplitter(Qt.Orientation.Vertical)
        whole.addWidget(self._above)
        whole.addWidget(below)
        self._splitters = {"below": below, "whole": whole}
        for (name, splitter), sizes in zip(
            self._splitters.items(), ([3400, 6600], [5500, 4500]), strict=True
        ):
            splitter.setChildrenCollapsible(False)
            splitter.setSizes(sizes)
            splitter.restoreState(self.preferences.layout(name))
        self._place_player(False)
        self.replay.player.hide()

        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.status.setAccessibleName("Status")
        self.progress, loading = Progress(self.session.long), Progress(self.session.quick)
        loading.cancel.hide()
        self.status.setMinimumHeight(self.progress.sizeHint().height())
        last = QHBoxLayout()
        last.addWidget(self.status, 1)
        for part in (loading, self.progress, self.tally):
            last.addWidget(part)
        page = QVBoxLayout(self)
        page.setContentsMargins(8, 8, 8, 2)
        page.setSpacing(2)
        page.addWidget(whole, 1)
        page.addLayout(last)

    def _place_player(self, video: bool) -> None:
        """A picture stands beside the table, and sound alone under the editor."""
        if video:
            self._above.addWidget(self.replay.player)
            self._above.setSizes([7000, 3000])
        else:
            self.editor.parts.addWidget(self.replay.player)

    def _count(self) -> None:
        rows = self.session.project.rows
        approved = sum(row.approved for row in rows)
        doubtful = sum(row.doubtful for row in rows)
        self.tally.setText(f"{approved:,} of {len(rows):,} approved  ·  {doubtful:,} doubtful")
