"""The options for reading a recogniser's file, named as on the command line."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QWidget

from slt.asr_nbest.limits import MAX_ARCS
from slt.asr_nbest.registry import READERS
from slt.asr_nbest.source import ReadOptions
from slt.core.errors import SltError
from slt.core.files import COMMON_ENCODINGS
from slt_gui.dialogs import Dialog
from slt_gui.messages import named
from slt_gui.paths import PathField, ask_file

_TOLD = "As the file tells"
_FILES = {  # the label and purpose of each
    "words": ("&Words", "Kaldi’s symbol table, if it is not words.txt beside the input"),
    "times": ("&Times", "The times of a Kaldi sausage’s bins"),
    "transcript": ("T&ranscript", "The text of a YAML segment list"),
}
_NUMBERS = {  # the label, decimal places and unit of each
    "acoustic_scale": ("&Acoustic scale", 4, ""),
    "frame_shift": ("Frame s&hift", 4, " s"),
    "beam_size": ("ASR &beam size", 0, " lines an utterance"),
}


class ReadingDialog(Dialog):
    def __init__(
        self, parent: QWidget, options: ReadOptions, use: Callable[[ReadOptions], object]
    ) -> None:
        super().__init__(parent, "Reading options", "Use", lambda: use(self._chosen()))
        self._options = options
        self.format = self._add_choice("&Format", sorted(READERS), options.format)
        self.encoding = self._add("&Encoding", QComboBox(editable=True))
        self.encoding.addItems(COMMON_ENCODINGS)
        self.encoding.setCurrentText(options.encoding)
        self.scores = self._add_choice("&Scores", ("probabilities", "logs"), options.scores)
        self.files, self.numbers = {}, {}
        for name, (text, purpose) in _FILES.items():
            self.files[name] = self._add(text, PathField(name.capitalize(), ask_file, purpose))
            self.files[name].path = (given := getattr(options, name)) and Path(given)
        for name, (text, decimals, unit) in _NUMBERS.items():
            field = QDoubleSpinBox(decimals=decimals, maximum=MAX_ARCS, suffix=unit)
            field.setSpecialValueText("Default")  # at zero
            field.setSingleStep(0.01 if decimals else 1)
            field.setValue(getattr(options, name) or 0)
            self.numbers[name] = self._add(text, field)
        self.fillers = QCheckBox("Remove f&illers, such as uh and um")
        self.prune = QCheckBox("&Prune dense lattices")
        for box, checked in ((self.fillers, options.remove_fillers), (self.prune, options.prune)):
            box.setChecked(checked)
            self.form.addRow("", box)
        self.resize(640, self.sizeHint().height())

    def _add(self, text: str, field: Any) -> Any:
        self.form.addRow(text, named(field, text.replace("&", "")))
        return field

    def _add_choice(self, text: str, names: Iterable[str], chosen: str | None) -> Any:
        box = QComboBox(maxVisibleItems=20)
        box.addItem(_TOLD, None)
        for name in names:
            box.addItem(name, name)
        box.setCurrentIndex(max(0, box.findData(chosen)))
        return self._add(text, box)

    def _chosen(self) -> ReadOptions:
        encoding = self.encoding.currentText().strip()
        try:
            "".encode(encoding)
        except (LookupError, ValueError):
            raise SltError(f"there is no text encoding named {encoding!r}") from None
        numbers: dict[str, Any] = {
            name: (field.value() if field.decimals() else int(field.value())) or None
            for name, field in self.numbers.items()
        }
        return replace(
            self._options,
            format=self.format.currentData(),
            encoding=encoding,
            scores=self.scores.currentData(),
            remove_fillers=self.fillers.isChecked(),
            prune=self.prune.isChecked(),
            **{name: field.path for name, field in self.files.items()},
            **numbers,
        )
