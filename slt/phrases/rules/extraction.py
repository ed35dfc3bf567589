"""Builds a grammar from a word-aligned corpus, whatever method finds its rules.

The corpus is read twice: to count digests of all rules, and to spell out the few that are kept.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.core.errors import SltError
from slt.core.executor import Executor
from slt.core.progress import task
from slt.core.vocabulary import Vocabulary
from slt.phrases.rules.counting import Counter, Parted, grouped, joined, part_sightings
from slt.phrases.rules.grammar import Grammar
from slt.phrases.rules.occurrences import Corpus, Occurrences
from slt.phrases.rules.scoring import GrammarBuilder, Scored, score_rules
from slt.phrases.rules.settings import RuleSettings
from slt.phrases.rules.spelling import sight, spell
from slt.phrases.spill import Spill

_SPILL_SHARE = 0.5  # of the memory; the rest is for the buckets that are being counted
_SIGHTING_BYTES = 250  # with all that is computed from it, and the buckets that wait
_CACHED_SIGHTINGS = 300_000
_FEW_BUCKETS = 256  # With more, the pieces in which they are written get too small.
_SAMPLE_STEP = 32
_NO_RULES = "no rules were found: the corpus is empty, or its words are not aligned"


class Method(NamedTuple):
    find: Callable[[Corpus, range], Occurrences]
    """Gives the same occurrences each time. None has over `MAX_PHRASE_WORDS` on a side."""
    labels: Sequence[str]
    phrase_length: int
    """`find` gives every phrase pair of one source word and up to so many target words."""


@dataclass(frozen=True)
class _Reader:
    corpus: Corpus
    method: Method
    is_lacking: Array  # bool [source words], those that take their single links as rules

    def find(self, batch: range) -> Occurrences:
        found = self.method.find(self.corpus, batch)
        return found.with_phrases(self.corpus.single_links(batch, self.is_lacking))

    def sight(self, n_buckets: int, batch: range) -> Parted:
        return part_sightings(sight(self.corpus, self.find(batch)), n_buckets)

    def score(self, counts_of_counts: Array | None, job: tuple[range, Array]) -> Scored:
        batch, rules = job
        rules = rules.take(np.argsort(rules["number"]))  # an order that owes nothing to buckets
        spelt = spell(self.corpus, self.find(batch), rules["number"])
        return score_rules(rules, spelt, counts_of_counts)


def extract_grammar(
    rows: tuple[Ragged, Ragged, Ragged],
    vocabularies: tuple[Vocabulary, Vocabulary],
    method: Method,
    settings: RuleSettings,
    executor: Executor,
    scratch: Path,
) -> Grammar:
    """`rows` are the source, the target and the links."""
    if not len(rows[2].values):
        raise SltError(_NO_RULES)
    spill = Spill(scratch, 0 if executor.remote else int(_SPILL_SHARE * (settings.memory_mb << 20)))
    corpus = Corpus.link(rows, vocabularies, executor, spill)
    batches = corpus.batches()
    is_lacking = np.full(corpus.source_gap, settings.prune)
    if settings.prune:
        for words in executor.map(partial(_lone_words, corpus, method.phrase_length), batches):
            is_lacking[words] = False
    reader = _Reader(corpus, method, is_lacking)

    counter = Counter(_count_buckets(reader, batches, settings, executor), settings, spill)
    with task("Finding rules", len(batches)) as advance:
        for parted in executor.spread(partial(reader.sight, counter.n_buckets), batches):
            counter.add(parted)
            advance(1)
    rules = joined(list(counter.finish(executor)))
    if not len(rules):
        raise SltError(_NO_RULES)

    batch_of = np.searchsorted([batch.stop for batch in batches], rules["sentence"], "right")
    jobs = zip(batches, grouped(rules, batch_of, len(batches)), strict=True)
    limit = settings.max_translations if settings.prune else len(rules)
    del rules, batch_of
    score = partial(reader.score, counter.counts_of_counts if settings.good_turing else None)
    builder = GrammarBuilder()
    with task("Scoring rules", len(batches)) as advance:
        for scored in executor.spread(score, jobs):
            builder.add(scored)
            advance(1)
        del jobs
        return builder.finish(vocabularies, method.labels, limit)


def _lone_words(corpus: Corpus, phrase_length: int, batch: range) -> Array:
    """The source words that are the whole side of a phrase pair."""
    return np.asarray(
        corpus.source.tokens["word"][corpus.phrases(batch, 1, phrase_length)["start"]]
    )


def _count_buckets(
    reader: _Reader, batches: Sequence[range], settings: RuleSettings, executor: Executor
) -> int:
    sample = executor.map(lambda batch: len(reader.find(batch).outer), batches[::_SAMPLE_STEP])
    expected = np.mean(list(sample)) * len(batches)
    memory = (1 - _SPILL_SHARE) * (settings.memory_mb << 20) / executor.threads
    needed = max(
        expected * _SIGHTING_BYTES / memory, min(expected / _CACHED_SIGHTINGS, _FEW_BUCKETS)
    )
    return int(needed) + 1
