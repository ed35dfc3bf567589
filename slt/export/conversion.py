"""The formats in which recogniser output can be written, and the choice among them."""

from collections.abc import Callable, Iterable
from typing import IO

from slt.asr_nbest import jsonl
from slt.core.files import FilePath, writing_text
from slt.core.lattice import Lattice
from slt.export import recognised
from slt.export.registry import choose_format
from slt.lattices.paths import keep_best

_WRITERS: dict[str, Callable[[Iterable[Lattice], IO[str]], None]] = {
    "text": recognised.write_text,
    "nbest": recognised.write_nbest,
    "cn": recognised.write_cn,
    "plf": recognised.write_plf,
    "jsonl": jsonl.write,
}
ENDINGS = {name: f".{name}" for name in _WRITERS} | {"text": ".txt"}


def write_lattices(
    lattices: Iterable[Lattice],
    path: FilePath,
    format: str | None = None,
    n_best: int | None = None,
) -> None:
    """Write a recording, or a stream of lattices. The file appears only once it is whole.

    `n_best` keeps only that many paths of each. Without it, an n-best list has up to 100.
    """
    format = choose_format(path, format, ENDINGS)
    with writing_text(path) as file:
        if n_best is None:
            _WRITERS[format](lattices, file)
        elif format == "nbest":
            recognised.write_nbest(lattices, file, n_best)
        else:
            _WRITERS[format]((keep_best(lattice, n_best) for lattice in lattices), file)
