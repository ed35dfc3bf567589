"""The reviewer's project: everything that a window can do to it.

Most calls are quick, and belong on one thread. Each edit is on the disk when it returns, and gives
a `Change`. A user's mistake or a failing disk raises SltError, and changes nothing.

What translates gives a `Job` instead: `project.apply(job.run())`, with `run` on a worker thread.
Methods marked *Slow* change no row, and belong on a worker thread too.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from math import isfinite
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

from msgspec import structs

from slt.core.document import Document, Segment
from slt.core.errors import SltError
from slt.core.executor import batched
from slt.core.files import FilePath
from slt.core.lattice import Lattice, Seconds
from slt.review import content, creating, exchange, inspection, translating
from slt.review.content import Content, with_segment, with_text
from slt.review.inspection import Alternative, Inspection, Reading
from slt.review.journal import Journal
from slt.review.rows import Change, Row
from slt.review.settings import Settings
from slt.review.slots import Correction
from slt.review.store import NewParts
from slt.review.translating import Job, Result, Workbench
from slt.subtitles.pieces import one_line

if TYPE_CHECKING:
    from slt.export.registry import Report

_JOB_SEGMENTS = 8  # so few that a click need not wait long for the model
_SHORTEST, _LATEST = 0.05, 100 * 3600  # seconds


class Project(Journal):
    """`Project(path)` opens a project, and keeps others from doing so until `close()`.

    `Journal` gives it `path`, `rows`, `settings`, `source_language`, `target_language`, `row(key)`,
    `index(key)`, `key in project`, `undo()`, `redo()`, `undo_label` and `redo_label`.
    """

    create = staticmethod(creating.create)

    def __init__(self, path: FilePath) -> None:
        super().__init__(path)
        self._languages = self.source_language, self.target_language
        self._workbench = Workbench(self._languages)
        self._last_key = max(self._by_key, default=0)
        self._epoch = object()  # Ties translating again to the change of settings before it.

    # Looking

    def inspect(self, key: int) -> Inspection:
        """It needs no model. Any thread may call it."""
        one = self._content(key)
        return inspection.inspect(one.row, one.lattice, one.segment, one.correction, one.weights)

    def reading(self, key: int, text: str | None = None) -> Reading:
        """The speed and lines of the row's text, or of one that is being typed for it."""
        row, limits = self.row(key), self.settings.limits
        text = row.text if text is None else text
        return inspection.reading(row, text, self.target_language, limits)

    def next_doubtful(self, key: int | None = None, backwards: bool = False) -> int | None:
        """The key of the next doubtful row, going round the end. None if there is no other."""
        rows, at = self.rows, None if key is None else self.index(key)
        others = rows if at is None else [*rows[at + 1 :], *rows[:at]]
        return next((row.key for row in others[:: -1 if backwards else 1] if row.doubtful), None)

    def find(self, text: str, *, match_case: bool = False, whole_words: bool = False) -> list[int]:
        """The keys of the rows whose source or translation has this text."""
        search = pattern(text, match_case, whole_words).search
        return [row.key for row in self.rows if search(row.text) or search(row.source)]

    def model_problem(self) -> str | None:
        """A message, if the model has gone. All that does not translate still works."""
        return translating.model_problem(self.settings.model)

    def audio_path(self) -> Path | None:
        """None if none was chosen. If it has gone, and is not beside the project: SltError."""
        if not (audio := self.settings.audio):
            return None
        for path in (Path(audio), self._beside(audio)):
            if path.is_file():
                return path
        raise SltError(f"the audio is no longer at {audio}; choose the file again to hear it")

    def warm_up(self) -> None:
        """*Slow.* Open the model, so that the first click is as quick as the others."""
        self.alternatives(next((row for row in self.rows if row.source), self.rows[0]).key)

    def alternatives(self, key: int) -> list[Alternative]:
        """*Slow.* The best translations of a row, best first."""
        return self._workbench.alternatives(self.settings, self._content(key))

    def phrase_options(self, key: int, phrase: int) -> list[str]:
        """*Slow.* Other translations of one of `Inspection.phrases`, cased to fit its place."""
        one = self._content(key)
        _check_place(phrase, one.segment.phrases, "phrase")
        return self._workbench.phrase_options(self.settings, one, phrase)

    # Editing

    def set_text(self, key: int, text: str, *, approve: bool = False) -> Change:
        """Other text makes the row edited, and with `approve` approved, in one edit."""
        row = with_text(self.row(key), _tidy(text))
        row = structs.replace(row, approved=True) if approve else row
        return self._commit("Approve" if approve else "Edit", [row])

    def approve(self, keys: int | Iterable[int], approved: bool = True) -> Change:
        rows = map(self.row, [keys] if isinstance(keys, int) else keys)
        label = "Approve" if approved else "Withdraw approval"
        return self._commit(label, [structs.replace(row, approved=approved) for row in rows])

    def use_machine(self, key: int) -> Change:
        """Give up the reviewer's text for the machine's latest, which is `Row.offer` if any."""
        text = self._content(key).segment.translation
        row = structs.replace(self.row(key), text=text, edited=False, approved=False, offer=None)
        return self._commit("Use machine translation", [row])

    def use_translation(self, key: int, alternative: Alternative) -> Change:
        """Take one of `alternatives`, with its source. It counts as edited, so it will stay."""
        row, parts, basis = self.row(key), NewParts(), alternative.basis
        if (basis.lattice, basis.correction) != (row.parts.lattice, row.parts.correction):
            raise SltError("the segment's source has changed; choose among its new translations")
        row = with_text(row, alternative.text)
        row = with_segment(row, alternative.segment, alternative.weights, parts)
        return self._commit("Use translation", [row], parts=parts)

    def use_phrase(self, key: int, phrase: int, text: str) -> Change:
        """Put `text` in place of the translation of one of `Inspection.phrases`."""
        row = self.row(key)
        phrases = inspection.phrases_of(self._content(key).segment, row.text)
        _check_place(phrase, phrases, "phrase")
        if (span := phrases[phrase].target_span) is None:
            raise SltError("that phrase is not in the text; type the words where they belong")
        text = _tidy(row.text[: span[0]] + text + row.text[span[1] :])
        return self._commit("Use phrase", [with_text(row, text)])

    def split(self, key: int, *, word: int | None = None, offset: int | None = None) -> Change:
        """Split before `Row.source.split()[word]`, and at the word nearest `offset` in `Row.text`.

        One that is left out follows from the alignment; without both, the middle is taken. The
        first part keeps the key, and both keep the status.
        """
        parts, self._last_key = NewParts(), self._last_key + 1
        rows = content.split(self._content(key), self._last_key, word, offset, parts)
        return self._commit("Split", rows, parts=parts)

    def merge(self, key: int) -> Change:
        """Join the next row to this one."""
        if (place := self.index(key) + 1) == len(self.rows):
            raise SltError("this is the last segment, so there is none to merge it with")
        following, parts = self.rows[place].key, NewParts()
        row = content.merge(self._content(key), self._content(following), parts)
        return self._commit("Merge", [row], removed=[following], parts=parts)

    def set_times(self, key: int, start: Seconds, end: Seconds) -> Change:
        if not (isfinite(start) and 0 <= round(start, 3) < round(end, 3) < _LATEST):
            raise SltError("a segment must end after it starts, between 0 s and 100 hours")
        row = structs.replace(old := self.row(key), start=round(start, 3), end=round(end, 3))
        rows = [] if row == old else [structs.replace(row, retimed=True)]
        return self._commit("Change times", rows)

    def nudge(self, key: int, start: Seconds = 0.0, end: Seconds = 0.0) -> Change:
        """Move either time by so many seconds. It stops at zero, and short of the other."""
        row = self.row(key)
        if row.start is None or row.end is None:
            raise SltError("this segment has no times to move")
        first = max(0.0, row.start + start)
        last = row.end + (first - row.start if start == end else end)
        if end:
            return self.set_times(key, first, max(last, first + _SHORTEST))
        return self.set_times(key, max(0.0, min(first, last - _SHORTEST)), last)

    def replace(
        self,
        old: str,
        new: str,
        keys: Iterable[int] | None = None,
        *,
        match_case: bool = False,
        whole_words: bool = False,
    ) -> Change:
        """Replace plain text in the translations of all rows, or of some. They become edited."""
        substitute = partial(pattern(old, match_case, whole_words).subn, new.replace("\\", r"\\"))
        rows = self.rows if keys is None else map(self.row, sorted(keys))  # as they lie in memory
        found = ((row, *substitute(row.text)) for row in rows)
        return self._commit("Replace", [with_text(row, _tidy(text)) for row, text, n in found if n])

    def set_references(self, texts: Sequence[str] | None) -> Change:
        """A reference or second system's text for each row, as from `read_reference`; or none."""
        if texts is not None and len(texts) != len(self.rows):
            raise SltError(f"there are {len(texts):,} references for {len(self.rows):,} segments")
        given = [None] * len(self.rows) if texts is None else map(_tidy, texts)
        rows = [structs.replace(row, reference=t) for row, t in zip(self.rows, given, strict=True)]
        return self._commit("Change reference", rows)

    def change_settings(self, settings: Settings, label: str = "Change settings") -> Change:
        """It translates nothing. If `translate_again()` follows, one undo takes back both."""
        old = self.settings
        if settings.model != old.model:
            settings = replace(settings, model=str(Path(settings.model).absolute()))
            translating.check_model(settings.model, self._languages)
        if settings.audio and settings.audio != old.audio:
            settings = replace(settings, audio=str(Path(settings.audio).absolute()))
        self._epoch = object()
        rows = self.rows if settings.limits != old.limits else ()
        return self._commit(label, rows, settings=settings, group=self._epoch)

    def add_term(self, source: str, target: str) -> Change:
        """Add to the glossary, or change a term. Follow it with `translate_again()`."""
        return self.change_settings(self.settings.with_term(source, target), "Add term")

    # Translating. Edited or approved text stays, and the new translation becomes `Row.offer`.

    def choose_word(self, key: int, slot: int, text: str) -> Job:
        """Put one of a slot's words there, typed ones, or nothing. The other slots keep theirs."""
        one, settings, text = self._content(key), self.settings, _tidy(text)

        def run() -> Result:
            picks, confirmed = one.correction or (one.network.picks(one.row.source), [])
            _check_place(slot, picks, "slot")
            new = Correction([*picks[:slot], text, *picks[slot + 1 :]], sorted({*confirmed, slot}))
            return self._workbench.corrected("Choose word", settings, one, new)

        return Job(run, [key])

    def set_source(self, key: int, text: str | None) -> Job:
        """Use a typed source, or one of the n-best. None lets the decoder choose again."""
        one, settings = self._content(key), self.settings

        def run() -> Result:
            picks = [] if text is None else one.network.picks(_tidy(text))
            new = Correction(picks, list(range(len(picks)))) if picks else None
            return self._workbench.corrected("Change source", settings, one, new)

        return Job(run, [key])

    def translate_again(self, keys: Iterable[int] | None = None) -> list[Job]:
        """Small jobs for these rows, or all unapproved ones. To cancel, leave the rest unrun.

        Results that are applied with no other edit between them are undone together.
        """
        settings, every = self.settings, keys is None
        group, self._epoch = self._epoch if every else object(), object()

        def run(own: Sequence[int]) -> Result:
            rows = filter(None, map(self._by_key.get, own))
            contents = [Content(self._store, row) for row in rows if not (every and row.approved)]
            return self._workbench.again("Translate again", settings, contents, group)

        keys = [row.key for row in self.rows if not row.approved] if keys is None else keys
        return [Job(partial(run, own), own) for own in batched(keys, _JOB_SEGMENTS)]

    def apply(self, result: Result) -> Change:
        """Rows that have changed meanwhile are left alone; all are, if the settings have."""
        if not result.settings.translates_like(self.settings):
            return Change()
        rows = [new for old, new in result.rows if self._by_key.get(old.key) == old]
        return self._commit(result.label, rows, parts=result.parts, group=result.group)

    # Files. No export replaces an input, the audio, the model or a project.

    def document(self) -> Document:
        """*Slow.* The segments with the reviewer's text and times."""
        return self._document(self.rows)

    def export(self, path: FilePath, format: str | None = None) -> "Report":
        """*Slow.* In a format of `slt translate`, by default that of the ending."""
        rows, limits = self.rows, self.settings.limits
        with exchange.exporting([path], self._protected()):
            return exchange.write_document(self._document(rows), rows, path, format, limits)

    def export_corpus(self, prefix: FilePath) -> int:
        """*Slow.* The approved rows as `PREFIX.LANG` files, for `slt train`. Gives their number."""
        paths = exchange.corpus_paths(prefix, self._languages)
        with exchange.exporting(paths, self._protected()):
            return exchange.write_corpus(self.rows, paths)

    def export_glossary(self, path: FilePath) -> None:
        """*Slow.* As CSV if the name says so, or else TSV, for `--glossary`."""
        with exchange.exporting([path], self._protected()):
            exchange.write_glossary(self.settings.glossary, path)

    def read_reference(self, path: FilePath, recut: bool = False) -> list[str]:
        """*Slow.* A text with a line for each row or, with `recut`, any text cut to fit them."""
        texts = exchange.read_reference(path, self.rows, recut, self.target_language)
        self.protect(path)
        return texts

    def lattice(self, key: int) -> Lattice:
        """What the recogniser heard."""
        return self._content(key).lattice

    def segment(self, key: int) -> Segment:
        """What the machine last made of it."""
        return self._content(key).segment

    def _document(self, rows: Sequence[Row]) -> Document:
        segments = [
            replace(Content(self._store, row).timed(), translation=row.text) for row in rows
        ]
        return Document(segments, *self._languages, self.inputs)

    def weights(self, key: int) -> dict[str, float]:
        """Those that it was last translated with."""
        return dict(self._content(key).weights)

    def _protected(self) -> Iterable[FilePath]:
        audio = self.settings.audio
        heard: list[FilePath] = [audio, self._beside(audio)] if audio else []
        return [self.path, f"{self.path}-journal", self.settings.model, *self.inputs, *heard]

    def _beside(self, path: str) -> Path:
        """A file of the same name beside the project, which may have come from another system."""
        return self.path.parent / PureWindowsPath(path).name

    def _content(self, key: int) -> Content:
        return Content(self._store, self.row(key))


def pattern(text: str, match_case: bool = False, whole_words: bool = False) -> re.Pattern[str]:
    """What `find` and `replace` look for. An empty text is found nowhere."""
    plain = re.escape(unicodedata.normalize("NFC", text)) or "(?!)"
    whole = rf"(?<!\w){plain}(?!\w)" if whole_words else plain
    return re.compile(whole, 0 if match_case else re.IGNORECASE)


def _tidy(text: str) -> str:
    whole = text.encode(errors="replace").decode()  # Half a surrogate pair cannot be stored.
    return one_line(unicodedata.normalize("NFC", whole))


def _check_place(place: int, among: Sequence[object], name: str) -> None:
    if not 0 <= place < len(among):
        raise SltError(f"the segment has no {name} {place + 1}; it may have changed meanwhile")
