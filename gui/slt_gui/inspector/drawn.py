"""The base of the views: a list whose items are drawn by hand.

Qt's list brings scrolling, wrapping, mirroring, keys and a voice for screen readers.
"""

import unicodedata
from collections.abc import Iterable
from typing import cast

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
)

from slt_gui.marking import Index
from slt_gui.messages import tooltip
from slt_gui.theme import colours

ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_COMMAND = (
    Qt.KeyboardModifier.ControlModifier
    | Qt.KeyboardModifier.AltModifier
    | Qt.KeyboardModifier.MetaModifier
)
CENTRED = Qt.AlignmentFlag.AlignCenter
PADDING = 6
LEADING = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
TRAILING = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def runs_right_to_left(text: str) -> bool:
    """As Unicode has it, the first letter decides."""
    classes = map(unicodedata.bidirectional, text)
    return next((kind for kind in classes if kind in ("L", "R", "AL")), "L") != "L"


def is_plain(event: QKeyEvent) -> bool:
    return not event.modifiers() & _COMMAND


def percent(share: float) -> str:
    return "<1%" if share < 0.005 else f"{share:.0%}"


def draw_box(
    painter: QPainter,
    area: QRect,
    fill: QColor | None = None,
    edge: QColor | None = None,
    width: float = 1.0,
) -> None:
    painter.save()
    painter.setPen(QPen(edge, width) if edge else QPen(Qt.PenStyle.NoPen))
    painter.setBrush(fill or Qt.BrushStyle.NoBrush)
    inset = width / 2
    painter.drawRoundedRect(QRectF(area).adjusted(inset, inset, -inset, -inset), 4, 4)
    painter.restore()


class DrawnList(QListWidget):
    """Items run down the view or, if `flowing`, along it like the words of a text."""

    def __init__(self, name: str, flowing: bool = False) -> None:
        super().__init__()
        self.placeholder = ""
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setItemDelegate(_Delegate(self))
        self.setResizeMode(self.ResizeMode.Adjust)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWordWrap(True)  # So that a change of width lays the items out again.
        if flowing:
            self.setFlow(self.Flow.LeftToRight)
            self.setWrapping(True)
            self.setSpacing(2)

    def fill(self, spoken: Iterable[str], current: int = 0) -> None:
        """An item for each text, which is what a screen reader says of it.

        Call `clear` before changing what the items stand for: Qt measures them as they go.
        """
        self.addItems(list(spoken))
        self.setCurrentRow(min(current, self.count() - 1))

    def set_right_to_left(self, mirrored: bool) -> None:
        sides = Qt.LayoutDirection
        self.setLayoutDirection(sides.RightToLeft if mirrored else sides.LeftToRight)

    def size_of(self, number: int) -> QSize:
        raise NotImplementedError

    def draw(self, painter: QPainter, area: QRect, number: int) -> None:
        raise NotImplementedError

    def use(self, number: int) -> None:
        """What Enter does."""

    def hint_at(self, number: int, point: QPoint) -> str:
        """The tooltip, as plain text."""
        return ""

    def claims(self, event: QKeyEvent) -> bool:
        """Whether a key is the view's own while it has the focus, even if the window has a use."""
        return event.key() in ENTER

    def room(self) -> int:
        """The width for items. It is the same whether or not the scroll bar shows."""
        taken = self.verticalScrollBar().sizeHint().width() + 2 * self.spacing() + 2
        return max(self.maximumViewportSize().width() - taken, 100)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            event.setAccepted(is_plain(event) and self.claims(event))
            return True
        return super().event(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            number = self.indexAt(event.pos()).row()
            hint = self.hint_at(number, event.pos()) if number >= 0 else ""
            QToolTip.showText(event.globalPos(), tooltip(hint), self)
            return True
        return super().viewportEvent(event)

    def has_cursor(self, number: int) -> bool:
        return self.hasFocus() and number == self.currentRow()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        along = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if event.key() in ENTER and self.currentRow() >= 0:
            self.use(self.currentRow())
        elif along and self.isWrapping():
            # Qt would stop at the end of a line.
            row = self.currentRow() + (-along if self.isRightToLeft() else along)
            self.setCurrentRow(max(0, min(row, self.count() - 1)))
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.count():
            with QPainter(self.viewport()) as painter:
                painter.setPen(colours().muted)
                area = self.viewport().rect().adjusted(PADDING, 0, -PADDING, 0)
                painter.drawText(area, CENTRED | Qt.TextFlag.TextWordWrap, self.placeholder)


class _Delegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return cast(DrawnList, option.widget).size_of(index.row())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(option.palette.text().color())
        cast(DrawnList, option.widget).draw(painter, option.rect, index.row())
        painter.restore()
