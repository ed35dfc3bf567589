"""Where the output for each input goes."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from slt.core.errors import SltError
from slt.core.files import FilePath


def destinations(inputs: Sequence[str], output: str, ending: str) -> list[str]:
    """`output` itself, or, if it is a folder, a file in it named after each input.

    No destination is an input, or is shared by two of them, unless it is standard output.
    """
    if output == "-":
        return [output] * len(inputs)
    if not output:
        raise SltError("the output's name is empty; give a file, a folder or -")
    folder = Path(output)
    if len(inputs) == 1 and not folder.is_dir() and not output.endswith(("/", "\\")):
        paths = [folder]
    elif folder.exists() and not folder.is_dir():
        raise SltError(f"{output} is a file, and the output of several inputs needs a folder")
    else:
        names = [Path("stdin" if path == "-" else path.removesuffix(".gz")) for path in inputs]
        stems = [name.stem for name in names]
        if len(set(map(str.casefold, stems))) < len(stems):
            stems = [name.name for name in names]
        paths = [folder / (stem + ending) for stem in stems]

    check_no_input_among(paths, inputs)
    check_distinct(zip(inputs, paths, strict=True))
    return list(map(str, paths))


def check_distinct(jobs: Iterable[tuple[str, FilePath]]) -> None:
    """No two inputs may share an output file."""
    taken: dict[str, str] = {}
    for source, path in jobs:
        if path != "-" and (other := taken.get(str(path).casefold())) is not None:
            raise SltError(f"{other} and {source} would both be written to {path}; rename one")
        taken[str(path).casefold()] = source


def check_no_input_among(outputs: Iterable[FilePath], inputs: Iterable[FilePath]) -> None:
    """An input may be a folder, whose files are then all inputs."""
    files: list[FilePath | int] = []
    for path in inputs:
        files += [0] if path == "-" else Path(path).rglob("*") if Path(path).is_dir() else [path]
    sources = set(map(_identity, files)) - {None}
    for path in outputs:
        if path != "-" and _identity(path) in sources:
            raise SltError(f"writing {path} would overwrite an input; choose another output")


def _identity(file: FilePath | int) -> tuple[int, int] | str | None:
    """What all names and descriptors of one regular file share."""
    if not os.path.isfile(file):  # noqa: PTH113 (it takes descriptors)
        return None
    status = os.stat(file)  # noqa: PTH116
    if not status.st_ino:  # Some network and cloud drives do not number their files.
        return None if isinstance(file, int) else os.path.realpath(file).casefold()
    return status.st_dev, status.st_ino
