"""A subtitle on the screen, and how it can miss the limits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from slt.core.lattice import Seconds
from slt.subtitles.limits import Limits
from slt.subtitles.pieces import join_texts


@dataclass(frozen=True, slots=True)
class Cue:
    start: Seconds
    end: Seconds
    lines: Sequence[str]
    segments: Sequence[int] = ()
    """The places in the document of the segments that its text comes from."""
    source: str = ""
    """What was said meanwhile."""
    speaker: str | None = None

    @property
    def text(self) -> str:
        """On one line. Chinese and Japanese get no space for a line break."""
        return join_texts(self.lines)

    @property
    def duration(self) -> Seconds:
        return round(self.end - self.start, 3)

    @property
    def speed(self) -> float:
        """Characters a second."""
        return len(self.text) / max(self.duration, 0.001)

    def too_fast(self, limits: Limits) -> bool:
        return self.speed > limits.reading_speed + 1e-9

    def faults(self, limits: Limits) -> Iterator[str]:
        """Each limit that it misses, in words."""
        if self.too_fast(limits):
            yield f"too fast ({self.speed:.1f} characters a second)"
        if self.duration < limits.min_duration:
            yield f"too brief ({self.duration:g} s)"
        if self.duration > limits.max_duration:
            yield f"shown too long ({self.duration:g} s)"
        if len(self.lines) > limits.lines:
            yield f"too many lines ({len(self.lines)})"
        if (longest := max(map(len, self.lines), default=0)) > limits.line_length:
            yield f"line too long ({longest} characters)"


class Problem(NamedTuple):
    number: int
    """The cue's, from 1."""
    cue: Cue
    faults: Sequence[str]

    def __str__(self) -> str:
        return f"cue {self.number} at {clock(self.cue.start)}: {', '.join(self.faults)}"


def problems(cues: Sequence[Cue], limits: Limits) -> list[Problem]:
    """The cues that do not comply."""
    found = []
    for number, cue in enumerate(cues, 1):
        faults = list(cue.faults(limits))
        if number < len(cues) and cue.end > cues[number].start:
            faults.append("overlaps the next")
        if faults:
            found.append(Problem(number, cue, faults))
    return found


def clock(time: Seconds, point: str = ".") -> str:
    """`01:02:03.450`."""
    seconds, thousandths = divmod(max(0, round(time * 1000)), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{point}{thousandths:03}"
