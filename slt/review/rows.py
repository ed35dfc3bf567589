"""What the table shows of each segment, and what an edit did to the table."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from slt.core.document import Flag
from slt.core.lattice import Seconds

DOUBTFUL_CONFIDENCE = 0.4
_HARMLESS = frozenset([Flag.OTHER_PATH, Flag.TOO_FAST])


class Status(StrEnum):
    MACHINE = "machine"
    EDITED = "edited"
    APPROVED = "approved"


class Parts(Struct, frozen=True, array_like=True, gc=False):
    """The names under which a row's heavy parts are stored. Equal names mean equal content."""

    lattice: str
    segment: str
    weights: str
    correction: str | None = None


class Row(Struct, frozen=True, array_like=True, gc=False):
    """One segment. It never changes: an edit puts another row with the same key in its place."""

    key: int
    """Names the segment in every call. It is not its place, which `Project.index` gives."""
    order: str
    """Rows sort by this. No row's is a prefix of another's."""
    start: Seconds | None
    end: Seconds | None
    source: str
    text: str
    """The translation as it is shown and exported."""
    confidence: float | None
    flags: frozenset[Flag]
    parts: Parts
    edited: bool = False
    approved: bool = False
    offer: str | None = None
    """A newer machine translation, which was not allowed to replace the reviewer's text."""
    reference: str | None = None
    retimed: bool = False
    """Whether the reviewer has set its times, at which its subtitles then start and end."""

    @property
    def status(self) -> Status:
        if self.approved:
            return Status.APPROVED
        return Status.EDITED if self.edited else Status.MACHINE

    @property
    def corrected(self) -> bool:
        """Whether the reviewer has settled the source."""
        return self.parts.correction is not None

    @property
    def speed(self) -> float | None:
        """Characters a second, if there are times."""
        if self.start is None or self.end is None:
            return None
        return len(self.text) / max(self.end - self.start, 0.001)

    @property
    def doubtful(self) -> bool:
        """Whether it is unapproved, and has low confidence or a flag that suggests an error."""
        low = self.confidence is not None and self.confidence < DOUBTFUL_CONFIDENCE
        return not self.approved and (low or not self.flags <= _HARMLESS)


class Change(NamedTuple):
    """What an edit, undo or redo did, as keys of rows. It is false if nothing happened."""

    label: str = ""
    changed: Sequence[int] = ()
    added: Sequence[int] = ()
    removed: Sequence[int] = ()
    settings: bool = False

    def __bool__(self) -> bool:
        return bool(self.changed or self.added or self.removed or self.settings)
