"""`slt convert`."""

from typing import Annotated

from typer import Option

from slt.asr_nbest.source import ReadOptions
from slt.cli.inputs import Combine, Inputs, Output, jobs
from slt.cli.options import with_reading


@with_reading
def convert(
    inputs: Inputs,
    output: Output = "-",
    output_format: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="text, nbest, cn, plf or jsonl. By default the output's ending tells.",
        ),
    ] = None,
    combine: Combine = False,
    asr_nbest: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Keep only the N best paths. For nbest, 100 by default."),
    ] = None,
    *,
    reading: ReadOptions,
) -> None:
    """Write recogniser output in another format, or combine several recognisers.

    Example: slt convert whisper.json aws.json talk.ctm --combine -o talk.cn
    """
    from slt.export.conversion import ENDINGS, write_lattices
    from slt.export.registry import choose_format

    format = choose_format(output, output_format, ENDINGS)
    for speech, destination in jobs(inputs, output, ENDINGS[format], reading, combine):
        write_lattices(speech, destination, format, asr_nbest)
