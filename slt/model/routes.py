"""The ways from a batch of lattices to finished segments, one for each choice of engine."""

from collections.abc import Callable, Sequence
from copy import copy
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple, Protocol, Self

from slt.core.document import Segment
from slt.core.engine import Engine, Weights
from slt.core.errors import ModelError, SltError, excerpt
from slt.core.lattice import Lattice
from slt.core.progress import log
from slt.decoder.beam import DEFAULT_SIZE
from slt.enrich.sentences import MAX_WORDS
from slt.model.delivery import delivered
from slt.model.fitting import Choice, Fitter, PlainFitter, join_pieces
from slt.model.glossary import Glossary
from slt.model.guidance import Guide
from slt.model.model import CAUSAL_MODEL, NETWORK, TRANSLATION, Model
from slt.model.terminology import Terminology
from slt.model.text_form import TextForm

if TYPE_CHECKING:
    from slt.enrich.enricher import Enricher

Keep = Callable[[list[Choice]], list[Choice]]

ENGINES = ("phrase", "neural", "both", "rescored")


class Options(NamedTuple):
    """As `Translator` has them."""

    raw: bool = False
    beam: int = DEFAULT_SIZE
    asr_nbest: int | None = None
    weights: Weights | None = None
    max_words: int = MAX_WORDS
    drop_unknown: bool = False
    threshold: float | None = None
    threads: int = 1


class Route(Protocol):
    @property
    def source(self) -> TextForm: ...
    @property
    def target(self) -> TextForm: ...
    @property
    def fitter(self) -> PlainFitter: ...
    @property
    def terms(self) -> Terminology: ...
    @property
    def engine(self) -> Engine:
        """The one that reads the lattices."""

    @property
    def enricher(self) -> "Enricher | None":
        """The one that finishes the engine's words."""

    def with_glossary(self, glossary: Glossary) -> Self: ...

    def translate(
        self, engine: Engine, lattices: Sequence[Lattice], k: int, keep: Keep
    ) -> list[Segment]:
        """`engine` is this route's, perhaps with other weights. `keep` thins each `k` best."""


def chosen_engine(folder: Model, engine: str | None) -> str:
    """By default, the best that the folder has the parts for."""
    has_phrases, has_network = (name in folder.components for name in (TRANSLATION, NETWORK))
    has_scorer = has_network or CAUSAL_MODEL in folder.components
    if engine is None and has_network:
        return "both" if has_phrases else "neural"
    if engine is None:
        return "rescored" if has_scorer else "phrase"
    if engine not in ENGINES:
        raise SltError(f"there is no engine {excerpt(engine)}; choose from {', '.join(ENGINES)}")
    if not {"phrase": True, "rescored": has_scorer}.get(engine, has_network):
        source, target = folder.languages or ("LANG", "LANG")
        remedy = f"slt add-neural -s {source} -t {target} -o {folder.path}"
        raise ModelError(
            f"{folder.path} has no network for the {engine} engine. To add one: {remedy}"
        )
    return engine


def open_route(folder: Model, engine: str | None, options: Options) -> Route:
    engine = chosen_engine(folder, engine)
    if options.threshold is not None and engine in ("phrase", "neural"):
        raise SltError(f"a threshold is for the engines both and rescored, not for {engine}")
    if options.threshold is not None and not 0 <= options.threshold <= 1:
        raise SltError(f"the threshold must be from 0 to 1, not {options.threshold}")
    if engine == "phrase":
        return PhraseRoute(folder, options)
    from slt.model.neural_routes import NeuralRoute, TwoPassRoute

    return (
        NeuralRoute(folder, options)
        if engine == "neural"
        else TwoPassRoute(folder, options, engine)
    )


class PhraseRoute:
    def __init__(self, folder: Model, options: Options) -> None:
        self.model, self._options = folder.translation, options
        self.source, self.target = self.model.source, self.model.target
        self.fitter = Fitter(self.model, options.asr_nbest, options.max_words)
        self.engine = self.model.whole_engine(options.beam).with_weights(options.weights or {})
        self.enricher = None if options.raw else _enricher(folder)
        self._obey(Glossary(()))

    def _obey(self, glossary: Glossary) -> None:
        self.terms = Terminology(glossary, self.fitter)
        self.guide = Guide(self.model, self.fitter.lexicon, self.terms, self._options.drop_unknown)

    def with_glossary(self, glossary: Glossary) -> Self:
        twin = copy(self)
        twin._obey(glossary)
        return twin

    def translate(
        self, engine: Engine, lattices: Sequence[Lattice], k: int, keep: Keep
    ) -> list[Segment]:
        return self.of_pieces(engine, self.fitter.fit_all(lattices, self.terms.merge), k, keep)

    def of_pieces(
        self, engine: Engine, fitted: Sequence[Sequence[Lattice]], k: int, keep: Keep = list
    ) -> list[Segment]:
        lists = iter(self.guide.decode(engine, list(chain.from_iterable(fitted)), k))
        ranked = [
            keep(join_pieces(pieces, list(islice(lists, len(pieces))), k, self.target.marked))
            for pieces in fitted
        ]
        return delivered(fitted, ranked, self.guide, self.model, self.enricher, self._options.raw)


def _enricher(folder: Model) -> "Enricher | None":
    target = folder.translation.target
    enricher = folder.enricher(target.language)
    if not (enricher or (target.punctuated and target.cased)):
        remedy = f"slt train-enricher -l {target.language} --text FILE -o {folder.path}"
        log.warning(f"The model cannot restore punctuation or case. To add that: {remedy}")
    return enricher
