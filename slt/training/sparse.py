"""Learns sparse features from a model's own training pairs, by leaving them out in folds.

A system translates what it was trained on too well to learn from. So each fold is translated by a
stand-in: a system whose table and language models were made without it.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from slt.core.arrays import Array
from slt.core.errors import SltError
from slt.core.executor import Executor
from slt.decoder.base import System
from slt.lm.classes import WordClasses
from slt.model.translation import TranslationModel
from slt.rescoring.sparse.features import FeatureSet, Words
from slt.training.material import Material
from slt.tuning.sparse.learning import Fold, Learnt, learn
from slt.tuning.sparse.settings import ExpectedBleuSettings, RankingSettings, SparseSettings
from slt.tuning.tuner import DevSet

Builder = Callable[[Array, Path], System]
"""Makes a system of the pairs with these numbers. It may keep files in the folder."""

_MOST_WORDS = 50


def learn_sparse(
    model: TranslationModel,
    dev_sets: Sequence[DevSet],
    material: Material,
    settings: RankingSettings | ExpectedBleuSettings,
    executor: Executor,
    scratch: Path,
    classes: tuple[WordClasses, WordClasses] | None,
    build: Builder,
) -> Learnt:
    """The tuned `model`'s system with more scores."""
    if not dev_sets:
        raise SltError("learning sparse features needs a development set")
    count, (of_source, of_target) = settings.frequent_words, classes or (None, None)
    features = FeatureSet(
        settings.groups,
        Words.commonest(material.source, material.source_vocabulary, count, of_source),
        Words.commonest(material.target, material.target_vocabulary, count, of_target),
    )
    return learn(
        model, dev_sets, folds_of(material, settings, build, scratch), features, settings, executor
    )


def folds_of(
    material: Material, settings: SparseSettings, build: Builder, scratch: Path
) -> Iterator[Fold]:
    """A fold is a run of pairs, so the rest of a talk does not give its sentences away."""
    source, target = material.source, material.target
    fits = [(rows.lengths > 0) & (rows.lengths <= _MOST_WORDS) for rows in (source, target)]
    chosen = np.flatnonzero(fits[0] & fits[1] & (material.corpus_of < settings.corpora))
    for held in np.array_split(chosen[: settings.pairs], settings.folds):
        if not len(held):
            continue
        rest = np.r_[: held[0], held[-1] + 1 : source.n_rows]
        if not material.links.lengths[rest].any():
            continue
        pairs = [
            (
                material.source_vocabulary.decode(source.row(pair)),
                material.target_vocabulary.decode(target.row(pair)),
            )
            for pair in held
        ]
        with TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
            yield Fold(build(rest, Path(folder)), pairs)
