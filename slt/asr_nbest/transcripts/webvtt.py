"""WebVTT subtitles, with voices, word times and rolling captions."""

from collections.abc import Iterator

from slt.asr_nbest.source import Source
from slt.asr_nbest.transcripts.cues import read_cues
from slt.core.lattice import Lattice

_NOT_CUES = ("NOTE", "STYLE", "REGION", "WEBVTT")


def matches(source: Source) -> bool:
    return any(line.split()[0] == "WEBVTT" for line in source.sample[:2])


def read(source: Source) -> Iterator[Lattice]:
    return read_cues(source, divide)


def divide(between: str, cue_follows: bool) -> tuple[str, str]:
    """A line with only a space does not end a cue. Text that strays past an empty line is kept."""
    id = ""
    if cue_follows:
        before, _, last = between.rpartition("\n")
        if last.strip() and before and not before.rpartition("\n")[2].strip():
            between, id = before, last.strip()
    text, *blocks = between.split("\n\n")
    strays = [block for block in blocks if block and not block.lstrip().startswith(_NOT_CUES)]
    return "\n".join([text[1:], *strays]), id
