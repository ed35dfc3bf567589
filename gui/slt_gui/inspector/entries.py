"""Lists of wrapped texts with marked parts: the n-best lists, and the base of the stages."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QTextCharFormat, QTextLayout, QTextOption

from slt_gui.inspector.drawn import PADDING, DrawnList, draw_box, runs_right_to_left
from slt_gui.marking import Span, qt_position
from slt_gui.theme import colours

DIGITS = "1234567890"
_TOP = Qt.AlignmentFlag.AlignTop
_GAP = 3


class Entry(NamedTuple):
    text: str
    marked: Sequence[Span] = ()
    label: str = ""
    figure: str = ""
    in_use: bool = False
    hint: str = ""


class EntryList(DrawnList):
    """Each text has a label before it and a figure after. Marked parts are underlined."""

    def __init__(self, name: str) -> None:
        self.entries: Sequence[Entry] = ()
        self._margins = 0, 0
        super().__init__(name)

    def show_entries(self, entries: Sequence[Entry], placeholder: str = "") -> None:
        self.clear()
        self.entries, self.placeholder = entries, placeholder
        width = self.fontMetrics().horizontalAdvance
        self._margins = (
            max((width(_label(entry)) for entry in entries), default=0) + 2 * PADDING,
            max((width(entry.figure) for entry in entries), default=0) + 2 * PADDING,
        )
        spoken = (
            ", ".join(filter(None, [one.label, one.text, one.figure, "in use" * one.in_use]))
            for one in entries
        )
        self.fill(spoken, next((n for n, entry in enumerate(entries) if entry.in_use), 0))
        self.viewport().update()

    def hint_at(self, number: int, point: QPoint) -> str:
        return self.entries[number].hint

    def size_of(self, number: int) -> QSize:
        lines = max(self._laid_out(self.entries[number]).lineCount(), 1)
        return QSize(self.room(), lines * self.fontMetrics().height() + 2 * _GAP)

    def draw(self, painter: QPainter, area: QRect, number: int) -> None:
        entry, own = self.entries[number], colours()
        if entry.in_use:
            draw_box(painter, area.adjusted(1, 0, -1, 0), own.accent_fill)
        if self.has_cursor(number):
            draw_box(painter, area.adjusted(1, 0, -1, 0), edge=painter.pen().color(), width=1.5)
        origin = QPointF(area.left() + self._margins[0], area.top() + _GAP)
        self._laid_out(entry).draw(painter, origin, [_marked(entry, span) for span in entry.marked])
        painter.setPen(own.muted)
        inner = area.adjusted(PADDING, _GAP, -PADDING, 0)
        painter.drawText(inner, _TOP | Qt.AlignmentFlag.AlignLeft, _label(entry))
        painter.drawText(inner, _TOP | Qt.AlignmentFlag.AlignRight, entry.figure)

    def _laid_out(self, entry: Entry) -> QTextLayout:
        layout = QTextLayout(entry.text.replace("\n", " ") or "—", self.font())
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        if runs_right_to_left(entry.text):
            option.setTextDirection(Qt.LayoutDirection.RightToLeft)
            option.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignAbsolute)
        layout.setTextOption(option)
        layout.setCacheEnabled(True)
        metrics, width = self.fontMetrics(), max(self.room() - sum(self._margins), 40)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            # Other scripts' fonts are taller; all share the baseline of the label.
            top = line.lineNumber() * metrics.height() + metrics.ascent() - line.ascent()
            line.setPosition(QPointF(0, top))
        layout.endLayout()
        return layout


class ChoiceList(EntryList):
    """Numbered entries, of which a digit, Enter or a double click uses one."""

    used = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setAccessibleDescription("Press an entry's digit, or Enter, to use it.")
        self.doubleClicked.connect(lambda index: self.use(index.row()))

    def show_entries(self, entries: Sequence[Entry], placeholder: str = "") -> None:
        numbered = [entry._replace(label=DIGITS[n : n + 1]) for n, entry in enumerate(entries)]
        super().show_entries(numbered, placeholder)

    def hint_at(self, number: int, point: QPoint) -> str:
        entry = self.entries[number]
        keys = f" or press Ctrl+{entry.label}" if entry.label else ""
        return f"{entry.hint}\nTo use it, double-click{keys}.".strip()

    def use(self, number: int) -> None:
        if number < len(self.entries):
            self.used.emit(number)

    def claims(self, event: QKeyEvent) -> bool:
        return event.text() in tuple(DIGITS) or super().claims(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in tuple(DIGITS):
            self.use(DIGITS.index(event.text()))
        else:
            super().keyPressEvent(event)


def _label(entry: Entry) -> str:
    return entry.label + " ✓" * entry.in_use


def _marked(entry: Entry, span: Span) -> QTextLayout.FormatRange:
    style = QTextCharFormat()
    style.setFontUnderline(True)
    style.setBackground(colours().warning_fill)
    marked = QTextLayout.FormatRange()
    marked.start, marked.format = qt_position(entry.text, span[0]), style
    marked.length = qt_position(entry.text, span[1]) - marked.start
    return marked
