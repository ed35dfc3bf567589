"""The frame of every dialog, and the small ones."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from slt.core.errors import SltError
from slt_gui.messages import explain, label, named

if TYPE_CHECKING:
    from slt_gui.session import Session

_Button = QDialogButtonBox.StandardButton


class Dialog(QDialog):
    """It stays open, with the message, if `submit` raises SltError."""

    def __init__(
        self, parent: QWidget, title: str, verb: str, submit: Callable[[], object]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(520)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._submit = submit
        self.form, self.message = QFormLayout(), label(wrap=True)
        buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel)
        self.ok = buttons.button(_Button.Ok)
        self.ok.setText(verb)
        for button in buttons.buttons():
            button.setIcon(QIcon())
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        parts = QVBoxLayout(self)
        parts.addLayout(self.form, 1)
        parts.addWidget(self.message)
        parts.addWidget(buttons)

    def accept(self) -> None:
        self.ok.setFocus()  # A field that is being edited hands over its value.
        try:
            self._submit()
        except (SltError, OSError) as error:
            self.complain(error)
        else:
            super().accept()

    def complain(self, error: Exception) -> None:
        self.message.setText(f"⚠ {explain(error)}")


class TermDialog(Dialog):
    def __init__(self, parent: QWidget, session: "Session", source: str, target: str) -> None:
        super().__init__(parent, "Add a term", "Add and translate", self._add)
        self._session = session
        self.source = named(QLineEdit(source.strip()), "Source term")
        self.target = named(QLineEdit(target.strip()), "Its translation")
        self.target.setPlaceholderText("= keeps the term as it is")
        self.form.addRow("&Source", self.source)
        self.form.addRow("&Translation", self.target)
        self.message.setText("Unapproved segments are translated again. Text you edited is kept.")
        (self.target if source else self.source).setFocus()

    def _add(self) -> None:
        session, source, target = self._session, self.source.text(), self.target.text()
        session.edit(lambda: session.project.add_term(source, target), raising=True)
        session.translate_unapproved()


class SourceDialog(Dialog):
    def __init__(self, parent: QWidget, session: "Session") -> None:
        super().__init__(parent, "Retype the source", "Translate", self._correct)
        self._session = session
        self.source = named(QLineEdit(session.row.source), "Source")
        self.source.setMinimumWidth(640)
        self.form.addRow("What was &said", self.source)

    def _correct(self) -> None:
        session, key, text = self._session, self._session.key, self.source.text()
        session.correct(key, lambda: session.project.set_source(key, text))
