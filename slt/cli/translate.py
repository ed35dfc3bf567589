"""`slt translate`."""

from dataclasses import replace
from typing import Annotated

from typer import BadParameter, Option

from slt.asr_nbest.source import ReadOptions
from slt.cli import options
from slt.cli.inputs import Combine, Inputs, Output, jobs
from slt.core.errors import SltError
from slt.decoder.beam import DEFAULT_SIZE, MAX_K, MAX_SIZE


@options.with_reading
def translate(
    inputs: Inputs,
    model: options.ModelFolder,
    output: Output = "-",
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
    sentences: options.Sentences = None,
    max_words: options.MaxWords = None,
    combine: Combine = False,
    threads: options.Threads = None,
    *,
    reading: ReadOptions,
) -> None:
    """Translate text, n-best lists, confusion networks or lattices.

    Example: slt translate calls.plf -m es-en -o calls.en.txt
    """
    from slt.enrich.sentences import MAX_WORDS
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
        sentences=sentences,
        max_words=max_words or MAX_WORDS,
        threads=threads,
    )
    ending = f".{translator.target.language}{writer.ending}"
    reading = replace(reading, language=reading.language or translator.source.language)
    for speech, destination in jobs(inputs, output, ending, reading, combine):
        write(translator.stream(speech), destination, output_format)


def _parse_weights(text: str) -> dict[str, float]:
    pairs = [pair.partition("=") for pair in text.split(",") if pair]
    try:
        return {name.strip(): float(value) for name, _, value in pairs}
    except ValueError:
        raise BadParameter(
            "expected pairs such as asr=0.5,lm=0.1", param_hint="--weights"
        ) from None
