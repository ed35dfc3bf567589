"""Reads what is to be scored."""

from collections.abc import Sequence

from slt.core.files import FilePath, read_lines
from slt.core.lattice import Lattice
from slt.evaluation.texts import Texts
from slt.lattices.paths import best_path


def read_texts(path: FilePath, talks: FilePath | None = None) -> Texts:
    """`talks` is a file whose lines end in the id of each segment's talk."""
    texts = Texts(list(read_lines(path)), str(path))
    return texts if talks is None else texts.in_talks(read_talks(talks), str(talks))


def read_talks(path: FilePath) -> list[str]:
    return [line.rpartition("\t")[2].strip() for line in read_lines(path)]


def texts_of_lattices(lattices: Sequence[Lattice], name: str) -> Texts:
    """The best path of each, as it was written."""
    lines = []
    for lattice in lattices:
        path = lattice if lattice.is_linear else lattice.along(best_path(lattice))
        lines.append(" ".join(filter(None, path.written or path.words)))
    talks = [lattice.talk or "" for lattice in lattices]
    ids = [lattice.id for lattice in lattices]
    return Texts(lines, name, talks if any(talks) else None, ids, lattices)
