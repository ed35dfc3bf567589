"""The output formats, and the choice among them by a file's ending."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import PurePath
from typing import IO, NamedTuple

from slt.core.document import Document, Flag, Segment
from slt.core.errors import SltError
from slt.core.executor import batched
from slt.core.files import FilePath, writing_text
from slt.core.progress import log
from slt.export import exchange, jsonl, nbest, page, paragraphs, subtitles, text
from slt.export.content import UNDETERMINED, Content
from slt.export.destinations import check_no_input_among
from slt.subtitles.cue import Cue, Problem, clock, problems
from slt.subtitles.cutting import cut_cues
from slt.subtitles.keeping import Span
from slt.subtitles.limits import Limits
from slt.subtitles.shortening import Shorter, flagged, subtitle
from slt.subtitles.speech import is_timed


class Writer(NamedTuple):
    write: Callable[[Content, IO[str]], None]
    ending: str
    cues: bool = False
    """This and the next three say what the format holds."""
    bilingual: bool = False
    flags: bool = False
    alternatives: bool = False
    joins: bool = False
    """Whether two files of it, end to end, are one."""


WRITERS = {
    "text": Writer(text.write, ".txt", joins=True),
    "paragraphs": Writer(paragraphs.write, ".paragraphs.txt", joins=True),
    "srt": Writer(subtitles.write_srt, ".srt", cues=True),
    "vtt": Writer(subtitles.write_vtt, ".vtt", cues=True),
    "bilingual-srt": Writer(subtitles.write_srt, ".bilingual.srt", cues=True, bilingual=True),
    "bilingual-vtt": Writer(subtitles.write_vtt, ".bilingual.vtt", cues=True, bilingual=True),
    "html": Writer(page.write, ".html", flags=True),
    "tmx": Writer(exchange.write_tmx, ".tmx", flags=True),
    "xliff": Writer(exchange.write_xliff, ".xlf", flags=True),
    "xml": Writer(exchange.write_mteval, ".xml"),
    "jsonl": Writer(jsonl.write, ".jsonl", flags=True, alternatives=True, joins=True),
    "nbest": Writer(nbest.write, ".nbest", alternatives=True, joins=True),
}
ENDINGS = {name: writer.ending for name, writer in WRITERS.items()}

_HELD_SEGMENTS = 5_000
_SYNONYMS = {".xliff": ".xlf", ".htm": ".html", ".webvtt": ".vtt"}
_NOT_PLAIN_TEXT = {".json", ".docx", ".pdf", ".ctm", ".slf", ".lat", ".ass", ".ssa", ".ttml"}
_NOT_PLAIN_TEXT |= {".srt", ".vtt", ".xml", ".html", ".tmx", ".xlf", ".sbv", ".mp4", ".mkv"}
_NOT_PLAIN_TEXT |= {".stl", ".scc", ".dfxp", ".itt", ".sub", ".lrc", ".stm", ".mov", ".webm"}
_NOT_PLAIN_TEXT |= {".csv", ".xlsx", ".xls", ".ods", ".doc", ".odt", ".rtf", ".sdlxliff"}


class Report(NamedTuple):
    """What became of subtitles. It is empty for other formats."""

    cues: Sequence[Cue] = ()
    problems: Sequence[Problem] = ()
    shortened: int = 0


def choose_writer(path: FilePath, format: str | None = None) -> Writer:
    return WRITERS[choose_format(path, format, ENDINGS)]


def choose_format(path: FilePath, format: str | None, known: Mapping[str, str]) -> str:
    """The named format, or the one of the `known` endings. Endings such as `.de` mean text."""
    names = ", ".join(known)
    if format is not None:
        if format not in known:
            raise SltError(f"there is no output format named {format!r}; choose from {names}")
        return format
    endings = endings_of(path)
    if fitting := [name for name in known if "".join(endings).endswith(known[name])]:
        return max(fitting, key=lambda name: len(known[name]))
    if endings and endings[-1] in _NOT_PLAIN_TEXT:
        raise SltError(f"{path}: this command does not write {endings[-1]} files, only {names}")
    return "text"


def endings_of(path: FilePath) -> list[str]:
    """In lower case and their usual spelling, without that of compression."""
    endings = (end.lower() for end in PurePath(path).suffixes)
    return [_SYNONYMS.get(end, end) for end in endings if end not in (".gz", ".bz2", ".xz")]


def write(
    document: Document | Iterable[Segment],
    path: FilePath,
    format: str | None = None,
    *,
    limits: Limits | None = None,
    keep: Sequence[Span] | None = None,
    shorter: Shorter | None = None,
    cues: Sequence[Cue] | None = None,
    languages: tuple[str, str] = (UNDETERMINED, UNDETERMINED),
) -> Report:
    """Write a document, or a stream of segments in `languages`. A file appears only once whole.

    Subtitles are made by `subtitle`, with `limits`, `keep` and `shorter`. If `cues` are given,
    they and the segments' flags are written as they are.
    """
    writer = choose_writer(path, format)
    if isinstance(document, Document):
        languages = document.source_language, document.target_language
        check_no_input_among([path], document.inputs)
    source, target = (language.replace("_", "-") for language in languages)
    limits, segments, shortened = limits or Limits.for_language(target), iter(document), 0
    if cues is None and writer.cues:
        own = replace(limits, lines=max(1, limits.lines // 2)) if writer.bilingual else limits
        talk = Document(list(segments), source, target)
        _, cues, shortened = subtitle(talk, own, keep, shorter)
        _warn_of_loops(talk)
    elif cues is None and writer.flags:
        segments = _with_speed_flags(segments, source, target, limits, keep)

    title = "Translation" if path == "-" else PurePath(path).name.removesuffix(writer.ending)
    content = Content(segments, source, target, title, limits, cues or ())
    with writing_text(path) as file:
        writer.write(subtitles.with_sources(content) if writer.bilingual else content, file)
    return Report(cues, problems(cues, limits), shortened) if cues and writer.cues else Report()


def _warn_of_loops(talk: Document) -> None:
    """Subtitles have no place for flags, and a loop is text that nobody said."""
    for looped, run in groupby(talk, lambda segment: Flag.RECOGNISER_LOOP in segment.flags):
        if looped and (start := next(run).source.start) is not None:
            log.warning("The recogniser repeats itself from %s; check those cues.", clock(start))


def _with_speed_flags(
    segments: Iterable[Segment],
    source: str,
    target: str,
    limits: Limits,
    keep: Sequence[Span] | None,
) -> Iterator[Segment]:
    """Timed segments are held in long runs, for their cues to be cut. Others stream through."""
    for (_, timed), run in groupby(segments, lambda one: (one.source.talk, is_timed(one.source))):
        if not timed:
            yield from run
            continue
        for batch in batched(run, _HELD_SEGMENTS):
            talk = Document(batch, source, target)
            with suppress(SltError):  # Where there can be no subtitles, none is too fast.
                talk = flagged(talk, cut_cues(talk, limits, keep), limits)
            yield from talk
