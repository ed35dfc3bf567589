"""Actions, each with a key and a menu entry."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QToolButton, QWidget


class Command(NamedTuple):
    name: str
    text: str
    keys: str
    """Separated by spaces. The first is shown."""
    run: Callable[[], object]
    checkable: bool = False


class Commands(dict[str, QAction]):
    """A window's actions, by name."""

    def fill(self, menu: QMenu, commands: Iterable[Command | None]) -> None:
        """None stands for a dividing line."""
        for command in commands:
            if command is None:
                menu.addSeparator()
                continue
            action = self[command.name] = menu.addAction(command.text)
            action.setShortcuts(list(map(QKeySequence, command.keys.split())))
            action.setCheckable(command.checkable)
            action.setToolTip(f"{action.iconText()} ({key_of(action)})")
            action.triggered.connect(lambda checked=False, run=command.run: run())


def key_of(action: QAction) -> str:
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)


def button(action: QAction, text: str, parent: QWidget | None = None) -> QToolButton:
    """A button with a shorter text than its action's."""
    made = QToolButton(parent)
    made.setAccessibleName(action.iconText())
    action.setIconText(text)
    made.setDefaultAction(action)
    return made
