"""SubRip subtitles: a number, a line of times, then lines of text."""

import re
from collections.abc import Iterator

from slt.asr_nbest.source import Source
from slt.asr_nbest.transcripts.cues import TIMING, read_cues
from slt.core.lattice import Lattice

_CUT_OFF = re.compile(r"\n\n\d+\n\d[\d:,. >-]*\Z")  # a last cue that ends within its times


def matches(source: Source) -> bool:
    lines = source.sample[:12]
    numbered = len(lines) > 1 and lines[0].isdigit() and "-->" in lines[1]
    return numbered or any(TIMING.match("\n" + line) for line in lines)


def read(source: Source) -> Iterator[Lattice]:
    return read_cues(source, divide)


def divide(between: str, cue_follows: bool) -> tuple[str, str]:
    """Blank lines come and go in these files, so all but the next cue's number is text."""
    text, _, last = between.rstrip().rpartition("\n")
    if (last := last.strip()).isdigit():
        after_blank = not text.rpartition("\n")[2].strip()
        if cue_follows and (between.rstrip(" \t")[-1] != "\n" or (after_blank and text)):
            return text[1:], last
        if after_blank and text.strip():  # The file ends after a cue's number.
            return text[1:], ""
    elif not cue_follows and (cut := _CUT_OFF.search(between)):
        return between[1 : cut.start()], ""
    return between[1:], ""
