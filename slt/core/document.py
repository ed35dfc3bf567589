"""The one output form: what exports, scoring and review read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from slt.core.lattice import Lattice, Seconds


class Flag(StrEnum):
    """A reason for a person to look at a segment."""

    DOUBTFUL_RECOGNITION = "doubtful_recognition"
    OTHER_PATH = "other_path"
    """What was translated is not the recogniser's first choice."""
    UNKNOWN_WORD = "unknown_word"
    CHANGED_NUMBER = "changed_number"
    RECOGNISER_LOOP = "recogniser_loop"
    UNTRANSLATED = "untranslated"
    DROPPED_WORDS = "dropped_words"
    INVENTED_WORDS = "invented_words"
    REPEATED_WORDS = "repeated_words"
    MISSED_TERM = "missed_term"
    TOO_FAST = "too_fast"
    """A subtitle of the segment leaves too little time to read it."""
    FAILED = "failed"
    """It could not be translated, and so has no words."""


@dataclass(frozen=True, slots=True)
class Segment:
    """The translation of one lattice."""

    source: Lattice
    """The path that was translated, one arc a token, with the lattice's id and times."""
    words: Sequence[str]
    """As the engine gave them."""
    cased: Sequence[str]
    """Each of `words` with its case restored."""
    marks: Sequence[str]
    """The punctuation restored after each of `words`, or the empty string."""
    translation: str
    score: float
    features: Mapping[str, float]
    alignment: Sequence[Sequence[int]]
    """Pairs of a position in `source` and one in `words`."""
    phrases: Sequence[Sequence[int]]
    """Start and end in `source`, then in `words`, of each phrase."""
    alternatives: Sequence["Segment"] = ()
    """The next best translations, best first."""
    confidence: float | None = None
    """From 0 to 1; the higher, the better the translation is likely to be."""
    flags: frozenset[Flag] = frozenset()
    unknown_words: Sequence[str] = ()
    """The source words that were copied or dropped for want of a translation, as written."""

    @property
    def id(self) -> str:
        return self.source.id

    @property
    def start(self) -> Seconds | None:
        return self.source.start

    @property
    def end(self) -> Seconds | None:
        return self.source.end

    @property
    def source_text(self) -> str:
        """The chosen path as the recogniser wrote it."""
        return " ".join(filter(None, self.source.written or self.source.words))


@dataclass(frozen=True)
class Document:
    """A translated recording: a segment for each lattice, in order."""

    segments: Sequence[Segment]
    source_language: str
    target_language: str
    inputs: Sequence[str] = ()
    """The files that it was made from, which no export may replace."""

    def __iter__(self) -> Iterator[Segment]:
        return iter(self.segments)

    def __len__(self) -> int:
        return len(self.segments)

    @property
    def text(self) -> str:
        """The translation, a line for each segment."""
        return "\n".join(segment.translation for segment in self.segments)
