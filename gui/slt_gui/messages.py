"""Showing text that may hold anything. Qt would take what looks like markup for markup."""

import html
import logging
import traceback
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QIcon, QPalette
from PySide6.QtWidgets import QLabel, QMessageBox, QWidget

from slt.core.errors import SltError

Widget = TypeVar("Widget", bound=QWidget)


def label(text: str = "", *, muted: bool = False, scale: float = 1.0, wrap: bool = False) -> QLabel:
    """A label of plain text. One that is scaled up is a heading."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if muted:
        made.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    if scale != 1:
        font = made.font()
        font.setPointSizeF(font.pointSizeF() * scale)
        font.setBold(scale > 1)
        made.setFont(font)
    return made


def named(widget: Widget, name: str) -> Widget:
    """With the name that a screen reader gives it."""
    widget.setAccessibleName(name)
    return widget


def tooltip(text: str) -> str:
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def explain(error: BaseException) -> str:
    if isinstance(error, SltError):
        return str(error)
    if isinstance(error, OSError):
        return f"{f'{error.filename}: ' if error.filename else ''}{error.strerror or error}"
    return f"This is a fault in slt: {error!r}"


def show_error(parent: QWidget, heading: str, error: BaseException) -> None:
    """Returns at once: waiting for the answer would let other work in halfway through a step."""
    text = f"{heading}\n\n{explain(error)}"
    if any(box.text() == text and box.isVisible() for box in parent.findChildren(QMessageBox)):
        return
    box = QMessageBox(QMessageBox.Icon.Warning, "slt", text, QMessageBox.StandardButton.Ok, parent)
    box.buttons()[0].setIcon(QIcon())
    box.setTextFormat(Qt.TextFormat.PlainText)
    if not isinstance(error, SltError | OSError):
        box.setDetailedText("".join(traceback.format_exception(error)))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


class Notes(QObject):
    """Turns the library's warnings, from any thread, into a signal."""

    noted = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.latest = ""
        self.handler = _Forwarder(self)


class _Forwarder(logging.Handler):
    def __init__(self, notes: Notes) -> None:
        super().__init__(logging.WARNING)
        self._notes = notes

    def emit(self, record: logging.LogRecord) -> None:
        self._notes.latest = record.getMessage()
        self._notes.noted.emit(self._notes.latest)
