"""What goes into and out of a project besides subtitles: corpora, glossaries and references."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from slt.core.errors import InputError, SltError
from slt.core.files import FilePath, read_lines, writing_text
from slt.export.destinations import check_no_input_among
from slt.model.glossary import Term, as_cell
from slt.review.creating import is_project
from slt.review.rows import Row
from slt.subtitles.pieces import one_line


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
    lines = list(map(one_line, read_lines(path)))
    if recut:
        from slt.evaluation.resegment import resegment

        return resegment(" ".join(lines), [row.text for row in rows], language)
    if len(lines) != len(rows):
        cause = f"it has {len(lines):,} lines, and the project {len(rows):,} segments"
        raise InputError(path, f"{cause}; give it a line for each, or have it cut to fit")
    return lines
