"""What Whisper and whisper.cpp print as they go: `[00:01.000 --> 00:03.500]  Text`."""

import re
from collections.abc import Iterator

from slt.asr_nbest.source import Source
from slt.asr_nbest.transcripts.cues import CLOCK, seconds_of
from slt.asr_nbest.transcripts.sounds import without_sounds
from slt.asr_nbest.transcripts.timed import text_path
from slt.core.errors import excerpt
from slt.core.lattice import Lattice

_LINE = re.compile(rf"\s*+\[{CLOCK} --> {CLOCK}\]\s*+(?:\(speaker (\S{{1,9}}?)\))?(.*)")
_LIKE_LINE = re.compile(r"\s*+\[\d++:")
_COLOUR = re.compile(r"\x1b\[[\d;]*+m")


def matches(source: Source) -> bool:
    return any(map(_LINE.match, source.sample))


def read(source: Source) -> Iterator[Lattice]:
    count = 0
    for number, line in enumerate(source.lines(), 1):
        if found := _LINE.match(line):
            start, end = seconds_of(*found.group(1, 2, 3)), seconds_of(*found.group(4, 5, 6))
            text = without_sounds(_COLOUR.sub("", found[8]).strip())
            yield text_path(text, start, end, str(count), speaker=found[7])
            count += 1
        elif _LIKE_LINE.match(line):
            cause = "expected times such as [00:01.000 --> 00:02.500] but found "
            raise source.error(cause + excerpt(line), number)
        elif line.strip():
            source.note("Lines without times were taken for the program's messages.")
