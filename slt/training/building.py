"""The stages of training, in order."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

from slt.core.executor import Executor
from slt.core.progress import log
from slt.core.word_splitting import needs_splitting
from slt.enrich.enricher import Enricher
from slt.enrich.training import EFFORT, QUICK_EFFORT
from slt.model.compounds import Compounds
from slt.model.text_form import TextForm
from slt.model.translation import TranslationModel
from slt.training import background, stages
from slt.training.basis import Basis, make_basis
from slt.training.compounds import learn_compounds, split_compounds
from slt.training.development import Development, held_out_set
from slt.training.job import Job
from slt.training.optimising import Optimiser
from slt.training.placement import is_punctuated
from slt.training.preparation import Prepared
from slt.training.recipe import Recipe
from slt.training.sources import digests
from slt.training.systems import SystemMaker
from slt.training.workspace import Workspace


class Assembly(NamedTuple):
    """An untuned model, with what is needed to tune it."""

    model: TranslationModel
    optimiser: Optimiser
    enrichers: Sequence[Callable[[], Enricher | None]]
    """Each waits for one that may still be learning."""


def build(
    job: Job,
    developments: Sequence[Development] | None,
    enrichers: bool,
    work: Workspace,
    executor: Executor,
    memory_mb: int,
) -> tuple[TranslationModel, dict[str, Any], list[Enricher]]:
    """The model's components, and how they were made. Without `developments` it is not tuned."""
    model, optimiser, learning = assemble(
        job, developments or (), enrichers, work, executor, memory_mb
    )
    origin = _origin(optimiser.maker.job)
    if developments is not None and optimiser.sets:
        model, records = optimiser.optimised(model, job.seed)
        origin |= records
    elif developments is not None:
        log.warning("No development set was given or could be held out, so weights are not tuned.")
    return model, origin, [enricher for result in learning if (enricher := result())]


def assemble(
    job: Job,
    developments: Sequence[Development],
    enrichers: bool,
    work: Workspace,
    executor: Executor,
    memory_mb: int,
) -> Assembly:
    prepared, compounds = _with_compounds_split(job, stages.corpus_stage(job, work))
    job = _fitted_to(prepared, job)
    learnt = _start_enrichers(job, work, executor) if enrichers else {}
    spoken, key = stages.material_stage(job, prepared, work, executor), stages.material_key(job)
    references = [text for one in developments for text in one.references]
    basis = make_basis(job, prepared, spoken, key, references, work, executor)
    maker = SystemMaker(job, work.stage, executor, work.scratch, memory_mb)
    model = TranslationModel(
        *_forms(job), maker.make(basis), order=basis.order, compounds=compounds
    )
    if enrichers:
        model = replace(model, source_enricher=learnt[job.source])
    if job.recipe.punctuation == "monolingual":
        model = replace(model, punctuating=stages.punctuating_stage(job, work, executor))
    sets = [development.data for development in developments]
    if not sets and prepared.held_source.n_rows:
        sets = [held_out_set(prepared)]
    key = _tuning_key(job, basis, developments), enrichers and job.marks_source
    return Assembly(model, Optimiser(maker, basis, spoken, sets, key), list(learnt.values()))


def _with_compounds_split(job: Job, corpus: Prepared) -> tuple[Prepared, Compounds | None]:
    if not job.recipe.split_compounds:
        return corpus, None
    compounds = learn_compounds(corpus.source, job.source, corpus.target.vocabulary.ids)
    return replace(corpus, source=split_compounds(corpus.source, compounds)), compounds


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


def _forms(job: Job) -> tuple[TextForm, TextForm]:
    return (
        TextForm(job.source, segmented=needs_splitting(job.source), marked=job.marks_source),
        TextForm(job.target, segmented=needs_splitting(job.target), marked=job.marks_target),
    )


def _tuning_key(job: Job, basis: Basis, developments: Sequence[Development]) -> object:
    sets = [digests([one.speech, *one.references]) for one in developments]
    texts = job.mono, job.source_mono, job.target_trees, job.source_factors, job.target_factors
    return basis.key, job.recipe.first_pass, sets, list(map(digests, texts))


def _origin(job: Job) -> dict[str, Any]:
    """The recipe is given as its changes to `fast`."""
    fast = vars(Recipe())
    return {
        "command": "train",
        "corpora": [corpus.name for corpus in job.corpora],
        "monolingual": [text.path.name for text in (*job.mono, *job.source_mono)],
        "recipe": {name: value for name, value in vars(job.recipe).items() if value != fast[name]},
        "seed": job.seed,
    }
