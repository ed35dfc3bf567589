"""`slt review`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from slt.asr_nbest.source import ReadOptions
from slt.cli import options
from slt.core.errors import SltError


@options.with_reading
def review(
    file: Annotated[
        Path | None,
        Argument(metavar="PROJECT|INPUT", help="A project, or recogniser output to start one."),
    ] = None,
    model: Annotated[
        Path | None, options.model_option("The model folder that translates a new project.")
    ] = None,
    *,
    reading: ReadOptions,
) -> None:
    """Check and correct a translation in a desktop window.

    Example: slt review lecture.json -m en-de
    """
    from importlib.metadata import entry_points

    reading.check()
    for window in entry_points(group="slt.windows", name="review"):
        raise Exit(window.load()(file, model, reading))
    raise SltError('the review window is not installed: in slt\'s folder, run pip install ".[gui]"')
