"""MuST-C style segment lists in YAML. Entry n goes with line n of a transcript."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from slt.asr_nbest.scores import number_or_nan
from slt.asr_nbest.source import Source
from slt.asr_nbest.transcripts.documents import FENCE, MAX_NESTING
from slt.asr_nbest.transcripts.timed import label, text_path
from slt.core.errors import excerpt
from slt.core.files import read_lines
from slt.core.lattice import Lattice
from slt.core.progress import log

Entry = tuple[int, dict[str, str]]  # the line on which it starts, and its fields

_OPENING = re.compile(r"""-\s*(?:\{\s*)?["']?\w+["']?\s*:|-$""")
_FIELD = re.compile(r"""\b(duration|offset|wav)["']?\s*:""")
_AUDIO_ENDING = re.compile(r"\.(?:wav|flac|mp3|mp4|m4a|ogg|opus|sph)$", re.IGNORECASE)
_VALUE = r"([\w./-]++|'[\w./ -]*+')"
_USUAL = re.compile(
    rf"- \{{duration: {_VALUE}, offset: {_VALUE}, (?:[ru]W: \d++, )*+"
    rf"speaker_id: {_VALUE}, wav: {_VALUE}\}}"
)
_NO_WORDS = "A segment list has only times; name the file of its words with --transcript."
_LONGEST = 1e9  # seconds


def matches(source: Source) -> bool:
    lines = [line for line in source.sample if not line.startswith(("#", "---", "%YAML", "```"))][
        :12
    ]
    return (
        bool(lines and _OPENING.match(lines[0])) and len(set(_FIELD.findall(" ".join(lines)))) > 1
    )


def read(source: Source) -> Iterator[Lattice]:
    text = FENCE.sub("", source.whole())
    entries = _usual_entries(text) or list(_entries(source, text))
    for number, (entry, said) in enumerate(zip(entries, _texts(source, len(entries)), strict=True)):
        start, duration = _seconds(source, entry, "offset"), _seconds(source, entry, "duration")
        talk, speaker = _names(entry[1].get("wav", ""), entry[1].get("speaker_id"))
        yield text_path(
            said, start, round((start + duration) * 1e6) / 1e6, str(number), talk, speaker
        )


@lru_cache(maxsize=256)
def _names(wav: str, speaker: str | None) -> tuple[str | None, str | None]:
    return label(_AUDIO_ENDING.sub("", wav)), label(speaker)


def _texts(source: Source, count: int) -> list[str]:
    path = source.options.transcript
    if path is None:
        log.warning("%s: %s", source.path, _NO_WORDS)
        source.note(_NO_WORDS)
        return [""] * count
    lines = list(read_lines(path, source.options.encoding))
    while len(lines) > count and not lines[-1].strip():
        lines.pop()
    if len(lines) != count:
        raise source.error(f"it lists {count:,} segments, but {path} has {len(lines):,} lines")
    return lines


def _seconds(source: Source, entry: Entry, name: str) -> float:
    line, fields = entry
    if name not in fields:
        raise source.error(f"this segment has no {name}", line)
    if not 0 <= (seconds := number_or_nan(fields[name])) < _LONGEST:
        cause = f"expected the {name} in seconds, such as 2.5, but found {excerpt(fields[name])}"
        raise source.error(cause, line)
    return seconds


def _usual_entries(text: str) -> list[Entry] | None:
    """The entries, if all are laid out as in the published corpora. A parser is slower by far."""
    entries = []
    for number, line in enumerate(text.split("\n"), 1):
        if not line:
            continue
        if not (found := _USUAL.fullmatch(line)):
            return None
        duration, offset, speaker, wav = (value.strip("'") for value in found.groups())
        fields = {"duration": duration, "offset": offset, "speaker_id": speaker, "wav": wav}
        entries.append((number, fields))
    return entries


def _entries(source: Source, text: str) -> Iterator[Entry]:
    """Only the parser's events are used, so no object is built and no alias is expanded."""
    import yaml

    depth, line = 0, 0
    scalars: list[str] = []
    event: Any
    try:
        for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            kind = type(event)
            if depth == 2 and kind is yaml.ScalarEvent:
                scalars.append(event.value)
            elif isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
                if depth == 1:
                    yield line, _fields(source, line, scalars)
            elif issubclass(kind, yaml.NodeEvent):
                if depth < 2:
                    line, scalars = event.start_mark.line + 1, []
                    if kind is not (yaml.MappingStartEvent if depth else yaml.SequenceStartEvent):
                        raise source.error("expected a list of {duration, offset, wav}", line)
                elif depth == 2:
                    scalars.append("*" if kind is yaml.AliasEvent else "[…]")
                depth += isinstance(event, yaml.CollectionStartEvent)
                if depth > MAX_NESTING:
                    raise source.error(f"it is nested deeper than the limit of {MAX_NESTING}", line)
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        cause = f"the YAML is damaged or cut short ({problem or 'it has a control character'})"
        raise source.error(cause, mark.line + 1 if mark else None) from None


def _fields(source: Source, line: int, scalars: list[str]) -> dict[str, str]:
    fields = dict(zip(scalars[::2], scalars[1::2], strict=True))
    if any(name[:1].isdigit() for name in fields):
        raise source.error("a number has a decimal comma; write it with a point, as in 2.5", line)
    if "*" in (fields.get("wav"), fields.get("speaker_id")):
        raise source.error("aliases are not expanded; write the name out", line)
    return fields
