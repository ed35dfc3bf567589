"""`slt add-lm`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from slt.cli import options
from slt.core.progress import log


def add_lm(
    model: options.ModelToChange,
    file: Annotated[
        Path, Argument(metavar="FILE", help="An ARPA or binary KenLM model of the target language.")
    ],
    name: Annotated[
        str,
        Option(
            "--name", metavar="NAME", help="Its feature. One added under this name is replaced."
        ),
    ] = "user_lm",
    weight: Annotated[float, Option(metavar="X", help="Its weight until it is tuned.")] = 0.0,
) -> None:
    """Add your own n-gram model, to rescore the best translations.

    Example: slt add-lm en-de medical.arpa.gz
    """
    from slt.model.rescoring import add_language_model

    add_language_model(model, file, name, weight)
    log.info(f"Added {file} to {model} as {name}, with the weight {weight:g}.")
    if not weight:
        log.info(f"It has no effect until you run: slt tune {model} --input FILE --ref FILE")
