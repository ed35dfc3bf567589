"""ESPnet2's results: `<n>best_recog/text` and `score`, in a folder or in each of its jobs'."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from slt.asr_nbest.folders import file_named, natural_order
from slt.asr_nbest.source import Source
from slt.asr_nbest.toolkits.fields import number
from slt.asr_nbest.words import words_in
from slt.core.errors import InputError, excerpt
from slt.core.lattice import Lattice
from slt.lattices.build import LatticeError, from_paths

_RANK = re.compile(r"[0-9]+best_recog")
_TENSOR = re.compile(r"tensor\(\s*([^,()]*)(?:,[^()]*)?\)")
_TIE = 1e-6  # Of equal scores, the higher rank wins.

Lists = dict[str, list[tuple[str, float]]]


def matches(source: Source) -> bool:
    return source.is_folder and bool(_jobs(source.folder))


def read(source: Source) -> Iterator[Lattice]:
    jobs = _jobs(source.folder) if source.is_folder else []
    if not jobs:
        raise source.error("expected the folder that holds ESPnet's 1best_recog or logdir")
    source.note("Scores were read as natural logs, and normalised within each list.")
    for ranks in jobs:
        lists: Lists = defaultdict(list)
        for folder in ranks:
            _add_rank(source, folder, lists)
        for id, entries in lists.items():
            paths = [(words_in(text), score - _TIE * i) for i, (text, score) in enumerate(entries)]
            yield from_paths(paths, id=id)


def _jobs(folder: Path) -> list[list[Path]]:
    """For each job, its folders from the best rank down."""
    if _RANK.fullmatch(folder.name):
        return [[folder]]
    # Last, any folders one level down: those of several test sets, say.
    for pattern in ("", "output.*/", "logdir/output.*/", "*/"):
        jobs = defaultdict(list)
        for path in sorted(folder.glob(pattern + "*best_recog"), key=natural_order):
            if _RANK.fullmatch(path.name):
                jobs[path.parent].append(path)
        if jobs:
            return list(jobs.values())
    return []


def _add_rank(source: Source, folder: Path, lists: Lists) -> None:
    texts, scores = _keyed(source, folder, "text"), _keyed(source, folder, "score")
    if odd := texts.keys() ^ scores.keys():
        raise InputError(folder, f"{excerpt(min(odd))} is in only one of text and score")
    for id, (_, text) in texts.items():
        line, score = scores[id]
        try:
            tensor = _TENSOR.fullmatch(score)
            lists[id].append((text, number(tensor[1] if tensor else score, "score")))
        except LatticeError as error:
            raise InputError(folder / "score", str(error), line) from None


def _keyed(source: Source, folder: Path, name: str) -> dict[str, tuple[int, str]]:
    """The number and the rest of each line, by its first word."""
    values: dict[str, tuple[int, str]] = {}
    with source.companion(file_named(folder, name) or folder / name) as file:
        for line, row in file.rows(held=True, fields=2):
            if row[0] in values:
                raise file.error(f"{excerpt(row[0])} is given twice", line)
            values[row[0]] = line, row[1].rstrip() if len(row) > 1 else ""
    return values
