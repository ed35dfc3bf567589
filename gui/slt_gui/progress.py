"""What a worker is doing, with a way to stop it."""

from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QPushButton, QWidget

from slt_gui.messages import label
from slt_gui.worker import Worker


class Progress(QWidget):
    """It is hidden while the worker has nothing to announce."""

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self.title = label()
        self.bar = QProgressBar(textVisible=False)
        self.bar.setMaximumHeight(10)
        self.bar.setMinimumWidth(120)
        self.bar.setAccessibleName("Progress")
        self.cancel = QPushButton("Cancel")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.title)
        row.addWidget(self.bar, 1)
        row.addWidget(self.cancel)
        self.cancel.clicked.connect(worker.cancel)
        worker.progressed.connect(self._show)
        worker.idle.connect(self.hide)
        self.hide()

    def _show(self, title: str, done: int, total: int) -> None:
        count = f" {done:,} of {total:,}" if total else f" {done:,}" if done else ""
        self.title.setText(f"{title}…{count}")
        self.bar.setRange(0, total)
        self.bar.setValue(done)
        self.show()
