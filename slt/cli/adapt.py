"""`slt adapt`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from slt.cli import options
from slt.core.errors import InputError
from slt.core.progress import log
from slt.core.text import primary_language

_TERMS_SHOWN = 10


def adapt(
    model: options.ModelToChange,
    corrections: Annotated[
        list[Path],
        Option(metavar="FILE...", help="Review projects, TSV or TMX files, or prefixes of pairs."),
    ],
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="MODEL", help="Write an adapted copy here instead."),
    ] = None,
    weight: Annotated[
        float | None,
        Option(
            metavar="N", help="As how many training sentences a correction counts. By default, 30."
        ),
    ] = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Teach a model corrected sentences, and the terms in them.

    Example: slt adapt en-de --corrections talk.sltreview
    """
    from slt.model.model import Model
    from slt.review.creating import is_project
    from slt.training import adapting
    from slt.training.corrections import read_pairs

    translation = Model(model).translation
    languages = translation.source.language, translation.target.language
    pairs = []
    for path in corrections:
        pairs += (
            _approved(path, languages)
            if is_project(path)
            else read_pairs(path, *languages, encoding)
        )
    weight = adapting.WEIGHT if weight is None else weight
    done = adapting.adapt(model, pairs, output=output, weight=weight)
    log.info(f"Sentences learnt: {done.learnt:,}. Already translated so: {done.known:,}.")
    if done.terms:
        shown = "; ".join(" → ".join(term) for term in done.terms[:_TERMS_SHOWN])
        more = len(done.terms) - _TERMS_SHOWN
        log.info(f"New terms: {shown}{f'; and {more:,} more' if more > 0 else ''}.")


def _approved(path: Path, languages: tuple[str, str]) -> list[tuple[str, str]]:
    from slt.review.project import Project

    with Project(path) as project:
        own, rows = (project.source_language, project.target_language), project.rows
    if list(map(primary_language, own)) != list(map(primary_language, languages)):
        cause = f"it is from {' to '.join(own)}, and the model from {' to '.join(languages)}"
        raise InputError(path, cause)
    if not any(row.approved for row in rows):
        raise InputError(path, "no segment is approved yet; approve those that are to be learnt")
    if waiting := sum(row.edited and not row.approved for row in rows):
        log.warning(f"{path}: edited segments that are not approved are left out ({waiting:,}).")
    return [(row.source, row.text) for row in rows if row.approved]
