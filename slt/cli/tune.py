"""`slt tune`."""

import os
from dataclasses import replace
from itertools import groupby
from typing import Annotated, Any, Literal

from typer import BadParameter, Context, Option
from typer.core import TyperCommand

from slt.asr_nbest.source import ReadOptions
from slt.cli import options
from slt.cli.commands import Command
from slt.core.errors import ModelError
from slt.core.progress import log
from slt.decoder.beam import MAX_K
from slt.tuning.settings import TuningSettings

_DEFAULTS = TuningSettings()
_ORDER = "slt.order"


class _OrderedCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta[_ORDER] = [one.name for one in self.make_parser(ctx).parse_args(list(args))[2]]
        return super().parse_args(ctx, args)


class TuneCommand(Command, _OrderedCommand):
    """Notes the order of the options, which tells whose reference each file is."""


@options.with_reading
def tune(
    context: Context,
    model: options.ModelToChange,
    inputs: Annotated[
        list[str],
        Option(
            "--input",
            metavar="FILE",
            help="Recogniser output or text. Repeat it, with its own --ref, for more sets.",
        ),
    ],
    references: Annotated[
        list[str], options.references_option("Translations of that input, a line a segment.")
    ],
    engine: options.Engine = None,
    optimiser: Annotated[
        Literal["risk", "mira", "mert", "pro"], Option(help="How weights are found from the lists.")
    ] = "risk",
    metric: Annotated[Literal["bleu", "chrf", "wer"], Option(help="What to improve.")] = "bleu",
    only: Annotated[
        list[str] | None, Option(metavar="FEATURE...", help="Tune just these, such as asr.")
    ] = None,
    seed: options.Seed = _DEFAULTS.seed,
    iterations: Annotated[
        int, Option(min=1, metavar="N", help="The most rounds of translating and optimising.")
    ] = _DEFAULTS.iterations,
    k_best: Annotated[
        int, Option(min=2, max=MAX_K, metavar="N", help="Translations of each segment in a round.")
    ] = _DEFAULTS.k,
    asr_nbest: options.AsrNbest = None,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    *,
    reading: ReadOptions,
) -> None:
    """Tune a model's weights, the recogniser's among them, on translated development sets.

    Example: slt tune es-en --input calls.plf --ref calls.en.0 calls.en.1
    """
    from slt.core.cluster import executor_for
    from slt.model.model import Model
    from slt.tuning.folders import Tuning
    from slt.tuning.tuner import DevSet

    sets = _paired(context.meta[_ORDER], inputs, references)
    names = tuple(name for given in only or () for name in given.split(","))
    settings = TuningSettings(optimiser, metric, seed, k_best, iterations, names, asr_nbest)
    opened = Model(model)
    if not os.access(model, os.W_OK):
        raise ModelError(f"{model} is read-only, so it cannot be given new weights; tune a copy")
    tuning = Tuning(opened, engine, settings, executor_for(threads, scheduler))
    reading = replace(reading, language=reading.language or tuning.source_language)
    if tuning.run([DevSet.read(path, files, reading) for path, files in sets]):
        log.info(f"Wrote the new weights to {model}.")
    else:
        log.info(f"No better weights were found, so {model} is unchanged.")


def _paired(
    order: list[str], inputs: list[str], references: list[str]
) -> list[tuple[str, list[str]]]:
    """Each input, with the references that follow it."""
    if len(inputs) == 1:
        return [(inputs[0], references)]
    given = (name for name in order if name in ("inputs", "references"))
    runs = [(name, len(list(run))) for name, run in groupby(given)]
    if runs[::2] != [("inputs", 1)] * len(inputs) or len(runs) % 2:
        raise BadParameter(
            "follow each input with its own references: --input A --ref A1 A2 --input B --ref B1",
            param_hint="--input",
        )
    files = iter(references)
    return [
        (path, [next(files) for _ in range(count)])
        for path, (_, count) in zip(inputs, runs[1::2], strict=True)
    ]
