"""A user's terms and their translations, and the table that holds them."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from slt.core.errors import InputError, SltError, excerpt
from slt.core.files import FilePath, read_lines
from slt.core.text import bare, lower, primary_language

KEEP = "="
"""In place of a translation: the term stays as it is."""

MAX_TERM_WORDS = 50

_KEEP_WORDS = frozenset([KEEP, "dnt", "do not translate", "do-not-translate"])
_DELIMITERS = "\t;,"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[\t;,]*', re.IGNORECASE)
_FORMULA = re.compile(r"'*[-=+@]")
_SHEET_ERROR = re.compile(r"#(?:NAME\?|N/A|REF!|VALUE!|DIV/0!|ERROR!)")
_HEADINGS = (
    {"source", "source term", "source text", "term", "terms", "word", "original", "src"}
    | {"begriff", "quelle", "ausgangstext", "terme", "término", "termine"},
    {"target", "target term", "target text", "translation", "translations", "tgt", "trg"}
    | {"übersetzung", "ziel", "zieltext", "traduction", "traducción", "traduzione"},
)
_LANGUAGE_NAMES = {
    name: names.split()[0]
    for names in (
        *("en english englisch inglés anglais", "de german deutsch alemán allemand"),
        *("es spanish español spanisch", "fr french français französisch"),
        *("it italian italiano italienisch", "pt portuguese português", "nl dutch nederlands"),
        *("zh chinese 中文", "ja japanese 日本語", "ru russian русский"),
    )
    for name in names.split()
}
_TITLE_ROWS = 5  # that may stand above the headings

Row = tuple[int, list[str]]  # a line number, and cells


class Term(NamedTuple):
    source: str
    target: str
    line: int | None = None


@dataclass(frozen=True)
class Glossary:
    terms: Sequence[Term] = ()
    path: FilePath | None = None

    def __post_init__(self) -> None:
        seen: dict[str, Term] = {}
        for term in self.terms:
            if max(len(term.source.split()), len(term.target.split())) > MAX_TERM_WORDS:
                cause = f"{excerpt(term.source)} or its translation has over {MAX_TERM_WORDS} words"
                raise self.error(cause, term)
            name = term.source if term.source.isupper() else lower(term.source)
            self.check_agreement(seen.setdefault(name, term), term)

    def __len__(self) -> int:
        return len(self.terms)

    @classmethod
    def of(cls, translations: Mapping[str, str]) -> "Glossary":
        """A term with an empty translation is left out, as in a file."""
        return cls(list(_terms((None, *pair) for pair in translations.items())))

    @classmethod
    def read(
        cls, path: FilePath, languages: tuple[str, str] = ("", ""), encoding: str = "utf-8"
    ) -> "Glossary":
        """A TSV or CSV file. Headings, which may name the `languages`, can choose the columns."""
        rows = _rows(path, encoding)
        skipped, source, target = _columns(path, rows, languages)
        cells = [(line, [*row, *[""] * max(source, target)]) for line, row in rows[skipped:]]
        for line, row in cells:
            if broken := next(filter(_SHEET_ERROR.fullmatch, (row[source], row[target])), None):
                cause = f"the spreadsheet saved its error {broken}; type ' before the cell's text"
                raise InputError(path, cause, line)
        return cls(list(_terms((line, row[source], row[target]) for line, row in cells)), path)

    def check_agreement(self, first: Term, second: Term) -> None:
        """Refuse two translations of what is one term."""
        if first.target != second.target:
            place = f" on line {first.line}" if first.line else ""
            raise self.error(
                f"{excerpt(second.source)} is translated as {excerpt(second.target)}, but "
                f"{excerpt(first.source)}{place} as {excerpt(first.target)}; keep one of them",
                second,
            )

    def error(self, cause: str, term: Term) -> SltError:
        if self.path is None:
            return SltError(f"in the glossary, {cause}")
        return InputError(self.path, cause, term.line)


GlossaryLike = Glossary | Mapping[str, str] | FilePath | None


def as_glossary(given: GlossaryLike, languages: tuple[str, str]) -> Glossary:
    if given is None or isinstance(given, Mapping):
        return Glossary.of(given or {})
    return given if isinstance(given, Glossary) else Glossary.read(given, languages)


def as_cell(text: str) -> str:
    """Text that a spreadsheet will not take for a formula. `Glossary.read` undoes this."""
    return f"'{text}" if _FORMULA.match(text) else text


def _text_of(cell: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", cell).replace("\u200b", "").split())
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _terms(rows: Iterable[tuple[int | None, str, str]]) -> Iterator[Term]:
    for line, *cells in rows:
        source, target = map(_text_of, cells)
        if source and target:
            yield Term(source, source if lower(target) in _KEEP_WORDS else target, line)


def _rows(path: FilePath, encoding: str) -> list[Row]:
    """The rows that hold anything, without comments."""
    lines = [part for line in _lines(path, encoding) for part in line.split("\r")]
    if named := lines and _SEPARATOR_LINE.fullmatch(lines[0]):
        lines[0] = ""
    lines = ["" if line.startswith("# ") else line for line in lines]
    delimiter = named[1] if named else max(_DELIMITERS, key=lambda one: _parted(lines, one))
    # Spreadsheets quote cells in TSV too, but a hand-typed TSV may hold any quotation marks.
    try:
        rows = list(_parsed(path, lines, delimiter, csv.QUOTE_MINIMAL))
    except InputError:
        if delimiter != "\t":
            raise
        rows = list(_parsed(path, lines, delimiter, csv.QUOTE_NONE))
    if rows and all(len(row) < 2 for _, row in rows):
        raise InputError(
            path,
            "expected a term and its translation, parted by a tab, semicolon or comma, found "
            f"{excerpt(rows[0][1][0])}; to leave a term untranslated, put {KEEP} in column 2",
            rows[0][0],
        )
    for line, row in rows[_TITLE_ROWS * (len(rows[0][1]) < 2) :] if rows else ():
        if len(row) == 1 and re.search(r"[\t;]|\S  +\S", row[0].strip()):
            cause = f"{excerpt(row[0])} is one cell; the other rows are parted by {delimiter!r}"
            raise InputError(path, cause, line)
    return rows


def _lines(path: FilePath, encoding: str) -> list[str]:
    try:
        return list(read_lines(path, encoding))
    except InputError as error:
        if "encoding" not in error.cause or "named" in error.cause:
            raise
        raise InputError(
            path,
            f"this is not {encoding} text, but perhaps UTF-16 ('Unicode Text'), a Windows code "
            "page or a workbook; save it as 'CSV UTF-8', or name its --glossary-encoding",
        ) from None


def _parted(lines: Sequence[str], delimiter: str) -> int:
    """How many lines have the delimiter outside quotation marks."""
    return sum(delimiter in re.sub(r'"[^"]*"', "", line) for line in lines)


def _parsed(path: FilePath, lines: Sequence[str], delimiter: str, quoting: Any) -> Iterator[Row]:
    ended = (line.rstrip(" ") + "\n" for line in lines)
    reader = csv.reader(
        ended, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for row in reader:
            if any(map(str.strip, row)):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        cause = f"a quoted cell does not end where it should ({error}); check its quotation marks"
        raise InputError(path, cause, line) from None


def _columns(
    path: FilePath, rows: Sequence[Row], languages: tuple[str, str]
) -> tuple[int, int, int]:
    """How many rows are titles and headings, and the columns of terms and of translations."""
    codes = list(map(primary_language, languages))
    filled = sorted({n for _, row in rows for n, cell in enumerate(row) if cell.strip()})
    for number, (line, row) in enumerate(rows[: _TITLE_ROWS + 1], 1):
        sides = [_side(cell, codes) for cell in row]
        if 0 in sides and 1 in sides:
            return number, sides.index(0), sides.index(1)
        named = {_LANGUAGE_NAMES.get(_heading(cell)) for cell in row} - {None}
        if len(named) > 1 and all(codes):
            cause = f"its headings name {' and '.join(sorted(map(str, named)))}, but the model "
            raise InputError(path, cause + f"translates {codes[0]} into {codes[1]}", line)
        if len(named) > 1:
            return number, filled[0], filled[1]
        if sum(bool(cell.strip()) for cell in row) > 1:
            break
    first = filled[0] if filled else 0
    return 0, first, first + 1


def _heading(cell: str) -> str:
    """`en` for `en-US`, and `english` for `English (UK)`."""
    return " ".join(bare(re.sub(r"\(.*\)|(?<=^\w\w)[-_]\w{2,4}$", "", cell.strip())))


def _side(cell: str, codes: Sequence[str]) -> int | None:
    name = _heading(cell)
    for side, (headings, code) in enumerate(zip(_HEADINGS, codes, strict=True)):
        rest = [word for word in name.split() if word not in ("term", "terms")] or [""]
        if name in headings or (code and [_LANGUAGE_NAMES.get(w, w) for w in rest] == [code]):
            return side
    return None
