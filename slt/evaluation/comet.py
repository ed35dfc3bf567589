"""Files with a line for each segment, as COMET and other programs read them."""

from pathlib import Path

from slt.core.files import writing_text
from slt.evaluation.pairing import Paired
from slt.evaluation.texts import Texts


def aligned_files(paired: Paired, folder: Path, source: Texts | None = None) -> dict[Path, Texts]:
    """What goes where. `source` must already be in the references' order."""
    named = {"hyp.txt": paired.hypotheses}
    for number, texts in enumerate(paired.references, 1):
        named["ref.txt" if number == 1 else f"ref{number}.txt"] = texts
    if source is not None:
        named["src.txt"] = source
    return {folder / name: texts for name, texts in named.items()}


def write_aligned(files: dict[Path, Texts]) -> None:
    """Carriage returns and the like become spaces, since other programs end a line at them."""
    for path, texts in files.items():
        with writing_text(path) as file:
            file.writelines(" ".join(line.split()) + "\n" for line in texts.lines)
