"""What a writer is given."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from slt.core.document import Segment
from slt.subtitles.cue import Cue
from slt.subtitles.limits import Limits

UNDETERMINED = "und"


@dataclass(frozen=True)
class Content:
    segments: Iterable[Segment]
    """This may be a stream, to be read once."""
    source_language: str
    target_language: str
    """Tags such as `pt-BR`."""
    title: str
    limits: Limits
    cues: Sequence[Cue] = ()
    """For subtitle formats."""


def flags_of(segment: Segment) -> list[str]:
    return sorted(flag.value for flag in segment.flags)
