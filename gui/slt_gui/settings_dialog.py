"""The project's model, glossary and subtitle limits, and the theme."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QTabWidget,
    QWidget,
)

from slt.core.errors import SltError
from slt.core.lattice import ASR
from slt.review.settings import Settings
from slt.subtitles.limits import Limits
from slt_gui import theme
from slt_gui.dialogs import Dialog
from slt_gui.glossary_table import GlossaryTable
from slt_gui.messages import label, named
from slt_gui.paths import PathField, ask_file, ask_folder
from slt_gui.preferences import Preferences
from slt_gui.session import Session

_LIMITS = {  # the label, decimal places and unit of each
    "lines": ("&Lines", 0, ""),
    "line_length": ("Line len&gth", 0, " characters"),
    "reading_speed": ("&Reading speed", 1, " characters/s"),
    "min_duration": ("&Shortest subtitle", 2, " s"),
    "max_duration": ("L&ongest subtitle", 2, " s"),
    "gap": ("Gap &between subtitles", 3, " s"),
    "long_pause": ("&Pause that ends one", 2, " s"),
}


class SettingsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, preferences: Preferences) -> None:
        super().__init__(parent, "Settings", "Save", self._save)
        self._session, self._preferences = session, preferences
        settings = session.project.settings
        self.glossary = GlossaryTable(session)
        self.glossary.failed.connect(self.complain)
        self.tabs = named(QTabWidget(), "Settings")
        self.tabs.addTab(self._general(settings), "General")
        self.tabs.addTab(self.glossary, "Glossary")
        self.tabs.addTab(self._subtitles(settings.limits), "Subtitles")
        self.form.addRow(self.tabs)
        self.resize(620, 420)

    def _general(self, settings: Settings) -> QWidget:
        self.model = PathField("Model folder", ask_folder)
        self.model.line.setText(settings.model)
        self.audio = PathField("Audio or video", ask_file, "None")
        self.audio.line.setText(settings.audio or "")
        self.own_weight = QCheckBox("As the model was tuned")
        self.own_weight.setChecked(settings.asr_weight is None)
        self.weight = QDoubleSpinBox(decimals=3, maximum=1000, singleStep=0.05)
        self.weight.setAccessibleName("Recogniser’s weight")
        used = self._session.project.weights(self._session.key).get(ASR, 1.0)
        self.weight.setValue(used if settings.asr_weight is None else settings.asr_weight)
        self.weight.setDisabled(settings.asr_weight is None)
        self.own_weight.toggled.connect(self.weight.setDisabled)
        self.theme = named(QComboBox(), "Theme")
        for choice in theme.CHOICES:
            self.theme.addItem(choice.capitalize(), choice)
        self.theme.setCurrentIndex(max(0, self.theme.findData(self._preferences.theme)))
        page = QWidget()
        form = QFormLayout(page)
        form.addRow("&Model", self.model)
        form.addRow("&Audio or video", self.audio)
        form.addRow("Recogniser’s &weight", self.own_weight)
        form.addRow("", self.weight)
        advice = "The higher it is, the less often the recogniser’s first choice is overruled."
        form.addRow("", label(advice, muted=True, wrap=True))
        form.addRow("&Theme", self.theme)
        return page

    def _subtitles(self, limits: Limits) -> QWidget:
        page = QWidget()
        form = QFormLayout(page)
        self.limits = {}
        for name, (text, decimals, unit) in _LIMITS.items():
            field = self.limits[name] = QDoubleSpinBox(decimals=decimals, maximum=3600, suffix=unit)
            field.setAccessibleName(text.replace("&", ""))
            field.setSingleStep(1 if decimals < 2 else 0.1)
            field.setValue(getattr(limits, name))
            form.addRow(text, field)
        return page

    def _save(self) -> None:
        session, old = self._session, self._session.project.settings
        if self.model.path is None:
            raise SltError("choose the model’s folder")
        values: dict[str, Any] = {
            name: field.value() if field.decimals() else int(field.value())
            for name, field in self.limits.items()
        }
        new = Settings(
            str(self.model.path),
            str(self.audio.path) if self.audio.path else None,
            self.glossary.terms(),
            replace(old.limits, **values),
            None if self.own_weight.isChecked() else self.weight.value(),
        )
        session.edit(partial(session.project.change_settings, new), raising=True)
        if not session.project.settings.translates_like(old):
            session.translate_unapproved()
        self._preferences.theme = self.theme.currentData()
        theme.apply(self._preferences.theme)
