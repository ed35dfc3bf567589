"""`slt combine`."""

from typing import Annotated

from typer import Argument, Option

from slt.cli import options


def combine(
    outputs: Annotated[
        list[str],
        Argument(metavar="OUTPUT...", help="Translations of the same segments, the best first."),
    ],
    output: Annotated[
        str, Option("--output", "-o", metavar="PATH", help="Where to write the text.")
    ] = "-",
    model: Annotated[
        str | None, Option("--model", "-m", metavar="MODEL", help="Use its language model.")
    ] = None,
    lm: Annotated[str | None, Option(metavar="FILE", help="Use this ARPA language model.")] = None,
    language: Annotated[
        str | None,
        Option("--language", "-l", metavar="LANG", help="The translations' language, for spacing."),
    ] = None,
    dev: Annotated[
        list[str] | None,
        Option(metavar="OUTPUT...", help="Tune on these outputs of the same systems, in order."),
    ] = None,
    references: Annotated[
        list[str] | None, options.references_option("The references for --dev.")
    ] = None,
    weights: Annotated[
        str | None, Option(metavar="FILE", help="Weights that were saved before.")
    ] = None,
    save_weights: Annotated[
        str | None, Option(metavar="FILE", help="Where to save the weights.")
    ] = None,
    seed: options.Seed = 1,
    encoding: options.Encoding = "utf-8",
    threads: options.Threads = None,
) -> None:
    """Make one translation from those of several systems, by aligning them and voting.

    Example: slt combine a.de b.de c.jsonl -m en-de -o best.de
    """
    from slt.core.files import writing_text
    from slt.model.combining import write_weights
    from slt.tuning.combination import combine_translations
    from slt.tuning.settings import TuningSettings

    combined = combine_translations(
        outputs,
        model=model,
        lm=lm,
        language=language,
        weights=weights,
        dev=dev or (),
        references=references or (),
        settings=TuningSettings(seed=seed),
        encoding=encoding,
        threads=threads,
    )
    if save_weights:
        write_weights(combined.weights, save_weights)
    with writing_text(output) as file:
        file.writelines(line + "\n" for line in combined.lines)
