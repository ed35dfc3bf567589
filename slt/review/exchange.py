"""What goes out of a project and into it: exports, corpora, glossaries and references."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from slt.core.document import Document
from slt.core.errors import InputError, SltError
from slt.core.files import FilePath, read_lines, writing_text
from slt.export.destinations import check_no_input_among
from slt.model.glossary import Term, as_cell
from slt.review.creating import is_project
from slt.review.rows import Row
from slt.subtitles.cue import Cue
from slt.subtitles.limits import Limits
from slt.subtitles.pieces import one_line

if TYPE_CHECKING:
    from slt.export.registry import Report


@contextmanager
def exporting(paths: Sequence[FilePath], protected: Iterable[FilePath]) -> Iterator[None]:
    if any(map(is_project, paths)):
        raise SltError(f"{paths[0]} is the name of a review project; export under another name")
    try:
        check_no_input_among(paths, protected)
        yield
    except OSError as error:
        cause = f"it cannot be written ({error.strerror}); choose another name or folder"
        raise InputError(error.filename or paths[0], cause) from None


def write_document(
    document: Document, rows: Sequence[Row], path: FilePath, format: str | None, limits: Limits
) -> "Report":
    """No shorter translation is sought for a fast cue: what was reviewed is what is written."""
    from slt.export.registry import choose_writer, write
    from slt.subtitles.cutting import cut_cues

    writer, cues = choose_writer(path, format), None
    if writer.cues and any(row.retimed for row in rows):
        own = replace(limits, lines=max(1, limits.lines // 2)) if writer.bilingual else limits
        cues = _at_set_times(cut_cues(document, own), rows, limits.gap)
    return write(document, path, format, limits=limits, cues=cues)


def _at_set_times(cues: Sequence[Cue], rows: Sequence[Row], gap: float) -> list[Cue]:
    """A retimed row's cues start and end on time, unless another cue is in the way."""
    last = {cue.segments[0]: n for n, cue in enumerate(cues)}
    first = {cue.segments[0]: n for n, cue in reversed(list(enumerate(cues)))}
    moved = list(cues)
    for place, n in first.items():
        start, earliest = rows[place].start, moved[n - 1].start + gap if n else -1.0
        if rows[place].retimed and start is not None and earliest < start < moved[n].end:
            moved[n] = replace(moved[n], start=start)
            if n:
                moved[n - 1] = replace(moved[n - 1], end=min(moved[n - 1].end, start - gap))
    for place, n in last.items():
        if rows[place].retimed and (end := rows[place].end) is not None:
            end = min([end, *(cue.start - gap for cue in moved[n + 1 : n + 2])])
            moved[n] = replace(moved[n], end=end) if end > moved[n].start else moved[n]
    return moved


def corpus_paths(prefix: FilePath, languages: Sequence[str]) -> list[Path]:
    name = str(prefix).removesuffix(f".{languages[0]}").removesuffix(f".{languages[1]}")
    return [Path(f"{name}.{language}") for language in languages]


def write_corpus(rows: Iterable[Row], paths: Sequence[Path]) -> int:
    pairs = [row for row in rows if row.approved and row.source and row.text]
    if not pairs:
        raise SltError("no segment with text is approved yet, so the corpus would be empty")
    with writing_text(paths[0]) as sources, writing_text(paths[1]) as targets:
        sources.writelines(one_line(row.source) + "\n" for row in pairs)
        targets.writelines(one_line(row.text) + "\n" for row in pairs)
    return len(pairs)


def write_glossary(terms: Iterable[Term], path: FilePath) -> None:
    delimiter = "," if ".csv" in map(str.lower, Path(path).suffixes) else "\t"
    with writing_text(path) as file:
        file.write("\ufeff")  # Without it, Excel does not take the file for UTF-8.
        writer = csv.writer(file, delimiter=delimiter, lineterminator="\n", quoting=csv.QUOTE_ALL)
        writer.writerow(["source", "target"])
        writer.writerows([as_cell(term.source), as_cell(term.target)] for term in terms)


def read_reference(path: FilePath, rows: Sequence[Row], recut: bool, language: str) -> list[str]:
    if is_project(path):
        raise InputError(path, "this is a review project; a reference is a plain text file")
    if Path(path).suffix.lower() in (".srt", ".vtt", ".json", ".jsonl", ".xml"):
        raise InputError(path, "a reference is plain text; slt convert writes this file's words")
    lines = list(map(one_line, read_lines(path)))
    if recut:
        from slt.evaluation.resegment import resegment

        return resegment(" ".join(lines), [row.text for row in rows], language)
    if len(lines) != len(rows):
        cause = f"it has {len(lines):,} lines, and the project {len(rows):,} segments"
        raise InputError(path, f"{cause}; give it a line for each, or have it cut to fit")
    return lines
