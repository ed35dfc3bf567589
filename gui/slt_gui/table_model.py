"""The project's rows, sorted and filtered, for a Qt view."""

import re
from collections.abc import Callable, Collection
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt
from PySide6.QtGui import QColor

from slt.review.inspection import differences
from slt.review.project import Project
from slt.review.rows import DOUBTFUL_CONFIDENCE, Change, Row
from slt_gui import columns
from slt_gui.columns import COLUMNS, REFERENCE, SOURCE, TRANSLATION
from slt_gui.marking import DIFFERENCES, MATCHES, Index
from slt_gui.messages import tooltip
from slt_gui.theme import colours

_Role = Qt.ItemDataRole
_ROOT = QModelIndex()


class SegmentModel(QAbstractTableModel):
    """A row that is edited keeps its place until the order or the filter is next chosen."""

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self._project = project
        self._wanted: Callable[[Row], bool] = lambda row: True
        self._pattern: re.Pattern[str] | None = None
        self._column, self._descending = columns.NUMBER, False
        self.keys: list[int] = []
        self.places: dict[int, int] = {}
        self._arrange()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.keys)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return COLUMNS[section].heading
        return None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        row, column = self._project.row(self.keys[index.row()]), index.column()
        if role in (_Role.DisplayRole, _Role.AccessibleTextRole):
            if column == columns.NUMBER:
                return str(self._project.index(row.key) + 1)
            return COLUMNS[column].text(row)
        if role == _Role.ForegroundRole:
            return _colour(row, column)
        if role == DIFFERENCES and row.reference and column in (TRANSLATION, REFERENCE):
            return differences(row.text, row.reference)[column == REFERENCE]
        if role == MATCHES and self._pattern and column in (SOURCE, TRANSLATION):
            return [match.span() for match in self._pattern.finditer(COLUMNS[column].text(row))]
        if role == _Role.ToolTipRole and column == columns.FLAGS:
            return tooltip(columns.flags_explained(row))
        if role == _Role.ToolTipRole and not COLUMNS[column].widest:
            return tooltip(COLUMNS[column].text(row))
        return None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._column, self._descending = column, order == Qt.SortOrder.DescendingOrder
        self._arrange()

    def filter(self, wanted: Callable[[Row], bool], pattern: re.Pattern[str] | None) -> None:
        self._wanted, self._pattern = wanted, pattern
        self._arrange()

    def follow(self, change: Change) -> None:
        if change.added or change.removed:
            self._arrange({*self.keys, *change.added})
        elif places := [self.places[key] for key in change.changed if key in self.places]:
            # One row at a time or all at once, Qt repaints only what is in sight.
            self.dataChanged.emit(
                self.index(min(places), 0), self.index(max(places), columns.STATUS)
            )

    def _arrange(self, keys: Collection[int] | None = None) -> None:
        if keys is not None:
            rows = [row for row in self._project.rows if row.key in keys]
        else:
            rows = list(filter(self._wanted, self._project.rows))
            if self._pattern:
                search = self._pattern.search
                rows = [row for row in rows if search(row.text) or search(row.source)]
        rows.sort(key=COLUMNS[self._column].order, reverse=self._descending)
        self.beginResetModel()
        self.keys = [row.key for row in rows]
        self.places = {key: place for place, key in enumerate(self.keys)}
        self.endResetModel()


def _colour(row: Row, column: int) -> QColor | None:
    if column in (SOURCE, TRANSLATION, REFERENCE):
        return None
    own = colours()
    if column == columns.STATUS and (row.approved or row.edited):
        return own.good if row.approved else own.accent
    low = column == columns.CONFIDENCE and (row.confidence or 0.0) < DOUBTFUL_CONFIDENCE
    return own.warning if row.doubtful and (low or column == columns.STATUS) else own.muted
