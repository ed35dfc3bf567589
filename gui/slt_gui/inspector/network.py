"""The confusion network: a column of rival words for each slot, wrapped like a text."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QFont, QFontMetrics, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QLineEdit, QStyle, QWidget

from slt.review.inspection import Slot, Word
from slt_gui.inspector.drawn import (
    ENTER,
    LEADING,
    PADDING,
    TRAILING,
    DrawnList,
    draw_box,
    is_plain,
    percent,
    runs_right_to_left,
)
from slt_gui.theme import colours

BEST, CHOSEN, NOTHING = "★", "✓", "—"

_FOLDED = 3
"""How many of a slot's likeliest words show until it is unfolded."""
_SURE = 0.9
_LEAST_BAR = 0.03
_WIDEST_WORD = 220
_CLEAR = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)


class NetworkView(DrawnList):
    """Left and Right move between slots, Up and Down between a slot's words."""

    word_chosen = Signal(int, str)

    def __init__(self) -> None:
        self._slots: Sequence[Slot] = ()
        self._unfolded: set[int] = set()
        self._cursor = 0  # among the words shown of the current slot
        super().__init__("Words that the recogniser heard", flowing=True)
        self.setAccessibleDescription(
            "Arrow keys move, Enter uses a word, Delete removes it, and typing replaces it."
        )
        self.editor = _Editor(self.viewport())
        self.editor.closed.connect(self._typed)
        self.currentRowChanged.connect(self._enter_slot)
        self.verticalScrollBar().valueChanged.connect(self._place_editor)

    def show_slots(self, slots: Sequence[Slot], keep_place: bool = False) -> None:
        current, scroll = max(self.currentRow(), 0), self.verticalScrollBar().value()
        self.clear()
        if not (keep_place := keep_place and len(slots) == len(self._slots)):
            self._end_typing()
            self._unfolded.clear()
        self._slots = slots
        chosen = (word.text for slot in slots for word in slot.words if word.chosen)
        self.set_right_to_left(runs_right_to_left(" ".join(chosen)))
        spoken = (_spoken(slot.words[_chosen(slot.words)]) for slot in slots)
        self.fill(spoken, current if keep_place else 0)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scroll if keep_place else 0)

    def shown(self, slot: int) -> list[Word]:
        words = self._slots[slot].words
        if slot in self._unfolded or len(words) <= _FOLDED + 1:
            return list(words)
        return [word for n, word in enumerate(words) if n < _FOLDED or word.best or word.chosen]

    def cell(self, slot: int, line: int) -> QRect:
        """Where a word is in the viewport. The line after the last word unfolds the rest."""
        area, height = self.visualItemRect(self.item(slot)), self._line_height()
        return QRect(area.left(), area.top() + line * height, area.width(), height)

    def next_doubtful(self) -> None:
        """Go to the next slot whose chosen word is unsure, round the end if need be."""
        for step in range(1, self.count() + 1):
            slot = (self.currentRow() + step) % self.count()
            word = self._slots[slot].words[_chosen(self._slots[slot].words)]
            if word.posterior < _SURE and not word.typed:
                self.setCurrentRow(slot)
                return

    def type_word(self, typed: str = "") -> None:
        """Open an editor on the current slot, holding `typed` or else the word at the cursor."""
        if (slot := self.currentRow()) < 0:
            return
        self.scrollToItem(self.currentItem())
        self.editor.setText(typed or self.shown(slot)[self._cursor].text)
        if not typed:
            self.editor.selectAll()
        self.editor.show()
        self._place_editor()
        self.editor.setFocus()

    def use(self, number: int) -> None:
        if not (word := self.shown(number)[self._cursor]).chosen:
            self.word_chosen.emit(number, word.text)

    def claims(self, event: QKeyEvent) -> bool:
        return event.key() in (*ENTER, *_CLEAR) or bool(_letters(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        slot, key = self.currentRow(), event.key()
        if slot < 0:
            event.ignore()
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._move_cursor(slot, self._cursor + (1 if key == Qt.Key.Key_Down else -1))
        elif key in _CLEAR:
            self.word_chosen.emit(slot, "")
        elif letters := _letters(event):
            self.type_word(letters)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if event.button() != Qt.MouseButton.LeftButton or (slot := self.indexAt(point).row()) < 0:
            return
        line = self._line_at(slot, point)
        self.setCurrentRow(slot)
        if line < len(self.shown(slot)):
            self._move_cursor(slot, line)
            self.use(slot)
        elif self._hidden(slot):
            self._unfold(slot)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """A drag must not carry the cursor away from the word that was clicked."""

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.indexAt(event.position().toPoint()).isValid():
            self.type_word()

    def hint_at(self, number: int, point: QPoint) -> str:
        words, line = self.shown(number), self._line_at(number, point)
        return _spoken(words[line]) if line < len(words) else "Show the less likely words"

    def size_of(self, number: int) -> QSize:
        words, metrics = self.shown(number), self.fontMetrics()
        text = max(metrics.horizontalAdvance(word.text or NOTHING) for word in words)
        beside = 2 if _undisputed(words) else self._beside_word()
        width = min(text, _WIDEST_WORD) + beside + 2 * PADDING
        lines = len(words) + bool(self._hidden(number))
        return QSize(min(width, self.room()), lines * self._line_height())

    def draw(self, painter: QPainter, area: QRect, number: int) -> None:
        words, height = self.shown(number), self._line_height()
        area.setHeight(self.size_of(number).height())
        draw_box(painter, area, self.palette().alternateBase().color(), colours().line)
        painter.setLayoutDirection(self.layoutDirection())
        cells = [
            QRect(area.left(), area.top() + line * height, area.width(), height)
            for line in range(len(words) + 1)
        ]
        if _undisputed(words):
            draw_box(painter, area, colours().accent_fill)
            self._draw_text(painter, area.adjusted(PADDING + 1, 0, -PADDING, -2), words[0])
        else:
            for word, cell in zip(words, cells, strict=False):
                self._draw_rival(painter, cell, word)
        if hidden := self._hidden(number):
            painter.setFont(self._small())
            painter.setPen(colours().muted)
            painter.drawText(cells[-1], Qt.AlignmentFlag.AlignCenter, f"\u200e{hidden} more")
        if self.has_cursor(number):
            draw_box(painter, cells[self._cursor], edge=self.palette().text().color(), width=2)

    def _draw_rival(self, painter: QPainter, cell: QRect, word: Word) -> None:
        own, mark = colours(), self._mark_width()
        if word.chosen:
            fill = own.accent_fill if word.best else own.warning_fill
            draw_box(painter, cell, fill, None if word.best else own.warning)
        inner = cell.adjusted(PADDING - 1, 0, 1 - PADDING, -2)

        def mirrored(left: int, top: int, right: int, bottom: int) -> QRect:
            part = inner.adjusted(left, top, right, bottom)
            return QStyle.visualRect(self.layoutDirection(), inner, part)

        rest = round(inner.width() * (1 - min(word.posterior, 1)))
        if word.posterior >= _LEAST_BAR:
            painter.fillRect(mirrored(0, inner.height() - 2, -rest, 0), own.accent)
        painter.setFont(self._small())
        painter.setPen(own.muted)
        painter.drawText(inner, TRAILING, "typed" if word.typed else percent(word.posterior))
        painter.setPen(self.palette().text().color())
        painter.drawText(inner, LEADING, CHOSEN * word.chosen)
        if word.best:
            painter.setPen(own.muted if word.chosen else own.warning)
            painter.drawText(mirrored(0, 0, -self._share_width(), 0), TRAILING, BEST)
        self._draw_text(painter, mirrored(mark, 0, mark - self._beside_word(), 0), word)

    def _draw_text(self, painter: QPainter, space: QRect, word: Word) -> None:
        painter.setFont(self.font())
        painter.setPen(self.palette().text().color() if word.text else colours().muted)
        text = self.fontMetrics().elidedText(word.text, Qt.TextElideMode.ElideRight, space.width())
        painter.drawText(space, LEADING | Qt.TextFlag.TextSingleLine, text or NOTHING)

    def _small(self) -> QFont:
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.85)
        return font

    def _line_height(self) -> int:
        return self.fontMetrics().height() + PADDING

    def _mark_width(self) -> int:
        return round(self.fontMetrics().height() * 0.7)

    def _share_width(self) -> int:
        return QFontMetrics(self._small()).horizontalAdvance("100%") + 1

    def _beside_word(self) -> int:
        return 2 * self._mark_width() + self._share_width()

    def _hidden(self, slot: int) -> int:
        return len(self._slots[slot].words) - len(self.shown(slot))

    def _line_at(self, slot: int, point: QPoint) -> int:
        return (point.y() - self.cell(slot, 0).top()) // self._line_height()

    def _enter_slot(self, slot: int) -> None:
        self._cursor = _chosen(self.shown(slot)) if 0 <= slot < len(self._slots) else 0

    def _unfold(self, slot: int) -> None:
        word = self.shown(slot)[self._cursor]
        self._unfolded.add(slot)
        self._cursor = self.shown(slot).index(word)
        self.doItemsLayout()

    def _move_cursor(self, slot: int, line: int) -> None:
        if line == len(self.shown(slot)) and self._hidden(slot):
            self._unfold(slot)
            line = self._cursor + 1
        words = self.shown(slot)
        self._cursor = max(0, min(line, len(words) - 1))
        self.item(slot).setText(_spoken(words[self._cursor]))
        cell, bar = self.cell(slot, self._cursor), self.verticalScrollBar()
        below = max(cell.bottom() - self.viewport().height(), 0)
        bar.setValue(bar.value() + min(cell.top(), below))
        self.viewport().update()

    def _place_editor(self) -> None:
        if not self.editor.isHidden() and self.currentRow() >= 0:
            area = self.cell(self.currentRow(), self._cursor)
            area.setWidth(max(area.width(), 150))
            area.moveRight(min(area.right(), self.viewport().width() - 2))
            self.editor.setGeometry(area)

    def _typed(self, accepted: bool) -> None:
        self._end_typing()
        if accepted:
            self.word_chosen.emit(self.currentRow(), self.editor.text().strip())

    def _end_typing(self) -> None:
        if self.editor.hasFocus():
            self.setFocus()
        self.editor.hide()


class _Editor(QLineEdit):
    closed = Signal(bool)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAccessibleName("What was said here")
        self.hide()

    def event(self, event: QEvent) -> bool:
        closing = isinstance(event, QKeyEvent) and event.key() in (*ENTER, Qt.Key.Key_Escape)
        if closing and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (*ENTER, Qt.Key.Key_Escape):
            self.closed.emit(event.key() in ENTER)
        else:
            super().keyPressEvent(event)
            event.accept()  # Else Up and Down would reach the network.

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        reasons = Qt.FocusReason
        if event.reason() not in (reasons.PopupFocusReason, reasons.ActiveWindowFocusReason):
            self.hide()


def _letters(event: QKeyEvent) -> str:
    return event.text().strip() if event.text().isprintable() and is_plain(event) else ""


def _undisputed(words: Sequence[Word]) -> bool:
    """Such a slot shows its word alone, so that the eye goes to the doubtful ones."""
    return len(words) == 1 and words[0].posterior > 0.995


def _chosen(words: Sequence[Word]) -> int:
    return next((n for n, word in enumerate(words) if word.chosen), 0)


def _spoken(word: Word) -> str:
    parts = [word.text or "nothing said", "typed" if word.typed else percent(word.posterior)]
    return ", ".join(parts + ["recogniser's best"] * word.best + ["translated"] * word.chosen)
