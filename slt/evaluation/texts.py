"""One side of an evaluation: a system's output, or a reference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from slt.core.errors import SltError
from slt.core.lattice import Lattice
from slt.subtitles.cue import Cue


@dataclass(frozen=True)
class Texts:
    lines: Sequence[str]
    name: str = ""
    """What messages call it, such as its file."""
    talks: Sequence[str] | None = None
    """The talk of each line."""
    ids: Sequence[str] | None = None
    """Each line's id within its talk."""
    lattices: Sequence[Lattice] | None = None
    """Where each line is a recogniser's first choice, all its choices."""
    cues: Mapping[str, Sequence[Cue]] | None = None
    """Where the lines are subtitles, the cues of each talk's file; a lone file has no id."""

    def __len__(self) -> int:
        return len(self.lines)

    def in_talks(self, talks: Sequence[str], name: str = "the list of talks") -> "Texts":
        """The same lines, given the talk of each."""
        if len(talks) != len(self):
            raise SltError(
                f"{self.name or 'the text'} has {len(self):,} segments, but {name} has "
                f"{len(talks):,} lines; give the talk of each segment, a line each"
            )
        return replace(self, talks=list(talks))

    def rows_by_talk(self) -> dict[str, list[int]]:
        """In the order in which the talks first come; empty if they are not known."""
        rows: dict[str, list[int]] = {}
        for row, talk in enumerate(self.talks or ()):
            rows.setdefault(talk, []).append(row)
        return rows

    def take(self, rows: Sequence[int]) -> "Texts":
        """The given lines, in the given order."""
        columns = {
            name: [column[row] for row in rows]
            for name in ("lines", "talks", "ids", "lattices")
            if (column := getattr(self, name)) is not None
        }
        return replace(self, **columns)  # type: ignore[arg-type]


def blank_ending(*texts: Texts) -> str:
    """A hint to add to a message, if the longest has only blank lines more than the shortest."""
    longest = max(texts, key=len)
    if "".join(longest.lines[min(map(len, texts)) :]).strip():
        return ""
    return f" ({longest.name} ends in blank lines, which count as segments)"
