"""`slt run`."""

from collections.abc import Iterator
from contextlib import contextmanager
from logging import LogRecord
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from slt.cli import options
from slt.core.errors import SltError
from slt.core.progress import log


def run(
    campaign: Annotated[
        Path, Argument(metavar="CAMPAIGN", help="A TOML file of test sets, inputs and systems.")
    ],
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FOLDER",
            help="The folder for the results. By default, NAME.results beside the campaign.",
        ),
    ] = None,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Translate and score a whole evaluation. What an earlier run has done is kept.

    Example: slt run campaign.toml -o results
    """
    from slt.campaign import runner
    from slt.campaign.table import as_table

    with _each_note_once():
        outcome = runner.run(campaign, output, threads=threads, scheduler=scheduler)
    print(as_table(outcome.results), end="")
    log.info(f"The outputs and results are in {outcome.folder}.")
    if outcome.failed:
        raise SltError(f"{outcome.failed} of the segments failed, and were left empty")


@contextmanager
def _each_note_once() -> Iterator[None]:
    """A model is opened for each input, and would repeat its warnings."""
    said: set[str] = set()

    def is_new(record: LogRecord) -> bool:
        known = record.getMessage() in said
        said.add(record.getMessage())
        return not known

    log.addFilter(is_new)
    try:
        yield
    finally:
        log.removeFilter(is_new)
