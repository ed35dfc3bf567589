"""Networks score the phrase decoder's translations, and may add their own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, islice, repeat
from typing import NamedTuple

import numpy as np

from slt.core.document import Segment
from slt.core.engine import Candidate, Constraints, Weights
from slt.core.lattice import ASR, Lattice
from slt.core.tokens import detokenise
from slt.neural.checks import faults
from slt.neural.engine import (
    BANS,
    NEURAL,
    PATHS,
    SOURCE_WORDS,
    TARGET_WORDS,
    WEIGHTS,
    NeuralEngine,
    Wording,
    constrained,
)
from slt.neural.network import CausalModel, Network
from slt.neural.sentences import target_tokens

PHRASE, FROM_PHRASES, CAUSAL = "phrase", "from_phrases", "causal_model"
"""The first pass's score, less its best; whether the words are its own; their log probability."""

_RESCORING = {NEURAL: 1.0, PHRASE: 6.0, TARGET_WORDS: 2.0, ASR: 0.0, SOURCE_WORDS: 0.0}
_COMBINING = {**_RESCORING, PHRASE: 3.0, TARGET_WORDS: 0.3, FROM_PHRASES: -2.0, **BANS}
_CAUSAL_ALONE = {CAUSAL: 1.0, PHRASE: 20.0, TARGET_WORDS: 2.0, ASR: 0.0, SOURCE_WORDS: 0.0}
_CAUSAL_BESIDE = 0.1
_FALLBACKS = 2


class Offer(NamedTuple):
    """A candidate in cased tokens and marks, and the path that it translates."""

    path: Lattice
    candidate: Candidate


@dataclass(frozen=True)
class SecondPass:
    language: str
    wording: Wording
    network: Network | None
    causal_model: CausalModel | None
    translating: bool
    """Whether the network also translates the paths that the first pass chose."""

    @property
    def default_weights(self) -> Weights:
        if self.network is None:
            return _CAUSAL_ALONE
        weights = _COMBINING if self.translating else _RESCORING
        return weights | {CAUSAL: _CAUSAL_BESIDE} if self.causal_model else weights

    def offers(
        self,
        drafts: Sequence[Sequence[Segment]],
        scale: float,
        constraints_of: Callable[[Lattice], Constraints],
        k: int = 1,
    ) -> list[list[Offer]]:
        """For each list of finished translations, best first: these and the network's, unranked.

        `scale` is the size of the first pass's weights, by which its scores are divided.
        """
        lists = [[offer_of(one, own[0], scale, self.language) for one in own] for own in drafts]
        # Beside the network's own they seldom win, so the rest only serve to offer paths.
        kept = [own[: max(k, _FALLBACKS)] for own in lists] if self.translating else lists
        added = self._translations(lists, constraints_of, k) if self.translating else repeat([])
        scored = iter(self._scored(list(chain.from_iterable(kept)), constraints_of))
        lists = [[*islice(scored, len(own)), *new] for own, new in zip(kept, added, strict=False)]
        if self.causal_model:
            flat = list(chain.from_iterable(lists))
            scores = iter(self.causal_model.score(list(map(self._text, flat))))
            lists = [[_with(one, {CAUSAL: next(scores)}) for one in own] for own in lists]
        return lists

    def _text(self, offer: Offer) -> str:
        return detokenise(offer.candidate.words, self.language)

    def _scored(
        self, offers: list[Offer], constraints_of: Callable[[Lattice], Constraints]
    ) -> list[Offer]:
        if not (self.network and offers):
            return offers
        paths = {_key(offer.path): offer.path for offer in offers}
        sentences = {
            key: constrained(words, path, range(len(path.words)), constraints_of(path))
            for (key, path), words in zip(
                paths.items(), self.wording(list(paths.values())), strict=True
            )
        }
        own = [sentences[_key(offer.path)] for offer in offers]
        sources, texts = [[word.text for word in one] for one in own], list(map(self._text, offers))
        features = [{NEURAL: score} for score in self.network.score(sources, texts)]
        for values, words, source, text in zip(features, own, sources, texts, strict=True):
            if self.translating:
                terms = filter(None, (word.fixed for word in words))
                values |= {fault.value: 1.0 for fault in faults(source, text, terms)}
        return list(map(_with, offers, features))

    def _translations(
        self, lists: list[list[Offer]], constraints_of: Callable[[Lattice], Constraints], k: int
    ) -> list[list[Offer]]:
        """The network's translation of a path takes the first pass's opinion of that path."""
        assert self.network
        chosen = []
        for number, own in enumerate(lists):
            best_of_path = {_key(offer.path): offer for offer in reversed(own)}
            in_order = dict.fromkeys(_key(offer.path) for offer in own)
            chosen += [(number, best_of_path[key]) for key in islice(in_order, PATHS)]
        paths = [offer.path for _, offer in chosen]
        engine = NeuralEngine(self.network, self.wording, WEIGHTS)
        found = engine.candidates(paths, k, list(map(constraints_of, paths)))
        added: list[list[Offer]] = [[] for _ in lists]
        for (number, offer), candidates in zip(chosen, found, strict=True):
            shared = {name: offer.candidate.features[name] for name in (PHRASE, ASR, SOURCE_WORDS)}
            added[number] += [_with(Offer(offer.path, one), shared) for one in candidates]
        return added


def _key(path: Lattice) -> tuple[object, ...]:
    return (*path.words, *(path.written or ()), path.start, path.end)


def _with(offer: Offer, features: Weights) -> Offer:
    path, candidate = offer
    return Offer(path, replace(candidate, features={**candidate.features, **features}))


def offer_of(segment: Segment, best: Segment, scale: float, language: str) -> Offer:
    """A finished translation, with its links and phrases moved to the tokens of its text."""
    tokens = target_tokens(segment.translation, language)
    old, new = (
        list(accumulate((sum(map(str.isalnum, word)) for word in words), initial=0))
        for words in (segment.cased, tokens)
    )
    starts = np.searchsorted(new[1:], old, "right").tolist()  # by old position: the new one
    starts[0] = 0
    links = {(i, min(starts[j], len(tokens) - 1)) for i, j in segment.alignment if tokens}
    features = {
        **segment.features,
        PHRASE: (segment.score - best.score) / scale,
        FROM_PHRASES: 1.0,
        TARGET_WORDS: float(len(tokens)),
    }
    phrases = [[a, b, starts[c], starts[d]] for a, b, c, d in segment.phrases]
    path = range(len(segment.source.words))
    candidate = Candidate(
        tokens, path, segment.score, features, list(map(list, sorted(links))), phrases
    )
    return Offer(segment.source, candidate)
