"""What each column of the table shows, and how it sorts."""

from collections.abc import Callable
from typing import Any, NamedTuple

from slt.core.document import Flag
from slt.review.rows import Row, Status

_FLAGS = {
    Flag.FAILED: ("failed", "It could not be translated."),
    Flag.DOUBTFUL_RECOGNITION: ("unclear", "The recogniser was unsure of what it heard."),
    Flag.UNKNOWN_WORD: ("unknown word", "The model has no translation for a word."),
    Flag.CHANGED_NUMBER: ("number", "A number differs between source and translation."),
    Flag.UNTRANSLATED: ("untranslated", "Some of it is still in the source language."),
    Flag.DROPPED_WORDS: ("too short", "The translation seems to leave something out."),
    Flag.INVENTED_WORDS: ("too long", "The translation seems to add something."),
    Flag.REPEATED_WORDS: ("repeats", "The translation repeats itself."),
    Flag.MISSED_TERM: ("term", "A glossary term, or some code, is missing."),
    Flag.RECOGNISER_LOOP: ("loop", "The recogniser repeats itself, as it may over silence."),
    Flag.TOO_FAST: ("too fast", "There is too little time to read it."),
    Flag.OTHER_PATH: ("not 1-best", "What was translated is not the recogniser’s first choice."),
}
_STATUSES = {Status.MACHINE: "Machine", Status.EDITED: "✎ Edited", Status.APPROVED: "✓ Approved"}


class Column(NamedTuple):
    heading: str
    text: Callable[[Row], str]
    order: Callable[[Row], Any]
    widest: str = ""
    """A text that sets the width. Columns without one share the rest."""


def clock(seconds: float | None) -> str:
    if seconds is None:
        return ""
    minutes, tenths = divmod(round(seconds * 10), 600)
    lead = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{lead}:{tenths / 10:04.1f}"


def status_of(row: Row) -> str:
    return "? Doubtful" if row.doubtful and not row.edited else _STATUSES[row.status]


def flags_of(row: Row) -> str:
    return ", ".join(name for flag, (name, _) in _FLAGS.items() if flag in row.flags)


def flags_explained(row: Row) -> str:
    return "\n".join(meaning for flag, (_, meaning) in _FLAGS.items() if flag in row.flags)


def _confidence(row: Row) -> str:
    return "" if row.confidence is None else f"{row.confidence:.0%}"


COLUMNS = (
    Column("#", lambda row: "", lambda row: row.order, "00000"),
    Column("Time", lambda row: clock(row.start), lambda row: row.order, "0:00:00.0"),
    Column("Source", lambda row: row.source, lambda row: row.source.casefold()),
    Column("Translation", lambda row: row.text, lambda row: row.text.casefold()),
    Column("Reference", lambda row: row.reference or "", lambda row: row.reference or ""),
    Column("Confidence", _confidence, lambda row: row.confidence or 0.0, "Confidence   "),
    Column("Flags", flags_of, lambda row: -len(row.flags), "unknown word, loop"),
    Column(
        "Status", status_of, lambda row: (row.approved, row.edited, not row.doubtful), "✓ Approved "
    ),
)
NUMBER, TIME, SOURCE, TRANSLATION, REFERENCE, CONFIDENCE, FLAGS, STATUS = range(len(COLUMNS))

FILTERS: dict[str, Callable[[Row], bool]] = {
    "All segments": lambda row: True,
    "Doubtful": lambda row: row.doubtful,
    "Not approved": lambda row: not row.approved,
    "Edited": lambda row: row.status == Status.EDITED,
    "Approved": lambda row: row.approved,
    "Too fast": lambda row: Flag.TOO_FAST in row.flags,
    "With a newer translation": lambda row: row.offer is not None,
    "Unlike the reference": lambda row: row.reference not in (None, row.text),
}
