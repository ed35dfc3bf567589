"""Asking for files and folders."""

import os
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QHBoxLayout, QLineEdit, QPushButton, QWidget

from slt_gui.messages import named

Ask = Callable[[QWidget, str, Path | None], Path | None]


def ask_file(parent: QWidget, title: str, near: Path | None = None) -> Path | None:
    return _path(QFileDialog.getOpenFileName(parent, title, str(near or ""))[0])


def ask_folder(parent: QWidget, title: str, near: Path | None = None) -> Path | None:
    return _path(QFileDialog.getExistingDirectory(parent, title, str(near or "")))


def ask_destination(parent: QWidget, title: str, near: Path | None = None) -> Path | None:
    return _path(QFileDialog.getSaveFileName(parent, title, str(near or ""))[0])


def _path(name: str) -> Path | None:
    return Path(name) if name else None


class PathField(QWidget):
    """A path that can be typed or chosen."""

    def __init__(self, name: str, ask: Ask, hint: str = "") -> None:
        super().__init__()
        self._name, self._ask = name, ask
        self.line = named(QLineEdit(placeholderText=hint), name)
        choose = named(QPushButton("Choose…", autoDefault=False), f"Choose: {name}")
        choose.clicked.connect(self.choose)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.line, 1)
        row.addWidget(choose)
        self.setFocusProxy(self.line)

    @property
    def path(self) -> Path | None:
        typed = self.line.text().strip().strip('"')  # Windows quotes a copied path.
        return Path(os.path.expanduser(typed)) if typed else None  # noqa: PTH111 - it never raises

    @path.setter
    def path(self, path: Path | None) -> None:
        self.line.setText(str(path or ""))

    def choose(self) -> None:
        if path := self._ask(self, self._name, self.path):
            self.path = path
