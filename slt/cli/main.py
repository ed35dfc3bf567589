"""The `slt` command. Commands import what they need when they run, so that help is quick."""

import errno
import gc
import io
import os
import signal
import sys
from collections.abc import Callable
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
from slt.cli.commands import Command, Group
from slt.cli.console import reporting
from slt.core.errors import SltError

_COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Translate": [
        demo.demo,
        translate.translate,
        review.review,
        enrich.enrich,
        convert.convert,
        combine.combine,
        info.info,
    ],
    "Train": [
        train.train,
        tune.tune,
        adapt.adapt,
        train_enricher.train_enricher,
        add_neural.add_neural,
        add_lm.add_lm,
        filter.filter,
        import_moses.import_moses,
        export_moses.export_moses,
    ],
    "Evaluate": [score.score, compare.compare, run.run],
}

app = typer.Typer(
    cls=Group, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
for heading, commands in _COMMANDS.items():
    for command in commands:
        kind = tune.TuneCommand if command is tune.tune else Command
        app.command(cls=kind, rich_help_panel=heading)(command)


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
    """Translate speech recogniser output, doubts included, into readable text.

    \b
    Example: slt translate lecture.json -m en-de -o lecture.de.srt
    Each command has its own help, as in: slt translate --help
    """


def main() -> None:
    gc.set_threshold(100_000)  # We make millions of small records, and no cycles of them.
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):  # The last is Ctrl-Break, on Windows.
        if (ending := getattr(signal, name, None)) and signal.getsignal(ending) == signal.SIG_DFL:
            signal.signal(ending, _terminate)
    _prepare_streams()
    try:
        with reporting():
            try:
                app(prog_name="slt")
            finally:
                sys.stdout.flush()
    except SltError as error:
        sys.exit(f"slt: {error}")
    except OSError as error:
        _abandon_output()
        if _is_closed_pipe(error):
            sys.exit(1)
        sys.exit(f"slt: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
    except KeyboardInterrupt:  # Typer handles it only once a command runs.
        sys.exit(128 + signal.SIGINT)
    except MemoryError:
        sys.exit("slt: out of memory")
    finally:
        gc.freeze()  # Spares a last collection over all of Numba.


def _prepare_streams() -> None:
    """Output is UTF-8 with line feeds, whatever the system's code page."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        if stream is None:  # A Windows program without a console, as `slt-gui` is, has none.
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115
        elif mode == "w" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def _is_closed_pipe(error: OSError) -> bool:
    """Windows reports one as an invalid argument."""
    invalid = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return invalid or isinstance(error, BrokenPipeError)


def _terminate(number: int, _: object) -> None:
    """Unwind as on Ctrl-C, so that drafts are removed. A second signal kills at once."""
    signal.signal(number, signal.SIG_DFL)
    sys.exit(128 + number)


def _abandon_output() -> None:
    """Python would flush standard output again as it exits, and report the failure twice."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
