"""From parallel text to a saved model."""

import errno
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from slt.core.cluster import executor_for
from slt.core.errors import SltError
from slt.core.executor import Executor
from slt.core.files import FilePath
from slt.core.progress import log
from slt.core.word_splitting import needs_splitting
from slt.decoder.system import PhraseSystem
from slt.enrich.enricher import Enricher
from slt.enrich.training import EFFORT, QUICK_EFFORT
from slt.lm.model import NgramModel
from slt.model.folder import check_destination
from slt.model.model import Model, save_model
from slt.model.text_form import TextForm, checked_language
from slt.model.translation import TranslationModel
from slt.phrases.table import PhraseTable
from slt.training import background, stages
from slt.training.development import Development, read_development
from slt.training.job import Job
from slt.training.opus import fetch_corpus
from slt.training.placement import INSERTED_MARKS, is_punctuated
from slt.training.preparation import Prepared
from slt.training.recipe import Recipe, load_recipe
from slt.training.sources import Text, find_corpus
from slt.training.workspace import Workspace, timed, working_beside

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
    target_texts, source_texts, links = (
        [Text.of_file(path, encoding) for path in _listed(paths)]
        for paths in (mono, source_mono, alignments)
    )
    developments = [read_development(name, source, target, encoding) for name in _listed(dev)]
    with _explaining_full_disk(output):
        corpora += [fetch_corpus(name, source, target) for name in _listed(opus)]
        n_held_out = recipe.held_out if tune and not developments else 0
        corpora = list(dict.fromkeys(corpora))  # `talks.*` names each pair twice
        job = Job(
            source, target, corpora, recipe, target_texts, source_texts, links, n_held_out, seed
        )
        with working_beside(Path(output)) as work:
            model, origin, finished = build(
                job, developments if tune else None, enrichers, work, executor, memory_mb
            )
            with timed("Saving the model"):
                save_model(output, origin, model, finished)
    return Model(output)


def build(
    job: Job,
    developments: Sequence[Development] | None,
    enrichers: bool,
    work: Workspace,
    executor: Executor,
    memory_mb: int,
) -> tuple[TranslationModel, dict[str, Any], list[Enricher]]:
    """The model's components, and how they were made. Without `developments` it is not tuned."""
    prepared = stages.corpus_stage(job, work)
    job = _fitted_to(prepared, job)
    ngrams = stages.language_model_stage(job, prepared, work)
    learnt = _start_enrichers(job, work, executor) if enrichers else {}
    table = stages.table_stage(job, prepared, work, executor, memory_mb)
    model, origin = _assemble(job, table, ngrams), _origin(job)
    if enrichers:
        model = replace(model, source_enricher=learnt[job.source])
    if job.recipe.punctuation == "monolingual":
        model = replace(model, punctuating=stages.punctuating_stage(job, work, executor))
    if developments is not None:
        model, origin["tuning"] = stages.tuning_stage(
            job, model, prepared, developments, work, executor
        )
    return model, origin, [enricher for result in learnt.values() if (enricher := result())]


def _listed(items: Any) -> list[Any]:
    return [items] if isinstance(items, str | os.PathLike) else list(items)


def _check_arguments(
    source: str, target: str, seed: int, threads: int | None, memory_mb: int
) -> None:
    if checked_language(source).lower() == checked_language(target).lower():
        raise SltError(f"the source and target languages are both {source}; they must differ")
    limits = {"seed": (seed, 0), "threads": (threads, 1), "memory_mb": (memory_mb, 1)}
    for name, (value, least) in limits.items():
        if value is not None and value < least:
            raise SltError(f"{name} must be {least} or more, not {value}")


def _fitted_to(corpus: Prepared, job: Job) -> Job:
    """The job, with marks in the system only if the corpus has them on the sides that need them.

    Otherwise the marks that speech is given would break up the phrases that fit it best.
    """
    sides = [
        (job.target, job.marks_target, corpus.target),
        (job.source, job.marks_source, corpus.source),
    ]
    for language, wanted, side in sides:
        if wanted and not is_punctuated(side, corpus.n_first):
            log.info(f"The {language} text has few marks, so punctuation comes after translation.")
            return replace(job, recipe=replace(job.recipe, punctuation="after"))
    return job


def _start_enrichers(
    job: Job, work: Workspace, executor: Executor
) -> dict[str, Callable[[], Enricher | None]]:
    """By language, a function that waits for its enricher. Tuning may need the source's."""
    source_texts = [*(corpus.source for corpus in job.corpora), *job.source_mono]
    target_texts = [*(corpus.target for corpus in job.corpora), *job.mono]
    # Marks that are put in before translating also steer the choice and order of words.
    effort = EFFORT if job.recipe.punctuation == "before" else QUICK_EFFORT
    learn_source = partial(stages.enricher_stage, job.source, source_texts, effort, work)
    source = cache(background.start(learn_source, executor))

    def learn_target() -> Enricher | None:
        source()  # One at a time, to bound memory.
        return stages.enricher_stage(job.target, target_texts, QUICK_EFFORT, work)

    return {job.target: background.start(learn_target, executor), job.source: source}


def _assemble(job: Job, table: PhraseTable, ngrams: NgramModel) -> TranslationModel:
    source, target = (
        TextForm(language, segmented=needs_splitting(language), marked=marked)
        for language, marked in ((job.source, job.marks_source), (job.target, job.marks_target))
    )
    # The language model already charges for a copied word. More would ban it from any lattice.
    weights = {"unknown_words": 0.0} | ({INSERTED_MARKS: 0.0} if job.marks_target else {})
    limits = job.recipe.distortion_limit, job.recipe.table_limit
    system = PhraseSystem.build(table, {"lm": ngrams}, weights, *limits)
    return TranslationModel(source, target, system)


def _origin(job: Job) -> dict[str, Any]:
    return {
        "command": "train",
        "corpora": [corpus.name for corpus in job.corpora],
        "monolingual": [text.path.name for text in (*job.mono, *job.source_mono)],
        "recipe": asdict(job.recipe),
        "seed": job.seed,
    }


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
