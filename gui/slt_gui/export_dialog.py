"""Choosing what to export, and where to."""

from functools import partial
from os.path import lexists
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QWidget

from slt.core.errors import SltError
from slt.export.registry import ENDINGS, endings_of
from slt.review.exchange import corpus_paths
from slt.review.project import Project
from slt_gui.dialogs import Dialog
from slt_gui.messages import counted, named
from slt_gui.paths import PathField, ask_destination
from slt_gui.session import Session

_NAMES = {
    "srt": "Subtitles: SubRip",
    "vtt": "Subtitles: WebVTT",
    "bilingual-srt": "Subtitles in both languages: SubRip",
    "bilingual-vtt": "Subtitles in both languages: WebVTT",
    "text": "Text, a line for each segment",
    "paragraphs": "Text in paragraphs",
    "html": "Web page, side by side",
    "tmx": "Translation memory: TMX",
    "xliff": "XLIFF",
    "xml": "Evaluation XML",
    "jsonl": "JSON Lines",
    "nbest": "N-best list",
    "corpus": "Approved segments, as a corpus for slt train",
    "glossary": "The glossary",
}
_ENDINGS = ENDINGS | {"corpus": ".corpus", "glossary": ".glossary.csv"}


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Export", "Export", self._export)
        self._session, project = session, session.project
        self.format = named(QComboBox(maxVisibleItems=20), "Format")
        for name in _NAMES | _ENDINGS:
            self.format.addItem(_NAMES.get(name, name), name)
        self.destination = PathField("Export to", ask_destination)
        self.form.addRow("&Format", self.format)
        self.form.addRow("&To", self.destination)
        first = "text" if project.rows[0].start is None else "srt"
        self.format.setCurrentIndex(self.format.findData(first))
        self.format.currentIndexChanged.connect(self._change_ending)
        self.destination.line.textChanged.connect(self._change_format)
        name = f"{project.path.stem}.{project.target_language}{_ENDINGS[first]}"
        self.destination.path = project.path.with_name(name)
        self.resize(640, self.sizeHint().height())

    def _path(self) -> Path | None:
        path = self.destination.path
        return path and self._session.project.path.parent / path

    def _named_format(self) -> str | None:
        ending = "".join(endings_of(self.destination.line.text()))
        fitting = [name for name in _ENDINGS if ending.endswith(_ENDINGS[name])]
        return max(fitting, key=lambda name: len(_ENDINGS[name]), default=None)

    def _change_ending(self) -> None:
        old, new, text = (
            self._named_format(),
            self.format.currentData(),
            self.destination.line.text(),
        )
        if old and old != new:
            self.destination.line.setText(text.removesuffix(_ENDINGS[old]) + _ENDINGS[new])
        self._warn()

    def _change_format(self) -> None:
        if format := self._named_format():
            self.format.setCurrentIndex(self.format.findData(format))
        self._warn()

    def _warn(self) -> None:
        project, path = self._session.project, self._path()
        files = [path] if path else []
        if path and self.format.currentData() == "corpus":
            files = corpus_paths(path, (project.source_language, project.target_language))
        taken = " and ".join(file.name for file in files if lexists(file))
        self.message.setText(f"⚠ This replaces {taken}." if taken else "")
        self.ok.setText("Replace" if taken else "Export")

    def _export(self) -> None:
        if (path := self._path()) is None:
            raise SltError("name the file to write")
        work = partial(_write, self._session.project, path, self.format.currentData())
        self._session.export(work)


def _write(project: Project, path: Path, format: str) -> str:
    """Gives what to tell the user."""
    if format == "corpus":
        pairs = counted(project.export_corpus(path), "approved segment")
        return f"Exported {pairs}. Train on them with --corpus {path}"
    if format == "glossary":
        project.export_glossary(path)
        return f"Exported the glossary to {path}"
    report = project.export(path, format)
    if not report.cues:
        return f"Exported to {path}"
    breaches = (
        f", with {counted(len(report.problems), 'limit')} exceeded," if report.problems else ""
    )
    return f"Exported {counted(len(report.cues), 'subtitle')}{breaches} to {path}"
