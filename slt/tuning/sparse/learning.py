"""From a tuned model and pairs to learn from, to a system with sparse features folded in."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from math import ceil

import numpy as np

from slt.core.engine import Weights
from slt.core.executor import Executor
from slt.core.lattice import Lattice
from slt.core.progress import log
from slt.decoder.base import System
from slt.decoder.order.word_order import WordOrder
from slt.evaluation.formulas import BLEU, Formula
from slt.evaluation.metrics import METRICS, References
from slt.model.translation import TranslationModel
from slt.rescoring.sparse.features import FeatureSet
from slt.rescoring.sparse.model import Listing
from slt.tuning.decoding import Segments
from slt.tuning.settings import TuningSettings
from slt.tuning.sparse.expected_bleu import maximise_expected_bleu
from slt.tuning.sparse.numbering import Numbering
from slt.tuning.sparse.ranking import rank_pairs
from slt.tuning.sparse.settings import ExpectedBleuSettings, RankingSettings, SparseSettings
from slt.tuning.sparse.shards import Decoded, decode_shard
from slt.tuning.tuner import HASTY_BEAM, DevSet, prepare, tuning_loop

_TUNING_PAIRS = 1000
_TRUST = 0.4
"""Learnt weights fit their own lists too well: other text is best served by this share."""
_WEIGHT_SHARE = 0.005
"""New scores are large and their weights small, since beams widen with the sum of all weights."""

Pair = tuple[Sequence[str], Sequence[str]]


@dataclass(frozen=True)
class Fold:
    """Pairs in a system's own tokens, and an untuned system that has not seen them."""

    system: System
    pairs: Sequence[Pair]


@dataclass(frozen=True)
class Learnt:
    system: System
    """With starting weights for the new scores. It should be tuned again."""
    listing: Listing


def learn(
    model: TranslationModel,
    dev_sets: Sequence[DevSet],
    folds: Iterable[Fold],
    features: FeatureSet,
    settings: RankingSettings | ExpectedBleuSettings,
    executor: Executor,
) -> Learnt:
    """The type of `settings` chooses the method. A fold's system is dropped once it is used."""
    system, segments = model.system, prepare(model, dev_sets, TuningSettings())
    numbering = Numbering(features, 2 * len(system.table.orientations), settings.least_count)
    # Sparse weights are relative to sharpened scores, which are alike in any system.
    sharpness = _decode(system, segments, settings, executor, model.order).sharpness
    lessons = _tuned(folds, settings, executor)
    for teacher, own in chain(lessons, [(system, segments)] * settings.development):
        of_table = features.of_table(teacher.table)
        for part in _shards(own, settings.shard_size):
            numbering.add(_decode(teacher, part, settings, executor), of_table)
        del teacher, of_table
    shards, size = numbering.shards()
    if not size:
        log.warning("There is too little text to learn sparse features from.")
        return Learnt(system, Listing([], np.zeros(0, np.float32)))
    if isinstance(settings, RankingSettings):
        name, weights = "sparse", rank_pairs(shards, size, settings, executor)
    else:
        name, weights = "expected_bleu", maximise_expected_bleu(shards, size, settings, executor)
    weight = _WEIGHT_SHARE * (system.weight_scale or 1.0)
    sparse = numbering.model(weights * np.float32(_TRUST / sharpness / weight))
    del shards, numbering
    learnt = Learnt(*sparse.fold(system, name, weight, executor))
    log.info(f"{len(learnt.listing.names):,} sparse features were folded into {name}.")
    return learnt


def _tuned(
    folds: Iterable[Fold], settings: SparseSettings, executor: Executor
) -> Iterator[tuple[System, Segments]]:
    """The systems are tuned on the first fold, so sparse features learn only what dense cannot."""
    tuning = TuningSettings(seed=settings.seed)
    weights: Weights = {}
    for fold in folds:
        if not weights:
            sample = _segments(fold.pairs[:: ceil(len(fold.pairs) / _TUNING_PAIRS)])
            free = set(fold.system.weights) - {"unknown_words"}
            weights = tuning_loop(fold.system, sample, tuning, executor, free).run()[1].weights
        yield fold.system.with_weights(weights), _segments(fold.pairs)
        del fold


def _segments(pairs: Sequence[Pair]) -> Segments:
    references = References(METRICS["bleu"], [[" ".join(target)] for _, target in pairs])
    return Segments([[Lattice.from_words(source)] for source, _ in pairs], references)


def _shards(segments: Segments, most: int) -> list[Segments]:
    total = len(segments.pieces)
    size = ceil(total / ceil(total / most))
    return [segments.part(first, first + size) for first in range(0, total, size)]


def _decode(
    system: System,
    segments: Segments,
    settings: SparseSettings,
    executor: Executor,
    order: WordOrder | None = None,
) -> Decoded:
    """Without `order`, the segments are in the system's own."""
    formula, engine = Formula(BLEU, TuningSettings().length_doubt), system.engine(HASTY_BEAM)
    engine = order.around(engine) if order else engine
    return decode_shard(engine, system.table, segments, formula, settings.k, executor)
