"""`slt demo`."""

import os
import shlex
import shutil
import subprocess
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.table import Table
    from rich.text import Text

    from slt.training.demo.lecture import Run, Sentence

_MIN_WIDTH_FOR_COLUMNS = 60


def demo() -> None:
    """Translate a bundled English lecture into German, with no network.

    The first run trains a small starter model, and keeps it in the cache folder.

    Example: slt demo
    """
    from rich.console import Console

    from slt.training.demo.lecture import LECTURE, translate_lecture
    from slt.training.demo.starter import starter_model

    model = starter_model()
    sentences = translate_lecture(model)
    console = Console(markup=False, highlight=False, emoji=False)
    layout = _side_by_side if console.width >= _MIN_WIDTH_FOR_COLUMNS else _stacked
    console.print(layout(sentences))
    for paragraph, command in _closing(sentences, model, LECTURE):
        console.print(f"\n{paragraph}")
        if command:
            console.print(f"  {_quoted(command)}", style="bold", soft_wrap=True)


def _side_by_side(sentences: Sequence["Sentence"]) -> "Table":
    from rich import box
    from rich.table import Table

    table = Table(box=box.HORIZONTALS, show_edge=False, show_lines=True, pad_edge=False)
    table.add_column("Time", no_wrap=True)
    for heading in ("Recogniser's 1-best", "Path chosen", "Translation"):
        table.add_column(heading, overflow="fold")
    for sentence in sentences:
        table.add_row(*_cells(sentence))
    return table


def _stacked(sentences: Sequence["Sentence"]) -> "Table":
    from rich.table import Table

    table = Table.grid(padding=(0, 1))
    table.add_column(no_wrap=True, style="bold")
    table.add_column(overflow="fold")
    for number, sentence in enumerate(sentences):
        if number:
            table.add_row()
        for row in zip(("Time", "1-best", "Chosen", "German"), _cells(sentence), strict=True):
            table.add_row(*row)
    return table


def _cells(sentence: "Sentence") -> list["str | Text"]:
    from slt.training.demo.lecture import differences

    one_best, chosen = differences(sentence.one_best, sentence.chosen)
    minutes, seconds = divmod(int(sentence.start), 60)
    paths = _marked(one_best, "bold red"), _marked(chosen, "bold green")
    return [f"{minutes}:{seconds:02}", *paths, sentence.translation]


def _marked(runs: Sequence["Run"], style: str) -> "Text":
    from rich.text import Text

    return Text(" ").join(
        Text(f"[{run.text}]", style) if run.differs else Text(run.text) for run in runs
    )


def _closing(
    sentences: Sequence["Sentence"], model: Path, lecture: Path
) -> list[tuple[str, list[str]]]:
    """Paragraphs, each with the arguments of a command to try, if any."""
    changed = sum(one.chosen != one.one_best for one in sentences)
    heard = sum(one.one_best == one.spoken for one in sentences)
    chosen = sum(one.chosen == one.spoken for one in sentences)
    return [
        (
            f"slt weighs all the recogniser's guesses as it translates. In {changed} of "
            f"{len(sentences)} sentences it overruled the first guess; [brackets] mark the "
            f"differences. The 1-best is exactly what was said in {heard} sentences, and the path "
            f"chosen in {chosen}.",
            [],
        ),
        (
            "To try the same model and lecture yourself (--asr-nbest 1 uses only the 1-best):",
            ["translate", str(lecture), "-m", str(model)],
        ),
        (
            "This model is only a starter. It learnt from a small model-written corpus that covers "
            "this lecture's words, and will translate other speech poorly. To download public "
            "corpora (which needs the `opus` extra) and train a real one:",
            ["train", "-s", "en", "-t", "de", "--opus", "TED2020", "Tatoeba", "-o", "en-de"],
        ),
        (
            "Or, with no training, download a pretrained network (which needs the `neural` extra):",
            ["add-neural", "-s", "en", "-t", "de", "-o", "en-de"],
        ),
    ]


def _quoted(arguments: Sequence[str]) -> str:
    """A command to paste into the user's shell."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join([_program(), *arguments])


def _program() -> str:
    """After `make demo`, `slt` is in an environment that is not on the search path."""
    installed = Path(sysconfig.get_path("scripts"))
    own, found = shutil.which("slt", path=installed), shutil.which("slt")
    return own if own and not (found and Path(found).samefile(own)) else "slt"
