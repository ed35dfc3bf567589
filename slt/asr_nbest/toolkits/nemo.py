"""NeMo's manifests: a JSON object on each line. `pred_text` was heard; `text` is the reference."""

import re
from collections.abc import Iterator
from typing import Any

from slt.asr_nbest.source import Source
from slt.asr_nbest.toolkits.json_values import number_of, parsed, text_of, words_of
from slt.core.lattice import Lattice
from slt.lattices.build import LatticeError, from_paths

_FIELD = re.compile(r'"(?:pred_text|audio_filepath)"\s*:')


def matches(source: Source) -> bool:
    first = source.head.lstrip().partition("\n")[0]
    return first.startswith("{") and bool(_FIELD.search(first))


def read(source: Source) -> Iterator[Lattice]:
    lines = ((number, line) for number, line in enumerate(source.lines(), 1) if line.strip())
    for position, (number, line) in enumerate(lines):
        source.check_size(line.count(","), number)
        try:
            yield _lattice(source, parsed(source, line, number), str(position))
        except LatticeError as error:
            raise source.error(str(error), number) from None


def _lattice(source: Source, record: Any, id: str) -> Lattice:
    if not isinstance(record, dict) or not ("pred_text" in record or record.get("beams")):
        raise LatticeError("there is no pred_text; give the manifest that transcribing wrote")
    fields = _place(record, id)
    if beams := record.get("beams"):
        if not isinstance(beams, list) or any(type(b) is not list or len(b) != 2 for b in beams):
            raise LatticeError("expected pairs of a text and a score in beams")
        source.note("Scores were read as natural logs, and normalised within each list.")
        paths = [(words_of(text, "beams"), number_of(score, "score")) for text, score in beams]
        return from_paths(paths, **fields)
    words = words_of(record["pred_text"], "pred_text")
    timed = record.get("word")
    if isinstance(timed, list) and len(timed) == len(words) and all(map(_has_times, timed)):
        offset = fields.get("start", 0.0)
        fields["starts"] = [offset + number_of(word["start"], "time") for word in timed]
        fields["ends"] = [offset + number_of(word["end"], "time") for word in timed]
    if (speaker := record.get("speaker")) is not None:
        fields["speakers"] = [text_of(str(speaker), "speaker")] * len(words)
    return Lattice.from_words(words, **fields)


def _has_times(word: Any) -> bool:
    return isinstance(word, dict) and "start" in word and "end" in word


def _place(record: dict[str, Any], id: str) -> dict[str, Any]:
    """The audio file names the segment, or its talk if the segment is a part of it."""
    fields: dict[str, Any] = {"id": id}
    start = number_of(record.get("offset") or 0, "offset")
    if isinstance(audio := record.get("audio_filepath"), str):
        fields["id"] = name = text_of(audio, "audio_filepath")
        if record.get("offset") is not None:
            fields |= {"id": f"{name}@{start:.10g}", "talk": name}
    if record.get("duration") is not None:
        fields |= {"start": start, "end": start + number_of(record["duration"], "duration")}
    return fields
