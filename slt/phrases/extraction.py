"""Builds a phrase table from a word-aligned corpus.

Occurrences of phrase pairs are never stored. The positions of each side are sorted by their words
and cut into shards, and a shard's pairs are found when it is needed: first by target phrase, to
count those, and then by source phrase, to score and prune.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path

from slt.core.arrays import Array, Ragged
from slt.core.errors import SltError
from slt.core.executor import Executor
from slt.core.progress import log, task
from slt.core.vocabulary import Vocabulary
from slt.phrases.assembly import Assembler
from slt.phrases.bitext import Side, link_corpus
from slt.phrases.census import take_census
from slt.phrases.class_scores import count_classes
from slt.phrases.corpora import Corpora
from slt.phrases.corpus_scores import CorpusScorer, weigh_by_corpus
from slt.phrases.held_out import HeldOut
from slt.phrases.scoring import Scorer
from slt.phrases.settings import ExtractionSettings
from slt.phrases.shards import Shard, cut_shards
from slt.phrases.spill import Spill
from slt.phrases.table import PhraseTable

__all__ = ["ExtractionSettings", "extract_table"]

_SHARD_SHARE = 0.25  # of the memory; the rest holds results until they go to disk
_SHARD_INSTANCES = 150_000  # More would only leave the processor's cache.
_INSTANCE_BYTES = 400  # with all that is computed from it
_CORPUS_BYTES, _CLASS_BYTES = 150, 300  # more for an instance: for each corpus, and with classes


def extract_table(
    source: Ragged,
    target: Ragged,
    links: Ragged,
    source_vocabulary: Vocabulary,
    target_vocabulary: Vocabulary,
    settings: ExtractionSettings,
    executor: Executor,
    scratch: Path,
    corpus_of: Array | None = None,
    classes: tuple[Array, Array] | None = None,
) -> PhraseTable:
    """`links` has a row for each pair, of sorted `source position << 16 | target position`.

    `corpus_of` numbers each pair's corpus, ascending. With only one, settings on corpora are void.
    `classes` has the class of each source word id, and that of each target word id.

    The result does not depend on threads or memory. Its arrays may be maps of files in `scratch`,
    so save it before deleting those.
    """
    if settings.needs_classes and classes is None:
        raise ValueError("scores by class need the words' classes")
    corpora = None
    if corpus_of is not None and (settings.corpus_indicators or settings.scores_corpora):
        corpora = Corpora.of(corpus_of, source, settings.in_domain)
    memory, max_length = settings.memory_mb << 20, settings.max_length
    size = _INSTANCE_BYTES + _CORPUS_BYTES * len(corpora or ())
    size += _CLASS_BYTES * settings.needs_classes
    instances = int(_SHARD_SHARE * memory) // (size * executor.threads)
    shard_size = max(min(instances, _SHARD_INSTANCES) // max_length, 1)
    # Workers map what is on disk; what is in memory would have to be sent to each.
    spill = Spill(scratch, 0 if executor.remote else int((1 - _SHARD_SHARE) * memory))

    sides = link_corpus(source, target, links, executor, spill)
    shards = cut_shards(sides[1], len(target_vocabulary), max_length, shard_size)
    scorer = _scorer((source, target, links), sides, shards, corpora, settings, executor, spill)
    del shards
    if classes and settings.needs_classes:
        counted = count_classes(sides, classes, settings, shard_size, executor, spill)
        scorer = replace(scorer, classes=counted)
        del counted
    shards = cut_shards(sides[0], len(source_vocabulary), max_length, shard_size)
    assembler = Assembler(source_vocabulary, target_vocabulary, settings, spill)
    with task("Scoring phrases", len(shards)) as advance:
        for part in executor.spread(scorer.score, shards):
            if part is not None:
                assembler.add(part)
            advance(1)
        if not assembler.levels:
            raise SltError(
                "no phrase pairs were found: the corpus is empty, or its words are not aligned"
            )
        del shards, scorer, sides
        return assembler.finish()


def _scorer(
    rows: tuple[Ragged, Ragged, Ragged],
    sides: tuple[Side, Side],
    target_shards: list[Shard],
    corpora: Corpora | None,
    settings: ExtractionSettings,
    executor: Executor,
    spill: Spill,
) -> Scorer:
    """Takes the census, by corpus if each is to be scored."""
    count = partial(take_census, *sides, target_shards, settings.max_length, executor, spill)
    if not (corpora and settings.scores_corpora):
        return Scorer(*sides, count(), settings, corpora)
    if settings.adaptation == "interpolate":
        held_out = HeldOut.choose(*sides, corpora, settings.max_length, spill)
        census = count(corpora, held_out)
        weights = held_out.fit(census.held_counts, settings.corpus_prior)
        shares = ", ".join(f"{weight:.2f}" for weight in weights.mean(axis=0))
        log.info(f"The corpora's phrase tables are mixed in the shares {shares}.")
        census = census._replace(held_counts=census.held_counts[:0].copy())
    else:
        census, weights = count(corpora), None
    lexical = weigh_by_corpus(rows, corpora, settings.corpus_prior, executor, spill)
    return Scorer(*sides, census, settings, corpora, CorpusScorer(settings, lexical, weights))
