"""Trains the scorers of the second pass."""

from dataclasses import dataclass

from slt.core.executor import Executor
from slt.lm.estimate import estimate
from slt.rescoring.engine import DEFAULT_DEPTH, MBR, Rescoring
from slt.rescoring.lexicon_training import train_classifiers
from slt.rescoring.ngrams import NgramScorer
from slt.rescoring.scorers import Scorer
from slt.rescoring.skip_ngrams import SkipNgrams
from slt.rescoring.word_lexicon import WordLexicon
from slt.training.material import Material


@dataclass(frozen=True)
class RescoringSettings:
    depth: int = DEFAULT_DEPTH
    """How many candidates of the first pass the second chooses among."""
    word_lexicon: bool = True
    least_lexicon_weight: float = 0.4
    """Smaller weights of the word lexicon are dropped."""
    skip_ngrams: bool = False
    backward_order: int = 0
    """That of a language model that reads from right to left; 0 for none."""
    mbr: bool = True


def train_rescoring(
    material: Material, settings: RescoringSettings, executor: Executor, seed: int = 1
) -> Rescoring:
    """The second pass, whose scorers count for nothing until it is tuned."""
    target, vocabulary = material.target, material.target_vocabulary
    scorers: list[Scorer] = []
    if settings.word_lexicon:
        scorers.append(_word_lexicon(material, settings.least_lexicon_weight, seed, executor))
    if settings.skip_ngrams:
        scorers.append(SkipNgrams.build(target, vocabulary))
    if order := settings.backward_order:
        model = estimate(target.reversed(), vocabulary, order, (0, 0, 1), quiet=True)
        scorers.append(NgramScorer("backward_lm", model, backward=True))
    return Rescoring.build(scorers, settings.depth).with_weights({MBR: float(settings.mbr)})


def _word_lexicon(
    material: Material, least_weight: float, seed: int, executor: Executor
) -> WordLexicon:
    source, target = material.source_vocabulary, material.target_vocabulary
    classifiers = train_classifiers(
        material.source,
        material.target,
        material.links,
        (len(source), len(target)),
        material.corpus_of > 0,
        least_weight,
        seed,
        executor,
    )
    return WordLexicon(source, target, classifiers)
