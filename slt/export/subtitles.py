"""SubRip and WebVTT, in one language or with the source under the translation."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import IO

from slt.export import markup
from slt.export.content import Content
from slt.subtitles.cue import Cue, clock
from slt.subtitles.limits import Limits
from slt.subtitles.lines import break_lines
from slt.subtitles.pieces import one_line

_JOINER = "\u2060"  # has no width, and keeps a player from seeing a command
_COMMAND = re.compile(r"(?<=\\)(?=[Nnh])|(?<=\d:\d\d)(?=:\d\d[.,]\d)")  # `\N`, or a cue's time
_SUBRIP_MARKUP = re.compile(r"(?<=<)(?= */? *[A-Za-z0-9])(?=[^>]*>)|(?<=--)(?=>)|(?<=&)(?=#?\w+;)")
_BRACES = re.compile(r"\{([^}]*)\}")


def write_srt(content: Content, file: IO[str]) -> None:
    cues = _shown(content.cues)
    for number, (cue, text) in enumerate(cues, 1):
        # SubRip has no escapes, and players hide whatever stands between braces.
        text = _BRACES.sub(lambda found: f"｛{found[1].replace('{', '｛')}｝", text)
        text = _COMMAND.sub(_JOINER, _SUBRIP_MARKUP.sub(_JOINER, text))
        if number == len(cues) and "\n" in text and text.rpartition("\n")[2].isdigit():
            text += _JOINER  # It would pass for the number of a further cue.
        file.write(f"{number}\n{clock(cue.start, ',')} --> {clock(cue.end, ',')}\n{text}\n\n")


def write_vtt(content: Content, file: IO[str]) -> None:
    file.write("WEBVTT\n\n")
    for cue, text in _shown(content.cues):
        text = _COMMAND.sub(_JOINER, "\n".join(map(markup.text, text.split("\n"))))
        file.write(f"{clock(cue.start)} --> {clock(cue.end)}\n{text}\n\n")


def with_sources(content: Content) -> Content:
    """Each cue with what was said as its last lines."""
    language, width = content.source_language, content.limits.line_length
    if width == Limits.for_language(content.target_language).line_length:
        width = Limits.for_language(language).line_length
    limits = Limits(lines=1, line_length=width)
    cues = [
        replace(cue, lines=(*cue.lines, *break_lines(cue.source, language, limits)))
        for cue in content.cues
    ]
    return replace(content, cues=cues)


def _shown(cues: Sequence[Cue]) -> list[tuple[Cue, str]]:
    """Cues with their text, which has no blank line. Those without text are left out."""
    texts = ("\n".join(filter(None, map(one_line, cue.lines))) for cue in cues)
    return [(cue, text) for cue, text in zip(cues, texts, strict=True) if text]
