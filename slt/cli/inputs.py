"""What commands that read recogniser output share: which speech goes to which output."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from slt.asr_nbest.source import ReadOptions
from slt.core.errors import InputError, ModelError, SltError
from slt.core.files import is_audio_or_video
from slt.core.progress import log

if TYPE_CHECKING:
    from slt.core.lattice import Lattice

Inputs = Annotated[
    list[str], Argument(metavar="INPUT...", help="Recogniser output; - is standard input.")
]
Output = Annotated[
    str, Option("--output", "-o", metavar="PATH", help="A file; for several inputs, a folder.")
]
Combine = Annotated[
    bool, Option("--combine", help="The inputs are the same speech: let them vote on one network.")
]


def each_job(
    planned: Sequence[tuple[str, str]], work: Callable[[str, str], None]
) -> SltError | None:
    """Work on each input and its output. Bad ones among several are reported, and stop nothing.

    Gives the error to end with, if there were any.
    """
    failed = 0
    for path, destination in planned:
        try:
            work(path, destination)
        except (ModelError, BrokenPipeError):
            raise
        except (SltError, OSError) as error:
            if isinstance(error, OSError) and destination == "-":
                raise
            if len(planned) == 1:
                raise _named(error, path, destination) from None
            log.error(f"slt: {_named(error, path, destination)}")
            failed += 1
    summary = f"{failed} of {len(planned)} inputs failed, as reported above"
    return SltError(summary) if failed else None


def _named(error: SltError | OSError, path: str, destination: str) -> InputError:
    """The error, with the file that it is about."""
    if isinstance(error, OSError):
        return InputError(error.filename or destination, error.strerror or str(error))
    if is_audio_or_video(path):
        remedy = "run a recogniser such as Whisper on it, and give slt the file that it writes"
        return InputError(path, f"slt does not recognise speech; {remedy}")
    return error if isinstance(error, InputError) else InputError(path, str(error))


def each_speech(
    inputs: Sequence[str],
    output: str,
    ending: str,
    reading: ReadOptions,
    combine: bool,
    work: Callable[[Iterable["Lattice"], str], None],
) -> SltError | None:
    """`each_job`, given the speech for each output file: that of an input, or of all combined."""
    from slt.asr_nbest.registry import read, read_segments
    from slt.export.destinations import check_no_input_among, destinations
    from slt.export.folders import check_not_one_file

    if not combine:
        check_not_one_file(output, len(inputs) > 1)
    outputs = destinations(["combined"] if combine else inputs, output, ending)
    companions = filter(None, (reading.words, reading.times, reading.transcript))
    check_no_input_among(outputs, [*inputs, *companions])
    if not combine:
        planned = list(zip(inputs, outputs, strict=True))
        return each_job(planned, lambda path, to: work(read_segments(path, reading), to))
    from slt.lattices import combination

    network = combination.combine([replace(read(path, reading), name=path) for path in inputs])
    log.info(" ".join(network.notes))
    work(network, outputs[0])
    return None
