"""The options for glossaries and unknown words."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from slt.cli.options import encodings
from slt.core.errors import SltError
from slt.core.progress import log

if TYPE_CHECKING:
    from slt.pipeline import Translator

GlossaryFile = Annotated[
    str | None, Option(metavar="FILE", help="Terms and their translations, as TSV or CSV.")
]
GlossaryEncoding = Annotated[
    str, Option(metavar="NAME", help="The glossary's text encoding.", autocompletion=encodings)
]
UnknownWords = Annotated[
    str | None, Option(metavar="FILE", help="List untranslated words, as a glossary to fill in.")
]
DropUnknown = Annotated[
    bool, Option("--drop-unknown", help="Leave out unknown words instead of copying them.")
]


@contextmanager
def in_use(
    translator: "Translator",
    glossary: str | None,
    encoding: str,
    report: str | None,
    inputs: Sequence[str],
    output: str,
) -> Iterator[None]:
    """Give the translator its glossary, and report the unknown words after the block."""
    from slt.export.destinations import check_no_input_among
    from slt.model.coverage import check_report_path, write_unknown_words
    from slt.model.glossary import Glossary

    if glossary is not None:
        if glossary == "-" and "-" in inputs:
            raise SltError("standard input cannot be both the glossary and an input")
        check_no_input_among(filter(None, (output, report)), [glossary])
        languages = translator.source.language, translator.target.language
        translator.glossary = Glossary.read(glossary, languages, encoding)
        if not translator.glossary:
            log.warning(f"{glossary} has no term with a translation yet.")
    if report is not None:
        if Path(report).is_dir() or Path(report).resolve() == Path(output).resolve():
            raise SltError("--unknown-words needs a file of its own")
        check_no_input_among([report], inputs)
        check_report_path(report)
    yield
    if report is not None:
        write_unknown_words(translator.unknown_words, report)
