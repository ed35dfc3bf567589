"""`slt filter`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from slt.asr_nbest.source import ReadOptions
from slt.cli import options
from slt.cli.inputs import Inputs
from slt.core.progress import log


@options.with_reading
def filter(
    model: Annotated[Path, Argument(metavar="MODEL", help="The model folder.")],
    inputs: Inputs,
    output: Annotated[
        Path, Option("--output", "-o", metavar="SMALLER", help="The model folder to make.")
    ],
    *,
    reading: ReadOptions,
) -> None:
    """Copy a model with only the phrases and n-grams that some inputs need.

    The copy translates those inputs exactly as the whole model does, and other speech badly.

    Example: slt filter en-de test.plf -o en-de-test
    """
    from slt.asr_nbest.registry import read_segments
    from slt.model.filtering import filter_model
    from slt.model.model import Model

    whole = Model(model)
    reading = replace(reading, language=reading.language or whole.translation.source.language)
    system = filter_model(whole, (read_segments(path, reading) for path in inputs), output).system
    n_ngrams = sum(held.ngrams.n_ngrams for held in system.language_models)
    log.info(f"Wrote {output}: {len(system.table):,} phrase pairs and {n_ngrams:,} n-grams.")
