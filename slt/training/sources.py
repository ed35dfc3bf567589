"""Finds the files that a user means by a corpus's name, and reads their lines."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path

from slt.core.errors import InputError, SltError, excerpt
from slt.core.files import FilePath, read_lines
from slt.training.tmx import read_tmx

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_TABLES = (".tsv", ".tmx")
_HEADING_LINES = 10  # a title may stand above a table's heading


@dataclass(frozen=True)
class Text:
    """Sentences in one language. They can be read more than once."""

    path: Path
    lines: Callable[[], Iterator[str]] = field(compare=False)
    reading: str = ""
    """Whatever besides the file's bytes decides the lines."""

    @classmethod
    def of_file(cls, path: FilePath, encoding: str = "utf-8") -> "Text":
        if not Path(path).is_file():
            exists = path == "-" or Path(path).exists()
            cause = "training needs a file, not a folder or a pipe" if exists else "no such file"
            raise InputError(path, cause)
        return cls(Path(path), partial(read_lines, path, encoding), encoding)

    @cached_property
    def digest(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() + self.reading


def digests(texts: Iterable[Text]) -> list[str]:
    return [text.digest for text in texts]


@dataclass(frozen=True)
class Corpus:
    name: str = field(compare=False)
    source: Text
    target: Text


def find_corpus(name: FilePath, source: str, target: str, encoding: str = "utf-8") -> Corpus:
    """`name` is a TSV or TMX file, a pair's prefix, or one file of a pair."""
    plain = uncompressed_name(name)
    if table := find_table(name, source, target, encoding):
        return table
    for prefix in (str(name), plain.removesuffix(f".{source}"), plain.removesuffix(f".{target}")):
        source_file, target_file = (find_file(f"{prefix}.{side}") for side in (source, target))
        if source_file and target_file:
            texts = Text.of_file(source_file, encoding), Text.of_file(target_file, encoding)
            return Corpus(Path(prefix).name, *texts)
        if source_file or target_file:
            missing = f"{prefix}.{target if source_file else source}"
            raise SltError(f"there is {source_file or target_file}, but no {missing} beside it")
    raise SltError(
        f"found no corpus {name}: expected {name}.{source} and {name}.{target}, "
        "or a file ending in .tsv or .tmx (each may be compressed)"
    )


def find_table(name: FilePath, source: str, target: str, encoding: str) -> Corpus | None:
    """The corpus in a TSV or TMX file, if `name` is one."""
    path, plain = Path(name), Path(uncompressed_name(name))
    if plain.suffix.lower() not in _TABLES or not path.is_file():
        return None
    if plain.suffix.lower() == ".tmx":
        pairs = partial(read_tmx, path, source, target)
    else:
        pairs = partial(_read_tsv, path, source, target, encoding)
    return Corpus(
        plain.stem,
        Text(path, lambda: map(itemgetter(0), pairs()), f"{encoding} first"),
        Text(path, lambda: map(itemgetter(1), pairs()), f"{encoding} second"),
    )


def find_file(name: str) -> Path | None:
    """The file of this name, plain or compressed."""
    found = [name + ending for ending in ("", *_COMPRESSED) if Path(name + ending).is_file()]
    if len(found) > 1:
        raise SltError(f"both {found[0]} and {found[1]} exist; move away the one not to be used")
    return Path(found[0]) if found else None


def uncompressed_name(name: FilePath) -> str:
    ending = Path(name).suffix
    return str(name).removesuffix(ending if ending in _COMPRESSED else "")


def check_parallel(first: Path, n_first: int, second: Path, n_second: int) -> None:
    if n_first != n_second:
        raise SltError(
            f"{first} has {n_first:,} lines, but {second} has {n_second:,}; "
            "they must match line by line"
        )


def _read_tsv(path: Path, source: str, target: str, encoding: str) -> Iterator[tuple[str, str]]:
    """The first two columns, or those that a heading names by their language codes."""
    lines = enumerate(read_lines(path, encoding), 1)
    top = list(islice(lines, _HEADING_LINES))
    if len(top) == 1 and "\r" in top[0][1].strip():
        raise InputError(path, "its lines end in carriage returns alone; save it with line feeds")
    left, right = 0, 1
    for number, line in top:
        cells = [_unquoted(cell).strip().lower() for cell in line.split("\t")]
        if source.lower() in cells and target.lower() in cells:
            left, right, top = (
                cells.index(source.lower()),
                cells.index(target.lower()),
                top[number:],
            )
            break
    for number, line in chain(top, lines):
        cells = line.split("\t")
        if len(cells) > max(left, right):
            yield _unquoted(cells[left]), _unquoted(cells[right])
        elif line.strip():
            cause = f"expected {source} and {target} with a tab between them, found {excerpt(line)}"
            raise InputError(path, cause, number)


def _unquoted(cell: str) -> str:
    """Spreadsheets put quotation marks around a cell, and double those inside it."""
    if len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', ""):
        return cell[1:-1].replace('""', '"')
    return cell
