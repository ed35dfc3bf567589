"""`slt translate`."""

from typing import Annotated

from typer import Argument, BadParameter, Option

from slt.cli import options
from slt.core.errors import SltError
from slt.decoder.beam import DEFAULT_SIZE, MAX_K, MAX_SIZE


def translate(
    inputs: Annotated[
        list[str], Argument(metavar="INPUT...", help="Recogniser output; - is standard input.")
    ],
    model: options.ModelFolder,
    output: Annotated[
        str,
        Option("--output", "-o", metavar="PATH", help="A file; for several inputs, a folder."),
    ] = "-",
    output_format: Annotated[
        str | None,
        Option(metavar="NAME", help="text, jsonl or nbest. By default the output's ending tells."),
    ] = None,
    raw: Annotated[bool, Option("--raw", help="Restore no punctuation or case.")] = False,
    beam: Annotated[
        int, Option(min=1, max=MAX_SIZE, metavar="N", help="Hypotheses kept in each stack.")
    ] = DEFAULT_SIZE,
    k_best: Annotated[
        int, Option(min=1, max=MAX_K, metavar="N", help="Translations of each segment to list.")
    ] = 1,
    asr_nbest: Annotated[
        int | None,
        Option(
            min=1, metavar="N", help="Use only the recogniser's N best; 1 ignores alternatives."
        ),
    ] = None,
    weights: Annotated[
        str, Option(metavar="NAME=X,...", help="Override feature weights, as in asr=0.5.")
    ] = "",
    format: options.InputFormat = None,
    scores: options.Scores = None,
    encoding: options.Encoding = "utf-8",
    threads: options.Threads = None,
) -> None:
    """Translate text, n-best lists, confusion networks or lattices.

    Example: slt translate calls.plf -m es-en -o calls.en.txt
    """
    from slt.asr_nbest.registry import ReadOptions, read_segments
    from slt.export.destinations import destinations
    from slt.export.registry import WRITERS, choose_writer, write
    from slt.pipeline import Translator

    writer = choose_writer(output, output_format)
    if k_best > 1 and writer == WRITERS["text"]:
        raise SltError("plain text has one translation a line; add --output-format nbest or jsonl")
    translator = Translator(
        model,
        raw=raw,
        beam=beam,
        k_best=k_best,
        asr_nbest=asr_nbest,
        weights=_parse_weights(weights),
        threads=threads,
    )
    ending = f".{translator.target.language}{writer.ending}"
    reading = ReadOptions(format=format, encoding=encoding, scores=scores)
    for path, destination in zip(inputs, destinations(inputs, output, ending), strict=True):
        write(translator.stream(read_segments(path, reading)), destination, output_format)


def _parse_weights(text: str) -> dict[str, float]:
    pairs = [pair.partition("=") for pair in text.split(",") if pair]
    try:
        return {name.strip(): float(value) for name, _, value in pairs}
    except ValueError:
        raise BadParameter(
            "expected pairs such as asr=0.5,lm=0.1", param_hint="--weights"
        ) from None
