"""The scores that each corpus's own table would give a phrase pair, and ways to combine them.

A corpus's probabilities, of phrases and of words, are smoothed towards those of all corpora. So a
pair that it lacks scores low if it has the phrase often, and as usual if it lacks the phrase too.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.core.executor import Executor
from slt.core.jit import kernel
from slt.core.progress import task
from slt.phrases import bitext
from slt.phrases.corpora import Corpora
from slt.phrases.settings import ExtractionSettings
from slt.phrases.spill import Spill
from slt.phrases.table import LOWEST_SCORE, MOSES_SCORES

BACKGROUND = "background"
"""After filling up, this marks the pairs that the first corpus lacks."""


class CorpusCounts(NamedTuple):
    """Each is [pairs, corpora]."""

    joint: Array  # discounted
    target: Array
    source: Array


@dataclass(frozen=True)
class CorpusScorer:
    settings: ExtractionSettings
    lexical: tuple[Array, Array]  # from `weigh_by_corpus`
    weights: Array | None  # [inverse or direct, corpora], to interpolate with

    def score(
        self, pairs: Array, counts: CorpusCounts, pooled: Array
    ) -> tuple[Array, dict[str, Array]]:
        """The pairs' `MOSES_SCORES` in place of the `pooled` ones, and further columns."""
        own, scores, columns = self._own_scores(pairs, counts, pooled), pooled, {}
        if self.weights is not None:
            weights = np.repeat(self.weights, 2, axis=0)
            mixed = np.einsum("spc,sc->ps", np.exp(own, dtype=np.float64), weights)
            scores = np.log(mixed).astype(np.float32)
        elif self.settings.adaptation == "fill-up":
            columns[BACKGROUND] = counts.joint[:, 0] == 0
            scores = np.where(columns[BACKGROUND][:, None], pooled, own[:, :, 0].T)
        for corpus in range(min(self.settings.separate_tables, own.shape[2])):
            for name, column in zip(MOSES_SCORES, own[:, :, corpus], strict=True):
                columns[f"corpus_{corpus + 1}_{name}"] = column
        return scores, columns

    def _own_scores(self, pairs: Array, counts: CorpusCounts, pooled: Array) -> Array:
        """float32 [MOSES_SCORES, pairs, corpora]."""
        own, prior = np.empty((4, *counts.joint.shape), np.float32), self.settings.corpus_prior
        for column, totals in ((0, counts.target), (2, counts.source)):
            expected = prior * np.exp(pooled[:, column, None], dtype=np.float64)
            own[column] = np.log((counts.joint + expected) / (totals + prior))
        for column, side, logs in zip((1, 3), ("source", "target"), self.lexical, strict=True):
            _sum_spans(
                logs, pairs[f"{side}_start"].copy(), pairs[f"{side}_length"].copy(), own[column]
            )
        return np.maximum(own, LOWEST_SCORE, out=own)


def weigh_by_corpus(
    rows: tuple[Ragged, Ragged, Ragged],
    corpora: Corpora,
    prior: float,
    executor: Executor,
    spill: Spill,
) -> tuple[Array, Array]:
    """float32 [tokens, corpora] for each side: `TOKEN["lexical"]` by each corpus's lexicon.

    `rows` are the source, the target and the links.
    """
    lexicon = bitext.Lexicon(len(corpora))
    with task("Weighing word translations by corpus"):
        for corpus in range(len(corpora)):
            chunks = bitext.cut_chunks(*rows, *corpora.first_pairs[corpus : corpus + 2])
            for keys, counts in executor.map(bitext.count_word_pairs, chunks):
                lexicon.add(keys, counts, corpus)
        probabilities = lexicon.by_corpus(prior)

        def weigh(job: tuple[bitext.Chunk, Array]) -> list[tuple[Array, Array]]:
            return [bitext.lexical_logs(*job, own) for own in probabilities]

        chunks = bitext.cut_chunks(*rows, 0, rows[0].n_rows)
        for by_corpus in executor.map(weigh, map(lexicon.numbered, chunks)):
            for side, columns in enumerate(zip(*by_corpus, strict=True)):
                spill.put(("lexical", side), np.stack(columns, axis=1))
    return spill.join(spill.take(("lexical", 0))), spill.join(spill.take(("lexical", 1)))


@kernel
def _sum_spans(values: Array, starts: Array, lengths: Array, sums: Array) -> None:
    for span in range(len(starts)):
        for column in range(values.shape[1]):
            total = 0.0
            for position in range(starts[span], starts[span] + lengths[span]):
                total += values[position, column]
            sums[span, column] = total
