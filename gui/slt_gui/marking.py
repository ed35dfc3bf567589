"""Table cells in which some characters are marked: differences, or what was searched for."""

from collections.abc import Sequence

import regex
from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, Qt
from PySide6.QtGui import QPainter, QTextCharFormat, QTextLayout, QTextOption
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from slt_gui.theme import colours

Span = tuple[int, int]
Index = QModelIndex | QPersistentModelIndex

DIFFERENCES = Qt.ItemDataRole.UserRole
MATCHES = Qt.ItemDataRole.UserRole + 1
LINES = 2

_PADDING = 6
_MOST_CHARACTERS = 600  # More than any cell can show.
_FROM_THE_RIGHT = regex.compile(r"\P{L}*[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")


def qt_position(text: str, position: int) -> int:
    """Qt counts in UTF-16, where an emoji or a rare Chinese character is two."""
    return len(text[:position].encode("utf-16-le", "surrogatepass")) // 2


def python_position(text: str, position: int) -> int:
    return len(text.encode("utf-16-le")[: 2 * position].decode("utf-16-le", "ignore"))


class MarkedText(QStyledItemDelegate):
    """Draws up to `LINES` lines, each in its own direction. Differences are underlined too."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        _draw_ground(painter, option, index)
        area = option.rect.adjusted(_PADDING, 0, -_PADDING, 0)
        if not (text := index.data()[:_MOST_CHARACTERS]):
            return
        layout = _laid_out(text, option, area.width())
        if layout.lineCount() > LINES:
            last = python_position(text, layout.lineAt(LINES - 1).textStart())
            rest = option.fontMetrics.elidedText(
                text[last:], Qt.TextElideMode.ElideRight, area.width()
            )
            text = text[:last] + rest
            layout = _laid_out(text, option, area.width())
        differing, matching = QTextCharFormat(), QTextCharFormat()
        differing.setFontUnderline(True)
        differing.setBackground(colours().warning_fill)
        matching.setBackground(option.palette.highlight())
        matching.setForeground(option.palette.highlightedText())
        marks = _ranges(text, index.data(DIFFERENCES), differing)
        marks += _ranges(text, index.data(MATCHES), matching)
        top = area.top() + max(0, area.height() - layout.boundingRect().height()) / 2
        painter.save()
        painter.setClipRect(option.rect)
        painter.setPen(index.data(Qt.ItemDataRole.ForegroundRole) or option.palette.text().color())
        layout.draw(painter, QPointF(area.left(), top), marks)
        painter.restore()


def _draw_ground(painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
    """The current row has a tint, and a bar at its start."""
    own, cell = colours(), option.rect
    if option.state & QStyle.StateFlag.State_Selected:
        painter.fillRect(cell, own.accent_fill)
        if index.column() == 0:
            painter.fillRect(cell.left(), cell.top(), 3, cell.height(), own.accent)


def _laid_out(text: str, option: QStyleOptionViewItem, width: int) -> QTextLayout:
    """At most one line more than is shown."""
    layout = QTextLayout(text, option.font)
    flow = QTextOption()
    flow.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    if _FROM_THE_RIGHT.match(text):
        flow.setTextDirection(Qt.LayoutDirection.RightToLeft)
        flow.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignAbsolute)
    layout.setTextOption(flow)
    layout.beginLayout()
    for number in range(LINES + 1):
        if not (line := layout.createLine()).isValid():
            break
        line.setLineWidth(width)
        line.setPosition(QPointF(0, number * option.fontMetrics.height()))
    layout.endLayout()
    return layout


def _ranges(
    text: str, spans: Sequence[Span] | None, style: QTextCharFormat
) -> list[QTextLayout.FormatRange]:
    ranges = []
    for start, end in spans or ():
        marked = QTextLayout.FormatRange()
        marked.start, marked.format = qt_position(text, start), style
        marked.length = qt_position(text, end) - marked.start
        ranges.append(marked)
    return ranges
