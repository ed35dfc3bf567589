"""The `slt` command. Commands import what they need when they run, so that help is quick."""

import gc
import io
import os
import signal
import sys
from typing import Annotated

import typer

from slt.cli import (
    adapt,
    add_lm,
    add_neural,
    combine,
    compare,
    convert,
    demo,
    enrich,
    export_moses,
    filter,
    import_moses,
    info,
    review,
    run,
    score,
    train,
    train_enricher,
    translate,
    tune,
)
from slt.cli.console import reporting
from slt.cli.options import ListOptionsCommand
from slt.core.errors import SltError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    demo.demo,
    translate.translate,
    review.review,
    enrich.enrich,
    convert.convert,
    score.score,
    compare.compare,
    combine.combine,
    train.train,
    add_lm.add_lm,
    adapt.adapt,
    add_neural.add_neural,
    import_moses.import_moses,
    export_moses.export_moses,
    filter.filter,
    train_enricher.train_enricher,
    run.run,
    info.info,
):
    app.command(cls=ListOptionsCommand)(command)
app.command(cls=tune.TuneCommand)(tune.tune)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"slt {version('slt')}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def _slt(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Translate speech recogniser output, doubts included, into readable text."""


def main() -> None:
    gc.set_threshold(100_000)  # We make millions of small records, and no cycles of them.
    if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
        signal.signal(signal.SIGTERM, _terminate)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    try:
        with reporting():
            try:
                app(prog_name="slt")
            finally:
                sys.stdout.flush()
    except BrokenPipeError:
        _abandon_output()
        sys.exit(1)
    except SltError as error:
        sys.exit(f"slt: {error}")
    except OSError as error:
        _abandon_output()
        sys.exit(f"slt: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
    except MemoryError:
        sys.exit("slt: out of memory")
    finally:
        gc.freeze()  # Spares a last collection over all of Numba.


def _terminate(number: int, _: object) -> None:
    """Unwind as on Ctrl-C, so that drafts are removed. A second signal kills at once."""
    signal.signal(number, signal.SIG_DFL)
    sys.exit(128 + number)


def _abandon_output() -> None:
    """Python would flush standard output again as it exits, and report the failure twice."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
