"""Options that several commands share, so that they are spelt and explained alike."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option
from typer.core import TyperCommand

ModelFolder = Annotated[Path, Option("--model", "-m", metavar="MODEL", help="The model folder.")]
NewModel = Annotated[
    Path,
    Option("--output", "-o", metavar="MODEL", help="The model folder to make, or to add to."),
]
SourceLanguage = Annotated[
    str, Option("--source", "-s", metavar="LANG", help="The language spoken, such as en.")
]
TargetLanguage = Annotated[
    str, Option("--target", "-t", metavar="LANG", help="The language translated into, such as de.")
]
InputFormat = Annotated[
    str | None,
    Option("--format", metavar="NAME", help="The input's format. By default its content tells."),
]
Encoding = Annotated[str, Option(metavar="NAME", help="The text encoding of the input.")]
Scores = Annotated[
    Literal["probabilities", "logs"] | None,
    Option(help="What a lattice's or network's scores are. By default the whole file tells."),
]
Threads = Annotated[
    int | None, Option(min=1, metavar="N", help="Threads to use. By default, one for each core.")
]


class ListOptionsCommand(TyperCommand):
    """Lets a list option take several values at once, so that `--text *.en` works."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        lists = {name for p in self.params if p.multiple for name in p.opts if name[0] == "-"}
        spelt_out: list[str] = []
        current = None
        for argument in args:
            if argument.startswith("-") and argument != "-":
                current = argument if argument in lists else None
            elif current and spelt_out[-1] != current:
                spelt_out.append(current)
            spelt_out.append(argument)
        return super().parse_args(ctx, spelt_out)
