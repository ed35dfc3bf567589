"""The current segment's text and times."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QMimeData, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QTextCursor
from PySide6.QtWidgets import (
    QDoubleSpinBox,
    QHBoxLayout,
    QSizePolicy,
    QTextEdit,
    QVBoxLayout,
    QWidget,
)

from slt.review.inspection import Reading
from slt.review.rows import Change
from slt.subtitles.limits import Limits
from slt_gui.columns import status_of
from slt_gui.commands import Commands, button
from slt_gui.marking import python_position
from slt_gui.messages import label, tooltip
from slt_gui.session import Session

NUDGE_SECONDS = 0.1


class TextBox(QTextEdit):
    """One paragraph of plain text. Unlike QPlainTextEdit, it aligns Arabic and Hebrew right."""

    confirmed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(acceptRichText=False, tabChangesFocus=True)
        self.setAccessibleName(name)
        self.setUndoRedoEnabled(False)  # The project's history covers typing.
        self.setMinimumHeight(2 * self.fontMetrics().height() + 12)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.window_keys: Sequence[QKeySequence] = ()

    @property
    def text(self) -> str:
        return self.document().toRawText()  # toPlainText would lose no-break spaces.

    @property
    def offset(self) -> int | None:
        """Of the cursor, unless it is at either end."""
        offset = python_position(self.text, self.textCursor().position())
        return offset if 0 < offset < len(self.text) else None

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and QKeySequence(event.keyCombination()) in self.window_keys
        ):
            event.ignore()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self.confirmed.emit()

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.insertPlainText(" ".join(source.text().splitlines()))


class Editor(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(accessibleName="Editor")
        self._session = session
        self._shown: tuple[int, str] | None = None
        self.heading, self.reading = label(scale=1.01), label(muted=True, wrap=True)
        self.source, self.target = TextBox("Source"), TextBox("Translation")
        self.source.setReadOnly(True)
        self.source.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse
            | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.source.setFrameShape(QTextEdit.Shape.NoFrame)
        self.source.viewport().setAutoFillBackground(False)
        font = self.target.font()
        font.setPointSizeF(font.pointSizeF() * 1.2)
        self.target.setFont(font)
        self.start, self.end = _time("Start"), _time("End")
        self.times, self.offer, self.offered = QWidget(), QWidget(), label()
        self.offered.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.target.textChanged.connect(self._typed)
        self.start.valueChanged.connect(self._retimed)
        self.end.valueChanged.connect(self._retimed)
        session.changed.connect(self._follow)
        session.moved.connect(self._show)

    def arrange(self, commands: Commands) -> None:
        """Lay out, with buttons for the commonest of the window's commands."""
        keys = [key for action in commands.values() for key in action.shortcuts()]
        self.source.window_keys = self.target.window_keys = keys
        self.target.confirmed.connect(commands["approve"].trigger)
        _row(self.times, self.start, label("–"), self.end)
        _row(self.offer, self.offered, button(commands["machine"], "Use it"))
        top, last = QWidget(), QWidget()
        _row(top, self.heading, None, self.times)
        texts = {"replay": "Replay", "split": "Split", "merge": "Merge", "term": "Add term…"}
        approve = button(commands["approve"], "✓ Approve (Enter)")
        _row(last, *(button(commands[name], text) for name, text in texts.items()), None, approve)
        self.parts = QVBoxLayout(self)
        self.parts.setContentsMargins(0, 4, 4, 0)
        for part in (top, self.source, self.target, self.offer, self.reading, last):
            self.parts.addWidget(part)
        self.parts.setStretchFactor(self.source, 2)
        self.parts.setStretchFactor(self.target, 3)
        self._show()

    def _follow(self, change: Change) -> None:
        if self._session.key in change.changed or change.settings or change.added or change.removed:
            self._show()

    def _show(self) -> None:
        session, row = self._session, self._session.row
        self.heading.setText(f"Segment {session.project.index(row.key) + 1:,}  ·  {status_of(row)}")
        if self.source.text != row.source:
            self.source.setPlainText(row.source)
        # Saving tidies spaces, which must not vanish from under someone who is typing.
        if session.typed is None and self._shown != (row.key, row.text):
            self.target.blockSignals(True)
            self.target.setPlainText(row.text)
            self.target.blockSignals(False)
            self.target.moveCursor(QTextCursor.MoveOperation.End)
        self._shown = row.key, row.text
        self.times.setVisible(row.start is not None and row.end is not None)
        for field, seconds in ((self.start, row.start), (self.end, row.end)):
            field.blockSignals(True)
            field.setValue(seconds or 0.0)
            field.blockSignals(False)
        self.offer.setVisible(row.offer is not None)
        self.offered.setText(f"Newer translation: {row.offer}")
        self.offered.setToolTip(tooltip(row.offer or ""))
        self._show_reading()

    def _typed(self) -> None:
        self._session.type(self.target.text)
        self._show_reading()

    def _show_reading(self) -> None:
        project = self._session.project
        reading = project.reading(self._session.key, self._session.typed)
        self.reading.setText(_described(reading, project.settings.limits))
        self.reading.setToolTip(tooltip("\n".join(reading.lines)))

    def _retimed(self) -> None:
        session, start, end = self._session, self.start.value(), self.end.value()
        if session.edit(lambda: session.project.set_times(session.key, start, end)) is None:
            self._show()


def _described(reading: Reading, limits: Limits) -> str:
    lengths = reading.line_lengths or [0]
    lines = " + ".join(map(str, lengths[:6])) + " + …" * (len(lengths) > 6)
    parts = [f"Lines: {lines} (limit {limits.line_length})"]
    if reading.cues > 1:
        parts.append(f"{reading.cues} subtitles")
    if reading.speed is not None:
        speed = f"{reading.speed:.1f} characters/s"
        parts.append(f"⚠ {speed}, over {limits.reading_speed:g}" if reading.too_fast else speed)
    return "  ·  ".join(parts)


def _time(name: str) -> QDoubleSpinBox:
    field = QDoubleSpinBox(decimals=3, maximum=359_999, singleStep=NUDGE_SECONDS, suffix=" s")
    field.setAccessibleName(name)
    field.setToolTip(name)
    field.setKeyboardTracking(False)
    return field


def _row(holder: QWidget, *parts: QWidget | None) -> None:
    """None stands for the space that is left."""
    row = QHBoxLayout(holder)
    row.setContentsMargins(0, 0, 0, 0)
    for part in parts:
        if part is None:
            row.addStretch()
        else:
            row.addWidget(part)
