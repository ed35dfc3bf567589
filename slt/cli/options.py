"""Options that several commands share, so that they are spelt and explained alike."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, Literal

from typer import Argument, Option

from slt.asr_nbest.source import ReadOptions

# Most flags are in the aliases below. These have a purpose, and so a help, in each command.


def model_option(help: str) -> Any:
    return Option("--model", "-m", metavar="MODEL", help=help)


def language_option(help: str) -> Any:
    return Option("--language", "-l", metavar="LANG", help=help, show_default=False)


def references_option(help: str) -> Any:
    return Option("--ref", "-r", metavar="FILE...", help=help)


def output_format_option(names: str, endings: str) -> Any:
    """`endings` is the formats' table, as `choices` takes it."""
    help = f"{names}. By default the output's ending tells."
    return Option(metavar="NAME", help=help, autocompletion=choices(endings))


def choices(table: str) -> Callable[[], list[str]]:
    """For the shell to complete: the names in `module:TABLE`, which is imported only then."""
    return lambda: list(resolve_name(table))


input_formats = choices("slt.asr_nbest.registry:READERS")
encodings = choices("slt.core.files:COMMON_ENCODINGS")

ModelFolder = Annotated[Path, model_option("The model folder.")]
ModelToChange = Annotated[Path, Argument(metavar="MODEL", help="The model folder to change.")]
NewModel = Annotated[
    Path,
    Option("--output", "-o", metavar="MODEL", help="The model folder to make, or to add to."),
]
SourceLanguage = Annotated[
    str,
    Option(
        "--source",
        "-s",
        metavar="LANG",
        help="The language spoken, such as en.",
        show_default=False,
    ),
]
TargetLanguage = Annotated[
    str, Option("--target", "-t", metavar="LANG", help="The language translated into, such as de.")
]
InputFormat = Annotated[
    str | None,
    Option(
        "--format",
        metavar="NAME",
        help="The input's format. By default its content tells.",
        autocompletion=input_formats,
    ),
]
Encoding = Annotated[
    str,
    Option(
        "--encoding",
        metavar="NAME",
        help="The text encoding of the input.",
        autocompletion=encodings,
    ),
]
Json = Annotated[bool, Option("--json", help="Write JSON.")]
Seed = Annotated[int, Option(min=0, metavar="N", help="The same seed gives the same result.")]
AsrNbest = Annotated[
    int | None,
    Option(min=1, metavar="N", help="Use only the recogniser's N best; 1 ignores alternatives."),
]
Method = Annotated[
    Literal["network", "hidden-ngram"], Option(help="hidden-ngram is faster, and less accurate.")
]
Scores = Annotated[
    Literal["probabilities", "logs"] | None,
    Option(
        "--scores",
        help="What a lattice's or network's scores are. By default the whole file tells.",
    ),
]
Threads = Annotated[
    int | None, Option(min=1, metavar="N", help="Threads to use. By default, one for each core.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Send the work to this Dask scheduler's cluster.")
]
Engine = Annotated[
    Literal["phrase", "neural", "both", "rescored"] | None,
    Option(
        help="The phrase search, the network, the best of both, or the phrase search's "
        "translations chosen by the network. By default, the best that the model has."
    ),
]
Sentences = Annotated[
    bool | None,
    Option(
        "--sentences/--segments",
        help="Cut the speech anew into sentences, or keep its segments. "
        "By default only timed transcripts are cut anew.",
        show_default=False,
    ),
]
MaxWords = Annotated[
    int | None, Option(min=1, metavar="N", help="The most words in a sentence. By default, 60.")
]

_READING: dict[str, Any] = {
    "format": InputFormat,
    "encoding": Encoding,
    "scores": Scores,
    "words": Annotated[
        str | None,
        Option(
            "--words",
            metavar="FILE",
            help="Kaldi's symbol table. By default, words.txt by the input.",
        ),
    ],
    "times": Annotated[
        str | None, Option("--times", metavar="FILE", help="The times of a Kaldi sausage's bins.")
    ],
    "transcript": Annotated[
        str | None,
        Option(
            "--transcript", metavar="FILE", help="The text of a YAML segment list, a line each."
        ),
    ],
    "acoustic_scale": Annotated[
        float | None,
        Option(
            "--acoustic-scale",
            metavar="X",
            help="The weight of acoustic scores against the language model's.",
        ),
    ],
    "frame_shift": Annotated[
        float | None,
        Option(
            "--frame-shift",
            metavar="SECONDS",
            help="A Kaldi frame: 0.01 by default, 0.03 in chain models.",
        ),
    ],
    "beam_size": Annotated[
        int | None,
        Option("--asr-beam-size", metavar="N", help="Lines for each utterance in NeMo's TSV."),
    ],
    "remove_fillers": Annotated[
        bool, Option("--remove-fillers", help="Leave out hesitations such as uh and um.")
    ],
    "language": Annotated[
        str | None,
        Option("--filler-language", metavar="LANG", help="The language whose fillers to remove."),
    ],
    "prune": Annotated[
        bool, Option("--prune/--no-prune", help="Thin dense lattices as they are read.")
    ],
}


def with_reading(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command every option of reading, in place of its `*, reading: ReadOptions`."""
    own = [one for one in signature(command).parameters.values() if one.name != "reading"]
    added = [
        Parameter(
            f"reading_{field.name}",
            Parameter.KEYWORD_ONLY,
            default=field.default,
            annotation=_READING[field.name],
        )
        for field in fields(ReadOptions)
    ]

    @wraps(command)
    def wrapper(**given: Any) -> None:
        reading = ReadOptions(**{name: given.pop(f"reading_{name}") for name in _READING})
        command(**given, reading=reading)

    wrapper.__signature__ = signature(command).replace(parameters=own + added)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {one.name: one.annotation for one in own + added}
    return wrapper
