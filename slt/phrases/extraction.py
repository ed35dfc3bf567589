"""Builds a phrase table from a word-aligned corpus.

Occurrences of phrase pairs are never stored. The positions of each side are sorted by their words
and cut into shards, and a shard's pairs are found when it is needed: first by target phrase, to
count those, and then by source phrase, to score and prune.
"""

from pathlib import Path

from slt.core.arrays import Ragged
from slt.core.errors import SltError
from slt.core.executor import Executor
from slt.core.progress import task
from slt.core.vocabulary import Vocabulary
from slt.phrases.assembly import Assembler
from slt.phrases.bitext import link_corpus
from slt.phrases.census import take_census
from slt.phrases.scoring import Scorer
from slt.phrases.settings import ExtractionSettings
from slt.phrases.shards import cut_shards
from slt.phrases.spill import Spill
from slt.phrases.table import PhraseTable

__all__ = ["ExtractionSettings", "extract_table"]

_SHARD_SHARE = 0.25  # of the memory; the rest holds results until they go to disk
_SHARD_INSTANCES = 150_000  # More would only leave the processor's cache.
_INSTANCE_BYTES = 400  # with all that is computed from it


def extract_table(
    source: Ragged,
    target: Ragged,
    links: Ragged,
    source_vocabulary: Vocabulary,
    target_vocabulary: Vocabulary,
    settings: ExtractionSettings,
    executor: Executor,
    scratch: Path,
) -> PhraseTable:
    """`links` has a row for each pair, of sorted `source position << 16 | target position`.

    The result does not depend on threads or memory. Its arrays may be maps of files in `scratch`,
    so save it before deleting those.
    """
    memory, max_length = settings.memory_mb << 20, settings.max_length
    instances = int(_SHARD_SHARE * memory) // (_INSTANCE_BYTES * executor.threads)
    shard_size = max(min(instances, _SHARD_INSTANCES) // max_length, 1)
    # Workers map what is on disk; what is in memory would have to be sent to each.
    spill = Spill(scratch, 0 if executor.remote else int((1 - _SHARD_SHARE) * memory))

    source_side, target_side = link_corpus(source, target, links, executor, spill)
    shards = cut_shards(target_side, len(target_vocabulary), max_length, shard_size)
    census = take_census(source_side, target_side, shards, max_length, executor, spill)
    del shards
    shards = cut_shards(source_side, len(source_vocabulary), max_length, shard_size)
    scorer = Scorer(source_side, target_side, census, settings)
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
        del shards, scorer, census, source_side, target_side
        return assembler.finish()
