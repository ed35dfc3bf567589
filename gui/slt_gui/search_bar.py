"""The controls above the table: which segments are shown, and search and replace."""

from collections.abc import Iterable

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from slt_gui.messages import named

_TYPING_PAUSE_MS = 150


class SearchBar(QWidget):
    changed = Signal()

    def __init__(self, filters: Iterable[str]) -> None:
        super().__init__()
        self.filter = named(QComboBox(), "Segments to show")
        self.filter.addItems(list(filters))
        self.query = named(QLineEdit(clearButtonEnabled=True), "Search")
        self.query.setPlaceholderText("Search source and translation")
        self.match_case = QCheckBox("Match case")
        self.replacement = named(QLineEdit(), "Replacement")
        self.replacement.setPlaceholderText("Replace in the translations shown with")
        self.replace_one, self.replace_all = QPushButton("Replace"), QPushButton("Replace all")

        self.first_row = QHBoxLayout()
        self.first_row.addWidget(self.filter)
        self.first_row.addWidget(self.query, 1)
        self.first_row.addWidget(self.match_case)
        self.replacing = QWidget()
        second_row = QHBoxLayout(self.replacing)
        second_row.setContentsMargins(0, 0, 0, 0)
        for part in (self.replacement, self.replace_one, self.replace_all):
            second_row.addWidget(part)
        rows = QVBoxLayout(self)
        rows.setContentsMargins(0, 0, 0, 0)
        rows.addLayout(self.first_row)
        rows.addWidget(self.replacing)
        self.replacing.hide()

        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self.changed)
        self.query.textChanged.connect(lambda: self._pause.start())
        self.filter.currentIndexChanged.connect(self.changed)
        self.match_case.toggled.connect(self.changed)

    def settle(self) -> bool:
        """Apply what was typed without waiting for a pause, and say whether there was any."""
        if waiting := self._pause.isActive():
            self._pause.stop()
            self.changed.emit()
        return waiting

    def begin(self, replacing: bool = False) -> None:
        self.replacing.setVisible(replacing)
        self.query.setFocus()
        self.query.selectAll()

    def clear(self) -> None:
        self.replacing.hide()
        self.query.clear()
        self.filter.setCurrentIndex(0)
        self.settle()
