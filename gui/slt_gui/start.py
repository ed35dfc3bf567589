"""The page that is shown while no project is open."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QFormLayout,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from slt.asr_nbest.source import ReadOptions
from slt_gui.messages import label, named, tooltip
from slt_gui.paths import PathField, ask_destination, ask_file, ask_folder
from slt_gui.progress import Progress
from slt_gui.theme import colours
from slt_gui.worker import Worker

_CENTRE = Qt.AlignmentFlag.AlignHCenter
_PATH = Qt.ItemDataRole.UserRole


class StartPage(QWidget):
    recent_chosen = Signal(Path)

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self.target = _DropTarget()
        self.form = _NewProject()
        self.progress = Progress(worker)
        self.recent = named(QListWidget(), "Recent projects")
        self.recent.setSpacing(3)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.itemClicked.connect(self._choose)
        self.recent.itemActivated.connect(self._choose)
        self._recent_heading = label("Recent projects", scale=1.1)

        column = QWidget(maximumWidth=720)
        parts = QVBoxLayout(column)
        parts.setSpacing(12)
        parts.addStretch(1)
        parts.addWidget(label("Review a translation", scale=2))
        parts.addWidget(
            label("Correct the recogniser, and see the translation follow.", muted=True)
        )
        for part in (self.target, self.form, self.progress, self._recent_heading, self.recent):
            parts.addWidget(part)
        parts.addStretch(2)
        page = QHBoxLayout(self)
        page.addStretch(1)
        page.addWidget(column, 20)
        page.addStretch(1)
        self.form.hide()
        worker.progressed.connect(lambda: self._set_ready(False))
        worker.idle.connect(lambda: self._set_ready(True))

    def show_recent(self, paths: Sequence[Path]) -> None:
        self.recent.clear()
        for path in paths:
            item = QListWidgetItem(f"{path.stem}  —  {path.parent}", self.recent)
            item.setData(_PATH, str(path))
            item.setToolTip(tooltip(str(path)))
        self.recent.setMaximumHeight(len(paths) * (self.recent.sizeHintForRow(0) + 6) + 6)
        for part in (self.recent, self._recent_heading):
            part.setVisible(bool(paths))

    def _choose(self, item: QListWidgetItem) -> None:
        if self.recent.isEnabled():  # On some desktops a click also activates.
            self.recent_chosen.emit(Path(item.data(_PATH)))

    def _set_ready(self, ready: bool) -> None:
        for part in (self.target, self.form, self.recent):
            part.setEnabled(ready)


class _DropTarget(QWidget):
    """It only invites a drop: the whole window takes one."""

    def __init__(self) -> None:
        super().__init__()
        self.open = QPushButton("Open a file…")
        self.demo = QPushButton("Try the demo lecture")
        buttons = QHBoxLayout()
        buttons.addStretch()
        buttons.addWidget(self.open)
        buttons.addWidget(self.demo)
        buttons.addStretch()
        kinds = "Whisper, AWS, Azure or Google output, subtitles, lattices, n-best lists or text"
        parts = QVBoxLayout(self)
        parts.setContentsMargins(24, 28, 24, 28)
        parts.addWidget(label("Drop a recogniser’s file or a project here", scale=1.2), 0, _CENTRE)
        parts.addWidget(label(kinds, muted=True), 0, _CENTRE)
        parts.addSpacing(10)
        parts.addLayout(buttons)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(colours().muted, 1, Qt.PenStyle.DashLine))
            painter.setBrush(self.palette().base())
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)


class _NewProject(QWidget):
    submitted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.input = PathField("Recogniser’s file", ask_file)
        self.model = PathField("Model folder", ask_folder, "A folder made by slt train")
        self.project = PathField("Project file", ask_destination, "Beside the input")
        self.translate = QPushButton("Translate", default=True)
        self.translate.clicked.connect(self.submitted)
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        fields = {"&Input": self.input, "&Model": self.model, "Save &as": self.project}
        for name, field in fields.items():
            form.addRow(name, field)
            field.line.returnPressed.connect(self.submitted)
        last = QHBoxLayout()
        self.resume = QPushButton("Continue the project that is beside it")
        self.options = QPushButton()
        self.reading = ReadOptions()
        last.addWidget(self.options)
        last.addWidget(self.resume)
        last.addStretch()
        last.addWidget(self.translate)
        form.addRow(last)

    @property
    def reading(self) -> ReadOptions:
        return self._reading

    @reading.setter
    def reading(self, options: ReadOptions) -> None:
        self._reading = options
        count = sum(value != vars(ReadOptions())[name] for name, value in vars(options).items())
        self.options.setText(f"&Reading options{f' ({count} set)' if count else ''}…")
