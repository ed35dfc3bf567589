"""Learns sparse features from a model's own training pairs, by leaving them out in folds.

A system translates what it was trained on too well to learn from. So each fold is translated by a
stand-in: a system whose table and language models were made without it.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from slt.core.errors import SltError
from slt.core.executor import Executor
from slt.decoder.base import System
from slt.decoder.system import PhraseSystem
from slt.lm.classes import WordClasses
from slt.lm.estimate import estimate
from slt.model.translation import TranslationModel
from slt.phrases.extraction import ExtractionSettings, extract_table
from slt.rescoring.sparse.features import FeatureSet, Words
from slt.training.material import Material
from slt.training.placement import with_inserted_marks
from slt.tuning.sparse.learning import Fold, Learnt, learn
from slt.tuning.sparse.settings import ExpectedBleuSettings, RankingSettings, SparseSettings
from slt.tuning.tuner import DevSet

Builder = Callable[[Material, Path], System]
"""Makes a system of some pairs. It may keep files in the folder."""

_MOST_WORDS = 50
_STAND_IN_ORDER = 4


def learn_sparse(
    model: TranslationModel,
    dev_sets: Sequence[DevSet],
    material: Material,
    settings: RankingSettings | ExpectedBleuSettings,
    executor: Executor,
    scratch: Path,
    classes: tuple[WordClasses, WordClasses] | None = None,
    build: Builder | None = None,
) -> Learnt:
    """The tuned `model`'s system with more scores. A chart system needs its own `build`."""
    if not dev_sets:
        raise SltError("learning sparse features needs a development set")
    if build is None and settings.pairs and not isinstance(model.system, PhraseSystem):
        raise ValueError("only a phrase-based system has a stand-in by default")
    count, (of_source, of_target) = settings.frequent_words, classes or (None, None)
    features = FeatureSet(
        settings.groups,
        Words.commonest(material.source, material.source_vocabulary, count, of_source),
        Words.commonest(material.target, material.target_vocabulary, count, of_target),
    )
    build = build or partial(_stand_in, model, executor)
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
        rest = material.take(np.r_[: held[0], held[-1] + 1 : source.n_rows])
        if not len(rest.links.values):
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


def _stand_in(model: TranslationModel, executor: Executor, rest: Material, folder: Path) -> System:
    """A plain system, with the model's kind of orientations."""
    own = model.system.table
    settings = ExtractionSettings(reordering=own.has_reordering, hierarchical=own.hierarchical)
    vocabularies = rest.source_vocabulary, rest.target_vocabulary
    table = extract_table(
        rest.source, rest.target, rest.links, *vocabularies, settings, executor, folder
    )
    if model.target.marked:
        table = with_inserted_marks(table)
    ngrams = estimate(rest.target, rest.target_vocabulary, _STAND_IN_ORDER, quiet=True)
    return PhraseSystem.build(table, {"lm": ngrams})
