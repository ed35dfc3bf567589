"""The glossary as a table to edit."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt, Signal
from PySide6.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QPushButton,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from slt.core.errors import SltError, excerpt
from slt.model.glossary import Glossary, Term
from slt_gui import paths
from slt_gui.marking import Index
from slt_gui.messages import label, named
from slt_gui.session import Session
from slt_gui.worker import Job

_Role = Qt.ItemDataRole
_ROOT = QModelIndex()


class _Terms(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.pairs: list[list[str]] = []

    def show(self, pairs: Sequence[Sequence[Any]]) -> None:
        self.beginResetModel()
        self.pairs = [list(pair[:2]) for pair in pairs]
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.pairs)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 2

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        wanted = role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return ("Source", "Translation")[section] if wanted else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        shown = role in (_Role.DisplayRole, _Role.EditRole)
        return self.pairs[index.row()][index.column()] if shown else None

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        self.pairs[index.row()][index.column()] = value.strip()
        self.dataChanged.emit(index, index)
        return True


class GlossaryTable(QWidget):
    failed = Signal(Exception)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.model = _Terms(self)
        self.model.show(session.project.settings.glossary)
        self.view = named(QTableView(), "Glossary")
        self.view.setModel(self.model)
        self.view.verticalHeader().hide()
        self.view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.view.horizontalHeader().setHighlightSections(False)
        buttons = QHBoxLayout()
        for text, run in {"&Add": self.add, "&Remove": self.remove, "&Import…": self.read}.items():
            button = QPushButton(text, autoDefault=False)
            button.clicked.connect(run)
            buttons.addWidget(button)
        buttons.addStretch()
        buttons.addWidget(label("A translation of = keeps the term.", muted=True))
        parts = QVBoxLayout(self)
        parts.addWidget(self.view)
        parts.addLayout(buttons)

    def terms(self) -> tuple[Term, ...]:
        for source, target in self.model.pairs:
            if bool(source) != bool(target):
                raise SltError(f"in the glossary, {excerpt(source or target)} lacks its other side")
        return tuple(
            Term(source, source if target == "=" else target)
            for source, target in self.model.pairs
            if source
        )

    def add(self) -> None:
        self.model.show([*self.model.pairs, ["", ""]])
        self.view.setCurrentIndex(self.model.index(len(self.model.pairs) - 1, 0))
        self.view.edit(self.view.currentIndex())

    def remove(self) -> None:
        gone = {index.row() for index in self.view.selectionModel().selectedIndexes()}
        self.model.show([pair for row, pair in enumerate(self.model.pairs) if row not in gone])

    def read(self) -> None:
        project = self._session.project
        languages = project.source_language, project.target_language
        if path := paths.ask_file(self, "Import a glossary (TSV or CSV)", project.path.parent):
            job = Job("", lambda: Glossary.read(path, languages), self._take, self.failed.emit)
            self._session.looking.submit(job)
            self.destroyed.connect(lambda: setattr(job, "cancelled", True))

    def _take(self, glossary: Glossary) -> None:
        """An imported term takes the place of one with the same source."""
        new = {term.source for term in glossary.terms}
        self.model.show(
            [*(pair for pair in self.model.pairs if pair[0] not in new), *glossary.terms]
        )
