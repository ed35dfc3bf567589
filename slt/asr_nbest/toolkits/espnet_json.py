"""ESPnet1's `data.json`: `utts.<id>.output` lists hypotheses. Their `text` is the reference."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from slt.asr_nbest.source import Source
from slt.asr_nbest.toolkits.json_values import number_of, text_of, words_of
from slt.asr_nbest.transcripts.documents import Record, records
from slt.core.errors import excerpt
from slt.core.lattice import Lattice
from slt.lattices.build import LatticeError, from_paths

_LIKE_ESPNET = re.compile(r'\s*\{\s*"utts"\s*:')


class _Data(Record):
    utts: dict[str, dict[str, Any]]


def matches(source: Source) -> bool:
    return bool(_LIKE_ESPNET.match(source.head))


def read(source: Source) -> Iterator[Lattice]:
    source.note("Scores were read as natural logs, and normalised within each list.")
    files = records(source, _Data, "ESPnet")
    for key, utterance in (entry for data in files for entry in data.utts.items()):
        try:
            id = text_of(key, "the id")
            output = utterance.get("output")
            if isinstance(output, list) and output and isinstance(output[0], list):
                for speaker, entries in enumerate(output, 1):
                    yield _spoken_by(_lattice(entries, f"{id}-{speaker}"), str(speaker))
            else:
                lattice = _lattice(output, id)
                speaker_name = utterance.get("utt2spk")
                yield _spoken_by(lattice, speaker_name and text_of(speaker_name, "utt2spk"))
        except LatticeError as error:
            raise source.error(f"in {excerpt(key)}, {error}") from None


def _lattice(entries: Any, id: str) -> Lattice:
    if not isinstance(entries, list) or not all(
        isinstance(entry, dict) and "rec_text" in entry for entry in entries
    ):
        raise LatticeError("no output has a rec_text; give the data.json that decoding wrote")
    paths = []
    for entry in entries:
        text = text_of(entry["rec_text"], "rec_text").replace("<eos>", "").replace("▁", " ")
        paths.append((words_of(text, "rec_text"), number_of(entry.get("score", 0), "score")))
    return from_paths(paths or [([], 0.0)], id=id)


def _spoken_by(lattice: Lattice, speaker: str | None) -> Lattice:
    return replace(lattice, speakers=[speaker] * len(lattice.words)) if speaker else lattice
