"""The routes that use a network: alone, or in a second pass after the phrase decoder."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice
from math import exp
from statistics import fmean
from typing import Any, Self, cast

from slt.core.document import Flag, Segment
from slt.core.engine import Candidate, Constraints, Engine, changed_weights
from slt.core.errors import ModelError
from slt.core.lattice import Lattice
from slt.core.text import bare
from slt.core.tokens import detokenise
from slt.core.vocabulary import Vocabulary
from slt.model.confidence import Hearing, assessed
from slt.model.finishing import as_decoded
from slt.model.fitting import Choice, PlainFitter, join_choices, join_pieces
from slt.model.glossary import Glossary
from slt.model.model import Model
from slt.model.networks import tuned_weights
from slt.model.passing import passed_through
from slt.model.routes import Keep, Options, PhraseRoute
from slt.model.terminology import Terminology
from slt.model.text_form import TextForm
from slt.model.unknown_words import written_form
from slt.model.wording import Wording
from slt.neural.checks import FAULTS
from slt.neural.engine import NEURAL, PATHS, TARGET_WORDS, WEIGHTS, NeuralEngine
from slt.neural.network import Network
from slt.neural.ranking import ranked
from slt.rescoring.second_pass import FROM_PHRASES, Offer, SecondPass, offer_of

_DRAFTS = {"both": 8, "rescored": 20}
"""How many of the phrase decoder's translations the second pass reads."""

_FAULT_SHARE = 0.25  # of its confidence that a translation with a fault keeps


class _NetworkWords:
    """A network's everyday words are those that its tokeniser leaves whole."""

    def __init__(self, network: Network) -> None:
        self._network = network

    def is_among_commonest(self, word: str, count: int) -> bool:
        return self._network.is_one_piece(word)

    def parts(self, word: str) -> tuple[str, ...]:
        return ()


class NeuralRoute:
    enricher = None

    def __init__(self, folder: Model, options: Options) -> None:
        network = folder.network(options.threads)
        assert network
        self.source = TextForm(network.source)
        self.target = TextForm(network.target, cased=True, punctuated=True)
        enricher = cache(partial(folder.enricher, network.source))
        self.fitter = PlainFitter(
            self.source, _NetworkWords(network), enricher, options.asr_nbest, options.max_words
        )
        weights = {**WEIGHTS, **tuned_weights(folder, "neural")}
        self.engine = NeuralEngine(
            network, Wording(network.source, enricher), weights, options.asr_nbest or PATHS
        ).with_weights(options.weights or {})
        self.terms, self._raw = Terminology(Glossary(()), self.fitter), options.raw

    def with_glossary(self, glossary: Glossary) -> Self:
        twin = copy(self)
        twin.terms = Terminology(glossary, self.fitter)
        return twin

    def translate(
        self, engine: Engine, lattices: Sequence[Lattice], k: int, keep: Keep
    ) -> list[Segment]:
        fitted = self.fitter.fit_all(lattices, self.terms.merge)
        pieces = list(chain.from_iterable(fitted))
        lists = iter(engine.decode(pieces, k, [_constraints(self.terms, one) for one in pieces]))
        found = [keep(join_pieces(own, list(islice(lists, len(own))), k)) for own in fitted]
        return list(map(partial(_segment, self.source, self.target, self._raw), fitted, found))

    def candidates(self, pieces: Sequence[Lattice]) -> list[list[Candidate]]:
        """For tuning: all that the weights choose among."""
        return self.engine.candidates(pieces, 1, [_constraints(self.terms, one) for one in pieces])

    @property
    def weights(self) -> dict[str, float]:
        return dict(self.engine.weights)


class TwoPassRoute:
    """Its `engine` is the phrase decoder, and its `weights` are those of the second pass."""

    def __init__(self, folder: Model, options: Options, name: str) -> None:
        model, given = folder.translation, options.weights or {}
        first = model.whole_engine().weights
        first_weights = {name: weight for name, weight in given.items() if name in first}
        self._first = PhraseRoute(folder, options._replace(raw=False, weights=first_weights))
        self.source, self.target, self.terms = model.source, model.target, self._first.terms
        self.fitter, self.engine = self._first.fitter, self._first.engine
        self.enricher, self._options, self._drafts = self._first.enricher, options, _DRAFTS[name]
        network, causal_model = (
            folder.network(options.threads),
            folder.causal_model(options.threads),
        )
        if network and not folder.has_languages(network.source, network.target):
            raise ModelError(f"{folder.path} has a network for other languages; run slt add-neural")
        wording = Wording(model.source.language, cast(Any, model.source_enricher))
        self._second = SecondPass(
            self.target.language, wording, network, causal_model, name == "both"
        )
        own = {**self._second.default_weights, **tuned_weights(folder, name)}
        every = changed_weights({**first, **own}, given)
        self.weights = {name: every[name] for name in own}

    def with_glossary(self, glossary: Glossary) -> Self:
        twin = copy(self)
        twin._first = self._first.with_glossary(glossary)
        twin.terms = twin._first.terms
        return twin

    def translate(
        self, engine: Engine, lattices: Sequence[Lattice], k: int, keep: Keep
    ) -> list[Segment]:
        fitted = self.fitter.fit_all(lattices, self.terms.merge)
        drafts = self._first_pass(engine, list(chain.from_iterable(fitted)), k)
        threshold, language = self._options.threshold, self.target.language
        doubtful = [threshold is None or (own[0].confidence or 0.0) < threshold for own in drafts]
        second = iter(
            self._offers([d for d, sent in zip(drafts, doubtful, strict=True) if sent], k)
        )
        lists = (
            self._ranked(next(second))[:k]
            if sent
            else [offer_of(one, own[0], self._scale, language) for one in own[:k]]
            for own, sent in zip(drafts, doubtful, strict=True)
        )
        found = [keep(join_choices(list(islice(lists, len(own))), k)) for own in fitted]
        finish = partial(
            _segment, self.source, self.target, self._options.raw, unknown=self._unknown
        )
        return list(map(finish, fitted, found))

    def candidates(self, pieces: Sequence[Lattice]) -> list[list[Candidate]]:
        """For tuning: all that the weights choose among."""
        lists = self._offers(self._first_pass(self.engine, pieces, 1), 1)
        return [[offer.candidate for offer in own] for own in lists]

    @property
    def _scale(self) -> float:
        return self._first.model.system.weight_scale or 1.0

    def _first_pass(self, engine: Engine, pieces: Sequence[Lattice], k: int) -> list[list[Segment]]:
        found = self._first.of_pieces(engine, [[piece] for piece in pieces], max(k, self._drafts))
        return [[best, *best.alternatives] for best in found]

    def _offers(self, drafts: Sequence[Sequence[Segment]], k: int) -> list[list[Offer]]:
        return self._second.offers(drafts, self._scale, partial(_constraints, self.terms), k)

    def _ranked(self, offers: Sequence[Offer]) -> list[Choice]:
        numbered = [replace(one.candidate, path=(n,)) for n, one in enumerate(offers)]
        return [
            (path := offers[one.path[0]].path, replace(one, path=range(len(path.words))))
            for one in ranked(numbered, self.weights)
        ]

    def _unknown(self, path: Lattice, candidate: Candidate) -> list[str]:
        if not candidate.features.get(FROM_PHRASES):
            return []
        return [written_form(path, i) for i in sorted(self._first.guide.unknown(path, candidate))]


def _constraints(terms: Terminology, lattice: Lattice) -> Constraints:
    copies = {arc: [text] for arc, text in passed_through(lattice, Vocabulary()).items()}
    words = enumerate(lattice.words)
    return Constraints(copies | {arc: terms.written[w] for arc, w in words if w in terms.written})


def _segment(
    source: TextForm,
    target: TextForm,
    raw: bool,
    pieces: Sequence[Lattice],
    choices: Sequence[Choice],
    unknown: Callable[[Lattice, Candidate], list[str]] = lambda path, candidate: [],
) -> Segment:
    """The best of some choices in cased tokens and marks, with the others as its alternatives."""
    hearing, segments = Hearing(pieces), []
    for choice, segment in zip(choices, as_decoded(choices), strict=True):
        text = detokenise(segment.words, target.language)
        # Numbers are checked among bare words.
        plain = replace(segment, words=bare(text), unknown_words=unknown(*choice))
        judged = assessed(plain, hearing, (source.language, target.language))
        found = frozenset(fault for fault in FAULTS if segment.features.get(fault))
        confidence = _confidence(judged, hearing) * (_FAULT_SHARE if found else 1.0)
        segments.append(
            replace(
                judged,
                words=segment.words,
                translation=segment.translation if raw else text,
                confidence=confidence,
                flags=judged.flags | found,
            )
        )
    return replace(segments[0], alternatives=segments[1:])


def _confidence(segment: Segment, hearing: Hearing) -> float:
    """For the network's words: their mean probability, times that of the words that were heard."""
    if segment.features.get(FROM_PHRASES) or not segment.words:
        return segment.confidence or 0.0
    heard = fmean(hearing.probabilities(segment.source) or [1.0])
    own = exp(segment.features[NEURAL] / (segment.features[TARGET_WORDS] + 1))
    return own * heard * (_FAULT_SHARE if Flag.RECOGNISER_LOOP in segment.flags else 1.0)
