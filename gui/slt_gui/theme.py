"""Light and dark palettes, and the few colours that carry meaning."""

from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette

CHOICES = ("system", "light", "dark")


class Colours(NamedTuple):
    """The first five can be read as text on the palette's base. Text can be read on the rest."""

    accent: QColor
    good: QColor
    warning: QColor
    bad: QColor
    muted: QColor
    accent_fill: QColor
    warning_fill: QColor
    line: QColor


def _parsed(names: str) -> Colours:
    return Colours(*map(QColor, names.split()))


LIGHT = _parsed("#1d5fc2 #17703a #8a5700 #b3261e #5c6470 #d9e7fc #fcecc2 #d5d9df")
DARK = _parsed("#86b7ff #74d195 #e9bb5c #ff9389 #a2aab6 #27416a #52411a #3f444c")

_Role = QPalette.ColorRole
_LIGHT_AND_DARK = {
    (_Role.Window,): ("#f3f4f6", "#26292e"),
    (_Role.Base, _Role.ToolTipBase): ("#ffffff", "#1b1d21"),
    (_Role.AlternateBase,): ("#f8f9fb", "#202328"),
    (_Role.Button,): ("#fafafb", "#2c3037"),
    (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText): ("#1b1f24", "#e8eaed"),
    (_Role.Highlight, _Role.Accent): ("#2468d0", "#3672cc"),
    (_Role.HighlightedText,): ("#ffffff", "#ffffff"),
}


def colours(palette: QPalette | None = None) -> Colours:
    """Those that suit a palette, by default the application's. Ask each time that you paint."""
    base = (palette or QGuiApplication.palette()).color(_Role.Base)
    return DARK if base.lightness() < 128 else LIGHT


def palette(dark: bool) -> QPalette:
    own = DARK if dark else LIGHT
    made = QPalette(
        *(QColor(_LIGHT_AND_DARK[role,][dark]) for role in (_Role.Button, _Role.Window))
    )
    for roles, names in _LIGHT_AND_DARK.items():
        for role in roles:
            made.setColor(role, QColor(names[dark]))
    made.setColor(_Role.PlaceholderText, own.muted)
    made.setColor(_Role.Link, own.accent)
    made.setColor(_Role.Mid, own.line)
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        made.setColor(QPalette.ColorGroup.Disabled, role, QColor("#757c87" if dark else "#969ca6"))
    return made


def apply(choice: str = "system") -> None:
    """Use one of `CHOICES`. Call it again when the system's colour scheme changes."""
    hints = QGuiApplication.styleHints()
    asked = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}.get(choice)
    hints.setColorScheme(asked or Qt.ColorScheme.Unknown)
    QGuiApplication.setPalette(palette((asked or hints.colorScheme()) == Qt.ColorScheme.Dark))
