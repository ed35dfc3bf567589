"""From parallel text to a saved model."""

import errno
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from slt.core.cluster import executor_for
from slt.core.errors import SltError, check_range
from slt.core.files import FilePath
from slt.model.folder import check_destination
from slt.model.model import Model, save_model
from slt.model.text_form import checked_language
from slt.training.building import build
from slt.training.development import read_development
from slt.training.job import Job
from slt.training.opus import fetch_corpus
from slt.training.recipe import Recipe
from slt.training.recipes import load_recipe
from slt.training.sources import Text, find_corpus
from slt.training.workspace import timed, working_beside

Paths = FilePath | Sequence[FilePath]


def train(
    source: str,
    target: str,
    corpus: Paths = (),
    *,
    output: FilePath,
    dev: Paths = (),
    mono: Paths = (),
    source_mono: Paths = (),
    opus: str | Sequence[str] = (),
    alignments: Paths = (),
    source_trees: Paths = (),
    target_trees: Paths = (),
    source_factors: Paths = (),
    target_factors: Paths = (),
    recipe: Recipe | FilePath = "default",
    tune: bool = True,
    enrichers: bool = True,
    seed: int = 0,
    threads: int | None = None,
    scheduler: str | None = None,
    memory_mb: int = 2000,
    encoding: str = "utf-8",
) -> Model:
    """Train a model from `source` to `target`, as `slt train` does, and save it in `output`.

    The same inputs and seed give the same model, whatever `threads`, `scheduler` and
    `memory_mb` are.
    """
    _check_arguments(source, target, seed, threads, memory_mb)
    check_destination(output)
    executor = executor_for(threads, scheduler)
    recipe = recipe if isinstance(recipe, Recipe) else load_recipe(recipe)
    corpora = [find_corpus(name, source, target, encoding) for name in _listed(corpus)]
    given = {
        "mono": mono,
        "source_mono": source_mono,
        "alignments": alignments,
        "source_trees": source_trees,
        "target_trees": target_trees,
        "source_factors": source_factors,
        "target_factors": target_factors,
    }
    texts: dict[str, Any] = {
        name: [Text.of_file(path, encoding) for path in _listed(paths)]
        for name, paths in given.items()
    }
    developments = [read_development(name, source, target, encoding) for name in _listed(dev)]
    with _explaining_full_disk(output):
        corpora += [fetch_corpus(name, source, target) for name in _listed(opus)]
        n_held_out = recipe.held_out if tune and not developments else 0
        corpora = list(dict.fromkeys(corpora))  # `talks.*` names each pair twice
        job = Job(
            source,
            target,
            corpora,
            recipe,
            n_held_out=n_held_out,
            seed=seed,
            encoding=encoding,
            **texts,
        )
        with working_beside(Path(output)) as work:
            model, origin, finished = build(
                job, developments if tune else None, enrichers, work, executor, memory_mb
            )
            with timed("Saving the model"):
                save_model(output, origin, model, finished)
    return Model(output)


def _listed(items: Any) -> list[Any]:
    return [items] if isinstance(items, str | os.PathLike) else list(items)


def _check_arguments(
    source: str, target: str, seed: int, threads: int | None, memory_mb: int
) -> None:
    if checked_language(source).lower() == checked_language(target).lower():
        raise SltError(f"the source and target languages are both {source}; they must differ")
    limits = {"seed": (seed, 0), "threads": (threads, 1), "memory_mb": (memory_mb, 1)}
    for name, (value, least) in limits.items():
        if value is not None:
            check_range(name, value, least)


@contextmanager
def _explaining_full_disk(output: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # NumPy reports a short write without a number.
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, None):
            raise
        raise SltError(
            f"there is no room on the disk for {output} ({error.strerror or error}); "
            "free some space and run the same command again"
        ) from None
