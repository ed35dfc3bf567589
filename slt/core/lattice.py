"""The one input form: a lattice for each segment of a recording."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from slt.core.trees import Tree

Seconds = float

EMPTY = ""
"""The word of an arc on which nothing was said."""

ASR = "asr"
"""The name of the recogniser's score."""

ARC_DETAILS = ("written", "starts", "ends", "confidences", "speakers")
"""The optional columns of a `Lattice`."""


@dataclass(frozen=True, slots=True)
class Lattice:
    """An acyclic graph of words, held as parallel columns with one entry per arc.

    Node 0 is the start and `final` the end. Every arc leads to a higher node, arcs are sorted by
    their tail, and every node lies on a path from start to end. A segment in which nothing was said
    has no arcs. A path is a sequence of arc numbers.
    """

    words: Sequence[str]
    tails: Sequence[int]
    heads: Sequence[int]
    scores: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """Natural logs by name, added along a path; higher is better. An absent name scores 0."""

    written: Sequence[str] | None = None
    """Each word as the recogniser wrote it, with case and marks, where `words` differs."""
    starts: Sequence[Seconds | None] | None = None
    ends: Sequence[Seconds | None] | None = None
    confidences: Sequence[float | None] | None = None
    speakers: Sequence[str | None] | None = None

    id: str = ""
    talk: str | None = None
    """Which talk or call the segment belongs to, in a file that holds several."""
    start: Seconds | None = None
    end: Seconds | None = None
    tree: Tree | None = field(default=None, compare=False, repr=False)
    """A parse of the sentence, in the parser's words. Pieces of the sentence keep all of it."""

    @classmethod
    def from_words(cls, words: Sequence[str], **fields: Any) -> "Lattice":
        """The lattice with a single path."""
        return cls(words, range(len(words)), range(1, len(words) + 1), **fields)

    @property
    def final(self) -> int:
        # The last arc leaves the last node but one, so it can only lead to the end.
        return self.heads[-1] if self.heads else 0

    @property
    def is_linear(self) -> bool:
        """Whether there is just one path."""
        return len(self.words) == self.final

    def select(self, arcs: Sequence[int], tails: Sequence[int], heads: Sequence[int]) -> "Lattice":
        """A lattice of the given arcs (repeats allowed), with all their details, on new nodes."""
        columns: dict[str, Any] = {
            name: [column[arc] for arc in arcs]
            for name in ("words", *ARC_DETAILS)
            if (column := getattr(self, name)) is not None
        }
        scores = {name: [column[arc] for arc in arcs] for name, column in self.scores.items()}
        return replace(self, tails=tails, heads=heads, scores=scores, **columns)

    def along(self, path: Sequence[int]) -> "Lattice":
        """The lattice that has only this path."""
        return self.select(path, range(len(path)), range(1, len(path) + 1))


@dataclass(frozen=True)
class Recording:
    """What a recogniser heard in one file: its segments, in order."""

    segments: Sequence[Lattice]
    name: str = ""
    format: str = ""
    notes: Sequence[str] = ()
    """How doubtful points of the file were read, such as the scale of its scores."""
    inputs: Sequence[str] = field(default=(), compare=False)
    """The absolute paths of what it was read from."""

    def __iter__(self) -> Iterator[Lattice]:
        return iter(self.segments)

    def __len__(self) -> int:
        return len(self.segments)
