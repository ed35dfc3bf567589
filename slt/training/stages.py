"""The stages of training. Each names what its result depends on, so that a rerun can reuse it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from slt.alignment.aligner import align
from slt.alignment.classes import alignment_classes
from slt.alignment.splitting import split_long_pairs
from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.executor import Executor
from slt.core.progress import log
from slt.core.stored import Stored
from slt.core.vocabulary import Vocabulary
from slt.decoder.system import PhraseSystem
from slt.enrich.enricher import Enricher
from slt.enrich.training import NothingToLearnError, train_enricher
from slt.lm.estimate import estimate
from slt.lm.model import NgramModel
from slt.model.translation import TranslationModel
from slt.phrases.extraction import ExtractionSettings, extract_table
from slt.phrases.table import PhraseTable
from slt.training.development import Development, held_out_set
from slt.training.encoding import Side, encode_side, row_digests
from slt.training.job import Job
from slt.training.monolingual import train_punctuating_system
from slt.training.placement import carry_links, closed_marks, with_inserted_marks, with_marks
from slt.training.preparation import Prepared, prepare, restore_rows, store_rows
from slt.training.sources import Text
from slt.training.workspace import Workspace
from slt.tuning.tuner import TuningSettings, tune

Aligned = tuple[Ragged, Ragged, Ragged]
"""Source, target and links, with long pairs split."""


def corpus_stage(job: Job, work: Workspace) -> Prepared:
    stored = work.stage("Preparing the corpus", _corpus_key(job), lambda: prepare(job).store())
    return Prepared.restore(stored)


def alignment_stage(job: Job, corpus: Prepared, work: Workspace, executor: Executor) -> Aligned:
    def make() -> Stored:
        breaks = corpus.source.breaks, corpus.target.breaks
        pairs = corpus.source.sentences, corpus.target.sentences
        source, target, links = split_long_pairs(
            *pairs, *breaks, job.recipe.max_words, corpus.links
        )
        aligned = source, target, links or _align(job, corpus, source, target, executor)
        return Stored(parts=dict(zip(names, map(store_rows, aligned), strict=True)))

    names = "source", "target", "links"
    stored = work.stage("Aligning words", _alignment_key(job), make)
    source, target, links = (restore_rows(stored.parts[name]) for name in names)
    return source, target, links


def _align(
    job: Job, corpus: Prepared, source: Ragged, target: Ragged, executor: Executor
) -> Ragged:
    def reduced(rows: Ragged, vocabulary: Vocabulary, language: str) -> Ragged:
        classes = alignment_classes(vocabulary, language, job.recipe.align_on)
        return rows._replace(values=classes[rows.values])

    source = reduced(source, corpus.source.vocabulary, job.source)
    target = reduced(target, corpus.target.vocabulary, job.target)
    return align(source, target, executor, job.seed)


def table_stage(
    job: Job, corpus: Prepared, work: Workspace, executor: Executor, memory_mb: int
) -> PhraseTable:
    recipe = job.recipe
    settings = ExtractionSettings(
        max_length=recipe.phrase_length,
        good_turing=recipe.good_turing,
        lexical_prior=recipe.lexical_prior,
        reordering=recipe.reordering,
        prune=recipe.prune_phrases,
    )
    source, target, links = alignment_stage(job, corpus, work, executor)

    def make() -> Stored:
        sides, bounded = (corpus.source, corpus.target), replace(settings, memory_mb=memory_mb)
        marks = list(map(_marks, sides, (job.marks_source, job.marks_target)))
        carried = carry_links(source, target, links, *marks) if job.marks_target else links
        sources, source_words = with_marks(source, marks[0], corpus.source.vocabulary)
        targets, target_words = with_marks(target, marks[1], corpus.target.vocabulary)
        table = extract_table(
            sources, targets, carried, source_words, target_words, bounded, executor, work.scratch
        )
        return (with_inserted_marks(table) if job.marks_target else table).store()

    key = _alignment_key(job), settings, job.marks_source, job.marks_target
    return PhraseTable.restore(work.stage("Extracting phrases", key, make))


def _marks(side: Side, wanted: bool) -> Array:
    return closed_marks(side) if wanted else np.zeros_like(side.marks)


def punctuating_stage(job: Job, work: Workspace, executor: Executor) -> PhraseSystem:
    def make() -> Stored:
        text, _ = encode_side(texts, job.source, "numbers")
        scratch = work.scratch / "punctuating"
        scratch.mkdir(exist_ok=True)
        return train_punctuating_system(text, job.source, executor, scratch, job.seed).store()

    texts = [*(corpus.source for corpus in job.corpora), *job.source_mono]
    key = _digests(texts), job.seed
    return PhraseSystem.restore(work.stage("Learning to translate into marks", key, make))


def language_model_stage(job: Job, corpus: Prepared, work: Workspace) -> NgramModel:
    settings = job.recipe.lm_order, job.recipe.lm_prune
    stored = work.stage(
        "Estimating the language model",
        (_corpus_key(job), _digests(job.mono), settings, job.marks_target),
        lambda: estimate(*_target_text(job, corpus), *settings).store(),
    )
    return NgramModel.restore(stored)


def _target_text(job: Job, corpus: Prepared) -> tuple[Ragged, Vocabulary]:
    """The corpus's target side, and the lines of further text that are not held-out sentences."""
    parallel, marks = corpus.target.sentences, _marks(corpus.target, job.marks_target)
    if not job.mono:
        return with_marks(parallel, marks, corpus.target.vocabulary)
    side, _ = encode_side(job.mono, job.target)
    vocabulary = Vocabulary(corpus.target.vocabulary.words)
    ids = vocabulary.add(side.vocabulary.words)
    mono = side.sentences._replace(values=ids[side.sentences.values])
    held = np.isin(row_digests(mono), row_digests(corpus.held_target))
    side = side._replace(sentences=mono).take(np.flatnonzero(~held & (mono.lengths > 0)))
    mono, marks = side.sentences, np.concatenate([marks, _marks(side, job.marks_target)])
    offsets = offsets_of(np.concatenate([parallel.lengths, mono.lengths]))
    text = Ragged(offsets, np.concatenate([parallel.values, mono.values]))
    return with_marks(text, marks, vocabulary)


def enricher_stage(
    language: str, texts: Sequence[Text], effort: int, work: Workspace
) -> Enricher | None:
    def make() -> Stored:
        try:
            corpora = [text.lines() for text in texts]
            return train_enricher(language, corpora, effort=effort, threads=1).store()
        except NothingToLearnError:
            log.warning(f"The {language} text has no punctuation or capitals to learn from.")
            return Stored()

    key = _digests(texts), effort
    stored = work.stage(f"Learning punctuation and case ({language})", key, make)
    return Enricher.restore(stored) if stored.parts else None


def tuning_stage(
    job: Job,
    model: TranslationModel,
    corpus: Prepared,
    given: Sequence[Development],
    work: Workspace,
    executor: Executor,
) -> tuple[TranslationModel, Mapping[str, Any] | None]:
    """The tuned model, and the record of its tuning."""
    if not given and not corpus.held_source.n_rows:
        log.warning("No development set was given or could be held out, so weights are not tuned.")
        return model, None

    def make() -> Stored:
        sets = [development.data for development in given] or [held_out_set(corpus)]
        tuned = tune(model, sets, TuningSettings(seed=job.seed), executor)
        return Stored({"weights": dict(tuned.weights), "record": tuned.record()})

    files = [_digests(development.files) for development in given]
    texts = _digests([*job.mono, *job.source_mono])
    enriched = job.marks_source and model.source_enricher() is not None
    stored = work.stage("Tuning", (_corpus_key(job), texts, job.recipe, files, enriched), make)
    system = model.system.with_weights(stored.settings["weights"])
    return replace(model, system=system), stored.settings["record"]


def _corpus_key(job: Job) -> object:
    recipe = job.recipe
    texts = [text for corpus in job.corpora for text in (corpus.source, corpus.target)]
    filters = recipe.max_words, recipe.max_ratio, recipe.language_filter
    files = _digests([*texts, *job.alignments])
    return job.source, job.target, files, filters, job.n_held_out, job.seed


def _alignment_key(job: Job) -> object:
    return _corpus_key(job), job.recipe.max_words, job.recipe.align_on


def _digests(texts: Sequence[Text]) -> list[str]:
    return [text.digest for text in texts]
