"""`slt train-enricher`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from slt.cli import options
from slt.core.progress import log


def train_enricher(
    language: Annotated[str, options.language_option("The text's language, such as en.")],
    text: Annotated[
        list[str], Option(metavar="FILE...", help="Punctuated text, plain or compressed.")
    ],
    output: options.NewModel,
    dev: Annotated[
        str | None,
        Option(metavar="FILE", help="Held-out text like yours; the files are weighted to fit it."),
    ] = None,
    method: options.Method = "network",
    encoding: options.Encoding = "utf-8",
) -> None:
    """Train punctuation and case models, alone or for an existing model.

    Example: slt train-enricher -l en --text talks.en news.en.gz -o es-en
    """
    from slt.core.files import read_lines
    from slt.enrich import training
    from slt.model.folder import check_destination
    from slt.model.model import save_model
    from slt.model.text_form import checked_language

    check_destination(output)
    corpora = [read_lines(path, encoding) for path in text]
    held_out = None if dev is None else read_lines(dev, encoding)
    enricher = training.train_enricher(
        checked_language(language), corpora, method=method, held_out=held_out
    )
    origin = {"command": "train-enricher", "files": [Path(path).name for path in text]}
    save_model(output, origin, enrichers=[enricher])
    log.info(f"Wrote the enricher for {language} to {output}.")
