"""`slt convert`."""

from functools import partial
from typing import Annotated

from slt.asr_nbest.source import ReadOptions
from slt.cli import options
from slt.cli.inputs import Combine, Inputs, Output, each_speech


@options.with_reading
def convert(
    inputs: Inputs,
    output: Output = "-",
    output_format: Annotated[
        str | None,
        options.output_format_option(
            "text, nbest (100 paths, or --asr-nbest), cn, plf or jsonl",
            "slt.export.conversion:ENDINGS",
        ),
    ] = None,
    combine: Combine = False,
    asr_nbest: options.AsrNbest = None,
    *,
    reading: ReadOptions,
) -> None:
    """Write recogniser output in another format, or combine several recognisers.

    Example: slt convert whisper.json aws.json talk.ctm --combine -o talk.cn
    """
    from slt.export.conversion import ENDINGS, write_lattices
    from slt.export.registry import choose_format

    format = choose_format(output, output_format, ENDINGS)
    write = partial(write_lattices, format=format, n_best=asr_nbest)
    if failure := each_speech(inputs, output, ENDINGS[format], reading, combine, write):
        raise failure
