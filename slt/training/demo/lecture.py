"""The bundled lecture: what the recogniser preferred, beside what the translator chose."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from slt.asr_nbest.registry import read
from slt.core.files import read_lines
from slt.core.lattice import Lattice, Seconds
from slt.core.text import bare
from slt.lattices.paths import best_path
from slt.pipeline import Translator
from slt.training.demo.starter import DATA

LECTURE = DATA / "lecture.jsonl"
TRANSCRIPT = DATA / "lecture.en"
REFERENCE = DATA / "lecture.de"


@dataclass(frozen=True)
class Sentence:
    start: Seconds
    spoken: Sequence[str]
    one_best: Sequence[str]
    chosen: Sequence[str]
    translation: str


class Run(NamedTuple):
    """Consecutive words that two paths share, or that only one has."""

    text: str
    differs: bool


def translate_lecture(model: Path) -> list[Sentence]:
    recording = read(LECTURE)
    document = Translator(model).translate(recording)
    return [
        Sentence(
            lattice.start or 0.0,
            bare(line),
            _one_best(lattice),
            segment.source_text.split(),
            segment.translation,
        )
        for line, lattice, segment in zip(read_lines(TRANSCRIPT), recording, document, strict=True)
    ]


def _one_best(lattice: Lattice) -> list[str]:
    return [word for arc in best_path(lattice) if (word := lattice.words[arc])]


def differences(first: Sequence[str], second: Sequence[str]) -> tuple[list[Run], list[Run]]:
    """Both sequences of words, cut into runs. Where only the other has words, a run is empty."""
    blocks = SequenceMatcher(None, first, second, autojunk=False).get_opcodes()
    return (
        [Run(" ".join(first[start:end]), kind != "equal") for kind, start, end, _, _ in blocks],
        [Run(" ".join(second[start:end]), kind != "equal") for kind, _, _, start, end in blocks],
    )
