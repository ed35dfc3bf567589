"""Reads what is to be scored. Text, XML, JSON Lines and subtitles are taken word for word.

The readers of recogniser output drop "[noise]" and "(Applause)", which a score must see. So for
XML and subtitles only their parsing is used here.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from slt.asr_nbest import registry
from slt.asr_nbest.folders import files_in
from slt.asr_nbest.refusals import refuse_structured
from slt.asr_nbest.source import ReadOptions, Source
from slt.asr_nbest.transcripts import cues, mteval, srt, webvtt
from slt.core.errors import InputError, SltError, excerpt
from slt.core.files import FilePath, read_lines, stem_of
from slt.core.lattice import Lattice
from slt.core.progress import log
from slt.evaluation.texts import Texts
from slt.lattices.paths import best_path
from slt.subtitles.cue import Cue

_TEXT_FIELDS = ("translation", "text")
_TALK_FIELDS = ("talk", "docid", "doc_id")


def read_texts(
    path: FilePath,
    talks: FilePath | None = None,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
) -> Texts:
    """A file, or a folder with a file named after each talk. By default content tells the format.

    `talks` is a file for `read_talks`.
    """
    if format is not None and format not in registry.READERS:
        names = ", ".join(sorted(registry.READERS))
        raise SltError(f"there is no format named {format!r}; choose from {names}")
    with Source(path, ReadOptions(format, encoding, prune=False)) as source:
        texts = _of_folder(source) if source.is_folder else _of_file(source)
    texts = replace(texts, name="standard input" if path == "-" else str(path))
    return texts if talks is None else texts.in_talks(read_talks(talks, encoding), str(talks))


def read_talks(path: FilePath, encoding: str = "utf-8") -> list[str]:
    """A talk's id from each line: all of it, or what follows its last tab."""
    talks = [line.strip().rpartition("\t")[2].strip() for line in read_lines(path, encoding)]
    while talks and not talks[-1]:
        talks.pop()
    if "" in talks:
        raise InputError(path, "expected the id of a talk but found nothing", talks.index("") + 1)
    return talks


def texts_of_lattices(lattices: Sequence[Lattice], name: str = "") -> Texts:
    """The best path of each, as it was written."""
    lines = []
    for lattice in lattices:
        path = lattice if lattice.is_linear else lattice.along(best_path(lattice))
        lines.append(" ".join(filter(None, path.written or path.words)))
    talks = [lattice.talk or "" for lattice in lattices]
    ids = [lattice.id for lattice in lattices]
    return Texts(lines, name, talks if any(talks) else None, ids, lattices)


def _of_folder(folder: Source) -> Texts:
    options, parts = folder.options, dict[str, Texts]()
    for path in files_in(folder.path):
        talk = stem_of(path)
        if talk in parts:
            raise folder.error(f"it has two files for the talk {excerpt(talk)}; keep one")
        parts[talk] = read_texts(path, format=options.format, encoding=options.encoding)
    if not parts:
        raise folder.error("expected a file for each talk but found none")
    subtitled = all(texts.cues for texts in parts.values())
    rows = [(talk, line) for talk, texts in parts.items() for line in texts.lines or [""]]
    return Texts(
        [line for _, line in rows],
        talks=[talk for talk, _ in rows],
        cues={talk: (t.cues or {})[""] for talk, t in parts.items()} if subtitled else None,
    )


def _of_file(source: Source) -> Texts:
    format = source.options.format
    if format in (None, "jsonl") and _holds_records(source):
        return _of_records(source)
    format = format or next(name for name, one in registry.READERS.items() if one.matches(source))
    reader = registry.READERS[format]
    if format == "text":
        if not source.options.format:
            refuse_structured(source.path, source.head)
        return Texts(list(source.lines()))
    if reader is mteval:
        return _of_xml(source)
    if reader in (srt, webvtt):
        return _of_subtitles(source, reader)
    texts = texts_of_lattices(list(registry.checked_segments(source, format)))
    log.info(f"Read {source.path} as a recogniser's output ({format}), leaving out its noise tags.")
    return texts


def _of_xml(source: Source) -> Texts:
    lines = mteval.segment_texts("".join(source.preview()))
    return replace(texts_of_lattices(list(mteval.read(source))), lines=lines, lattices=None)


def _of_subtitles(source: Source, reader: Any) -> Texts:
    shown = [Cue(*cue) for cue in cues.cues_as_shown(source, reader.divide)]
    return Texts([cue.text for cue in shown], cues={"": shown})


def _holds_records(source: Source) -> bool:
    """Whether the first line is an object with a text, but not a recogniser's whole transcript."""
    try:
        first = json.loads(source.head.lstrip().partition("\n")[0])
    except (ValueError, RecursionError):
        return False
    if not isinstance(first, dict):
        return False
    is_recognised = first.keys() & {"segments", "chunks", "result", "pred_text"}
    return "translation" in first or ("text" in first and not is_recognised)


def _of_records(source: Source) -> Texts:
    lines, talks, ids = [], [], []
    for number, line in enumerate(source.lines(), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            text = _field(record, _TEXT_FIELDS)
            lines.append(" ".join(text.split()).encode().decode())  # Refuses lone surrogates.
        except (ValueError, RecursionError, AttributeError):
            cause = 'expected a JSON object with a "translation" or a "text" string but found '
            raise source.error(cause + excerpt(line), number) from None
        talks.append(str(_field(record, _TALK_FIELDS, "")))
        ids.append(str(_field(record, ("id",), "")))
    return Texts(lines, talks=talks if any(talks) else None, ids=ids if all(ids) else None)


def _field(record: Any, names: Sequence[str], default: Any = None) -> Any:
    return next((record[name] for name in names if record.get(name) is not None), default)
