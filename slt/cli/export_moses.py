"""`slt export-moses`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from slt.core.progress import log


def export_moses(
    model: Annotated[Path, Argument(metavar="MODEL", help="The model folder.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FOLDER", help="A new or empty folder.")
    ],
) -> None:
    """Write a model's tables, language models and weights as a system that Moses loads.

    Punctuation and case models are left out: Moses reads and writes the translation model's own
    tokens, as `slt translate --raw` does. For lattices, run Moses with -inputtype 2.

    Example: slt export-moses en-de -o en-de-moses
    """
    from slt.model import moses_export
    from slt.model.model import Model

    translation = Model(model).translation
    moses_export.export_moses(translation, output)
    log.info(f"Wrote {output / moses_export.INI}: {len(translation.system.table):,} phrase pairs.")
