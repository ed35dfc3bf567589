"""Where the output for each input goes."""

import os
from collections.abc import Sequence
from pathlib import Path

from slt.core.errors import SltError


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

    sources = {_identity(0 if path == "-" else path) for path in inputs} - {None}
    taken: dict[str, str] = {}
    for source, path in zip(inputs, paths, strict=True):
        if _identity(path) in sources:
            raise SltError(f"writing {path} would overwrite an input; choose another output")
        if (other := taken.get(str(path).casefold())) is not None:
            raise SltError(f"{other} and {source} would both be written to {path}; rename one")
        taken[str(path).casefold()] = source
    return list(map(str, paths))


def _identity(file: str | Path | int) -> tuple[int, int] | None:
    """What all names and descriptors of one regular file share."""
    if not os.path.isfile(file):  # noqa: PTH113 (it takes descriptors)
        return None
    status = os.stat(file)  # noqa: PTH116
    return status.st_dev, status.st_ino
