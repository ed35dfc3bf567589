"""What a result depends on: the program, the systems and the files."""

import platform
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from slt.campaign.recipe import EvaluationSet, Given, Recipe
from slt.campaign.store import digest_of, key_of
from slt.model.folder import read_manifest
from slt.model.passport import manifest_digest

_PACKAGES = ("slt", "numba", "numpy", "sacrebleu", "sacremoses", "text2num", "nltk", "ctranslate2")


def versions() -> dict[str, str]:
    """`source` tells apart two states of a checkout that have the same version."""
    known, package = {"python": platform.python_version()}, Path(__file__).parents[1]
    for name in _PACKAGES:
        with suppress(PackageNotFoundError):
            known[name] = version(name)
    return known | {"source": key_of([digest_of(file) for file in sorted(package.rglob("*.py"))])}


def identity(system: Mapping[str, Any]) -> dict[str, Any]:
    """A system's settings, with each file's digest in place of its path."""
    files = {k: digest_of(v) for k, v in system.items() if isinstance(v, Path) and k != "model"}
    return {**system, **files, "model": manifest_digest(read_manifest(system["model"]))}


def record(recipe: Recipe, program: Mapping[str, str]) -> dict[str, Any]:
    """JSON values. They hold no time and no place, so the same run gives the same record."""
    return {
        "versions": program,
        "recipe": recipe.written,
        "systems": {name: identity(system) for name, system in recipe.systems.items()},
        "files": {
            name: [{"role": r, "file": p.name, "sha256": digest_of(p)} for r, p in files_of(entry)]
            for name, entry in recipe.sets.items()
        },
    }


def files_of(entry: EvaluationSet) -> Iterator[tuple[str, Path]]:
    """Each file that a set names, after what it serves."""
    yield from (("reference", path) for path in (*entry.references, entry.talks) if path)
    for name, source in entry.inputs.items():
        if isinstance(source, Given):
            own = [*source.files, source.talks, *source.reading.values()]
        else:
            own = [source.oracle]
        yield from ((f"input {name}", path) for path in own if isinstance(path, Path))
