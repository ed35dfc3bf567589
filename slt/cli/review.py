"""`slt review`."""

from pathlib import Path
from typing import Annotated

import typer

from slt.core.errors import SltError


def review(
    file: Annotated[
        Path | None, typer.Argument(help="A review project, or a recogniser's file to start one.")
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option("--model", "-m", help="The model folder that translates a recogniser's file."),
    ] = None,
) -> None:
    """Check and correct a translation in a desktop window."""
    from importlib.metadata import entry_points

    for window in entry_points(group="slt.windows", name="review"):
        raise typer.Exit(window.load()(file, model))
    raise SltError('the review window is not installed: in slt\'s folder, run pip install ".[gui]"')
