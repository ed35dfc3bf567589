"""The first stages of training. Each names what its result depends on, for a rerun to reuse it."""

from collections.abc import Sequence

import numpy as np

from slt.alignment.aligner import align
from slt.alignment.classes import alignment_classes
from slt.alignment.splitting import split_long_pairs
from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.executor import Executor
from slt.core.progress import log
from slt.core.stored import Stored
from slt.core.vocabulary import Vocabulary
from slt.decoder.base import System
from slt.decoder.chart.system import ChartSystem
from slt.decoder.system import PhraseSystem
from slt.enrich.enricher import Enricher
from slt.enrich.training import NothingToLearnError, train_enricher
from slt.training.encoding import Side, encode_side
from slt.training.job import Job
from slt.training.material import Material
from slt.training.monolingual import train_punctuating_system
from slt.training.placement import carry_links, closed_marks, with_marks
from slt.training.preparation import Prepared, prepare, restore_rows, store_rows
from slt.training.sources import Text, digests
from slt.training.workspace import Workspace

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


def material_stage(job: Job, corpus: Prepared, work: Workspace, executor: Executor) -> Material:
    """The aligned corpus, with the marks that the system is to have."""
    source, target, links = alignment_stage(job, corpus, work, executor)
    firsts = corpus.source.sentences.offsets[offsets_of(np.array([*filter(None, corpus.sizes)]))]
    corpus_of = firsts[:-1].searchsorted(source.offsets[:-1], "right").astype(np.int32) - 1
    marks = list(map(_marks, (corpus.source, corpus.target), (job.marks_source, job.marks_target)))
    carried = carry_links(source, target, links, *marks) if job.marks_target else links
    sources, source_words = with_marks(source, marks[0], corpus.source.vocabulary)
    targets, target_words = with_marks(target, marks[1], corpus.target.vocabulary)
    return Material(sources, targets, carried, source_words, target_words, corpus_of)


def _marks(side: Side, wanted: bool) -> Array:
    return closed_marks(side) if wanted else np.zeros_like(side.marks)


def punctuating_stage(job: Job, work: Workspace, executor: Executor) -> System:
    def make() -> Stored:
        text, _ = encode_side(texts, job.source, "numbers")
        scratch = work.scratch / "punctuating"
        scratch.mkdir(exist_ok=True)
        settings = job.seed, hierarchical
        return train_punctuating_system(text, job.source, executor, scratch, *settings).store()

    texts = [*(corpus.source for corpus in job.corpora), *job.source_mono]
    hierarchical = job.recipe.grammar == "hierarchical"
    key = digests(texts), job.seed, hierarchical
    stored = work.stage("Learning to translate into marks", key, make)
    return ChartSystem.restore(stored) if hierarchical else PhraseSystem.restore(stored)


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

    key = digests(texts), effort
    stored = work.stage(f"Learning punctuation and case ({language})", key, make)
    return Enricher.restore(stored) if stored.parts else None


def _corpus_key(job: Job) -> object:
    recipe = job.recipe
    texts = [text for corpus in job.corpora for text in (corpus.source, corpus.target)]
    filters = recipe.max_words, recipe.max_ratio, recipe.language_filter
    files = digests([*texts, *job.alignments])
    return job.source, job.target, files, filters, job.n_held_out, job.seed


def _alignment_key(job: Job) -> object:
    return _corpus_key(job), job.recipe.max_words, job.recipe.align_on, job.recipe.split_compounds


def material_key(job: Job) -> object:
    return _alignment_key(job), job.marks_source, job.marks_target
