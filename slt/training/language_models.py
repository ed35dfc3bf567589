"""From target text to all the language models of a system."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import call

import numpy as np

from slt.core.arrays import Ragged
from slt.core.engine import Weights
from slt.core.executor import Executor
from slt.core.files import FilePath
from slt.core.vocabulary import Vocabulary
from slt.decoder.target_model import TargetModel
from slt.lm.classes import WordClasses
from slt.lm.mapping import WordMapping, class_symbols
from slt.lm.model import NgramModel
from slt.phrases.table import PhraseTable
from slt.training.factors import Stream, factor_streams
from slt.training.material import Material
from slt.training.selection import select_sentences
from slt.training.target_text import DEVELOPMENT, Corpora

_SHARED_WEIGHT, _WORD_PENALTY = 0.32, -1.6
"""Where there are models of both kinds, those over words or lemmas share this starting weight, as
do those over classes or tags. Each word then costs more, so its reward is higher too."""

_LEAST_COUNT = 3  # Rarer words are clustered by their endings.


@dataclass(frozen=True)
class LanguageModelSettings:
    """The defaults give one model of all text. docs/recipes.md explains the recipe's settings."""

    order: int = 5
    prune: tuple[int, ...] = (0, 0, 1)
    interpolate: bool = False
    digits: bool = False
    in_domain: bool = False
    classes: tuple[int, ...] = ()
    factors: tuple[str, ...] = ()
    factor_files: tuple[FilePath, ...] = ()
    factor_encoding: str = "utf-8"
    class_order: int = 7
    class_prune: tuple[int, ...] = (0, 0, 1)
    mono_share: float = 1.0


def train_language_models(
    material: Material,
    table: PhraseTable,
    language: str,
    settings: LanguageModelSettings,
    executor: Executor,
    mono: Sequence[Ragged] = (),
    development: Ragged | None = None,
    vocabulary: Vocabulary | None = None,
    known_classes: Mapping[int, WordClasses] | None = None,
) -> tuple[list[TargetModel], Weights]:
    """The models, first `lm` over words, and the starting weights that they change.

    `mono` and `development` are in `vocabulary`, which extends the material's. `known_classes`
    spares learning those again, by their number.
    """
    words = vocabulary or material.target_vocabulary
    text = Corpora.join(material.target, material.corpus_of, mono, development, words)
    if mono and settings.mono_share < 1:
        text = _selected(text, material.n_corpora, settings.mono_share)
    maker = _Maker(text, table, settings)
    jobs: list[Callable[[], TargetModel]] = [maker.of_words]
    jobs += [maker.of_domain] * settings.in_domain
    for n_classes in dict.fromkeys(settings.classes):
        jobs.append(partial(maker.of_classes, n_classes, (known_classes or {}).get(n_classes)))
    factors = settings.factors, settings.factor_files, settings.factor_encoding
    streams = factor_streams(text.sentences, words, language, *factors)
    jobs += [partial(maker.of_factor, *item) for item in streams.items()]
    models = list(executor.map(call, jobs))
    return models, _starting_weights([model.name for model in models])


def learn_classes(sentences: Ragged, vocabulary: Vocabulary, n_classes: int) -> WordClasses:
    """Classes as a class model wants them."""
    return WordClasses.learn(sentences, vocabulary, n_classes, _LEAST_COUNT, by_ending=True)


def _selected(text: Corpora, first_mono: int, share: float) -> Corpora:
    kept = text.corpus_of < first_mono
    in_domain = text.rows(np.isin(text.corpus_of, text.where(kept).in_domain()))
    chosen = select_sentences(in_domain, text.rows(~kept), share)
    kept[np.flatnonzero(~kept)[chosen]] = True
    return text.where(kept)


def _starting_weights(names: Sequence[str]) -> Weights:
    lexical = [name for name in names if name in ("lm", "lm_in_domain", "lm_lemma")]
    coarse = [name for name in names if name not in lexical]
    if not coarse:
        return {}
    shares = {name: _SHARED_WEIGHT / len(kind) for kind in (lexical, coarse) for name in kind}
    return shares | {"word_penalty": _WORD_PENALTY}


@dataclass(frozen=True)
class _Maker:
    text: Corpora
    table: PhraseTable
    settings: LanguageModelSettings

    def of_words(self) -> TargetModel:
        mapping = WordMapping() if self.settings.digits else None
        ngrams = self._estimate(self._mapped(mapping), lexical=True)
        return TargetModel.build("lm", ngrams, self.table, mapping)

    def of_domain(self) -> TargetModel:
        """It is small, so no n-gram is pruned."""
        mapping = WordMapping() if self.settings.digits else None
        ngrams = self._mapped(mapping).model(self.text.in_domain(), self.settings.order, ())
        return TargetModel.build("lm_in_domain", ngrams, self.table, mapping)

    def of_classes(self, n_classes: int, known: WordClasses | None) -> TargetModel:
        text = self.text
        mapping = WordMapping(
            known
            or learn_classes(text.rows(text.corpus_of != DEVELOPMENT), text.vocabulary, n_classes)
        )
        ngrams = self._estimate(self._mapped(mapping), lexical=False)
        return TargetModel.build(f"lm_classes_{n_classes}", ngrams, self.table, mapping)

    def of_factor(self, factor: str, stream: Stream) -> TargetModel:
        text, table = self.text, self.table
        learnt = text.corpus_of != DEVELOPMENT
        sentences = text.rows(learnt)
        values = stream.values[np.repeat(learnt, text.sentences.lengths)]
        classes = WordClasses.commonest(
            sentences.values, text.vocabulary, values, stream.classes.by_ending
        )
        vocabularies = text.vocabulary, table.target_vocabulary
        mapping = WordMapping.of_factor(
            classes, sentences, values, table.rows.targets, vocabularies
        )
        symbols = text.sentences._replace(values=stream.values), class_symbols(len(stream.names))
        ngrams = self._estimate(Corpora(*symbols, text.corpus_of), lexical=factor == "lemma")
        return TargetModel.build(f"lm_{factor}", ngrams, table, mapping)

    def _mapped(self, mapping: WordMapping | None) -> Corpora:
        if mapping is None:
            return self.text
        sentences, symbols = mapping.map(self.text.sentences, self.text.vocabulary)
        return replace(self.text, sentences=sentences, vocabulary=symbols)

    def _estimate(self, text: Corpora, lexical: bool) -> NgramModel:
        own = self.settings
        shape = (own.order, own.prune) if lexical else (own.class_order, own.class_prune)
        if own.interpolate:
            return text.interpolated(*shape, quiet=not lexical)
        return text.model(text.numbers, *shape, quiet=not lexical)
