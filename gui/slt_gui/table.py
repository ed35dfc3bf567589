"""The side-by-side table, with its search bar."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableView, QVBoxLayout, QWidget

from slt.review.project import pattern
from slt.review.rows import Change
from slt_gui import columns
from slt_gui.columns import COLUMNS, FILTERS
from slt_gui.marking import LINES, MarkedText
from slt_gui.messages import counted, label, named
from slt_gui.search_bar import SearchBar
from slt_gui.session import Session
from slt_gui.table_model import SegmentModel

_MARGIN = 14


class _View(QTableView):
    typed = Signal(str)

    def keyboardSearch(self, search: str) -> None:
        """Typing on a row is meant for its translation."""
        if search.isprintable():
            self.typed.emit(search)


class SegmentTable(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._following = session, False
        self.model = SegmentModel(session.project, self)
        self.view = _view(self.model)
        self.search = SearchBar(FILTERS)
        self.count = label(muted=True)
        self.search.first_row.addSpacing(8)
        self.search.first_row.addWidget(self.count)
        parts = QVBoxLayout(self)
        parts.setContentsMargins(0, 0, 0, 0)
        parts.addWidget(self.search)
        parts.addWidget(self.view)

        self.view.selectionModel().currentRowChanged.connect(self._picked)
        self.view.horizontalHeader().sortIndicatorChanged.connect(self._sort)
        self.search.changed.connect(self._filter)
        self.search.query.returnPressed.connect(self.find_next)
        session.changed.connect(self._follow)
        session.moved.connect(self._show_current)
        self._show_columns()
        self._show_current()

    def step(self, by: int) -> bool:
        """Go to a neighbour among the rows shown, if there is one."""
        self.search.settle()
        place = self.model.places.get(self._session.key, -by) + by
        if found := 0 <= place < len(self.model.keys):
            self._session.go(self.model.keys[place])
        return found

    def find_next(self) -> None:
        if not self.search.settle() and not self.step(1) and self.model.keys:
            self._session.go(self.model.keys[0])

    def reveal(self, key: int) -> None:
        """Go to a segment, even if it is filtered out."""
        if key not in self.model.places:
            self.search.clear()
        self._session.go(key)

    def next_filter(self) -> None:
        self.search.filter.setCurrentIndex((self.search.filter.currentIndex() + 1) % len(FILTERS))

    def sort_by_next_column(self) -> None:
        header = self.view.horizontalHeader()
        shown = [column for column in range(len(COLUMNS)) if not header.isSectionHidden(column)]
        following = next((column for column in shown if column > header.sortIndicatorSection()), 0)
        header.setSortIndicator(following, Qt.SortOrder.AscendingOrder)

    def replace(self, every: bool) -> None:
        """In the current segment, or in all that are shown."""
        session, search = self._session, self.search
        search.settle()
        old, new, case = (
            search.query.text(),
            search.replacement.text(),
            search.match_case.isChecked(),
        )
        if not (old and search.replacing.isVisible()):
            search.begin(replacing=True)
            return
        keys = [key for key in self.model.keys if every or key == session.key]
        change = session.edit(lambda: session.project.replace(old, new, keys, match_case=case))
        if change is not None:
            session.noted.emit(f"Replaced in {counted(len(change.changed), 'segment')}.")
            if not every:
                self.step(1)

    def _picked(self) -> None:
        if not self._following and (index := self.view.currentIndex()).isValid():
            self._session.go(self.model.keys[index.row()])

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        self.model.sort(column, order)
        self._show_current()

    def _filter(self) -> None:
        self._session.save()
        query = self.search.query.text()
        sought = pattern(query, self.search.match_case.isChecked()) if query else None
        self.model.filter(FILTERS[self.search.filter.currentText()], sought)
        self._show_count()
        keys, current = self.model.keys, self._session.key
        self._session.go(keys[0] if keys and current not in self.model.places else current)

    def _follow(self, change: Change) -> None:
        self.model.follow(change)
        self._show_columns()
        if change.added or change.removed:
            self._show_current()

    def _show_columns(self) -> None:
        rows = self._session.project.rows
        self.view.setColumnHidden(columns.TIME, all(row.start is None for row in rows))
        self.view.setColumnHidden(columns.REFERENCE, all(row.reference is None for row in rows))
        self._show_count()

    def _show_count(self) -> None:
        shown, every = len(self.model.keys), len(self._session.project.rows)
        self.count.setText(f"{shown:,} of " * (shown != every) + counted(every, "segment"))

    def _show_current(self) -> None:
        if (place := self.model.places.get(self._session.key)) is None:
            return
        self._following = True
        if self.view.currentIndex().row() != place:
            self.view.setCurrentIndex(self.model.index(place, columns.TRANSLATION))
            if place + 1 < len(self.model.keys):  # What is said next helps to judge a segment.
                self.view.scrollTo(self.model.index(place + 1, 0))
            self.view.scrollTo(self.model.index(place, 0))
        self._following = False


def _view(model: SegmentModel) -> _View:
    view = named(_View(showGrid=False), "Segments")
    view.setAlternatingRowColors(True)
    view.setModel(model)
    view.setItemDelegate(MarkedText(view))
    view.setTabKeyNavigation(False)
    view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    view.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    metrics, rows, header = view.fontMetrics(), view.verticalHeader(), view.horizontalHeader()
    rows.hide()
    rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)  # No row need be measured.
    rows.setDefaultSectionSize(LINES * metrics.height() + 6)
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    header.setHighlightSections(False)
    header.setSortIndicatorShown(True)
    header.setSortIndicator(columns.NUMBER, Qt.SortOrder.AscendingOrder)
    for number, column in enumerate(COLUMNS):
        if column.widest:
            header.resizeSection(number, metrics.horizontalAdvance(column.widest) + _MARGIN)
        else:
            header.setSectionResizeMode(number, QHeaderView.ResizeMode.Stretch)
    return view
