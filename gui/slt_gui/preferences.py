"""What is remembered between runs and belongs to no project."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

_MOST_RECENT = 8


class Preferences:
    def __init__(self) -> None:
        self._store = QSettings(
            QSettings.Format.IniFormat, QSettings.Scope.UserScope, "slt", "review"
        )

    @property
    def theme(self) -> str:
        return str(self._store.value("theme", "system"))

    @theme.setter
    def theme(self, choice: str) -> None:
        self._store.setValue("theme", choice)

    def recent(self, kind: str) -> list[Path]:
        """The `projects` or `models` that were used, latest first."""
        stored = self._store.value(f"recent/{kind}") or []
        return list(map(Path, stored if isinstance(stored, list) else [str(stored)]))

    def remember(self, kind: str, path: Path) -> None:
        paths = dict.fromkeys([path.absolute(), *self.recent(kind)])
        self._store.setValue(f"recent/{kind}", list(map(str, paths))[:_MOST_RECENT])
        self._store.sync()

    def layout(self, name: str) -> QByteArray:
        stored = self._store.value(f"layout/{name}")
        return stored if isinstance(stored, QByteArray) else QByteArray()

    def keep_layout(self, name: str, state: QByteArray) -> None:
        self._store.setValue(f"layout/{name}", state)
