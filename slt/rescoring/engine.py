"""The second pass as an `Engine`: scorers add features to another engine's lists."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import numpy as np

from slt.core.arrays import Array
from slt.core.engine import Constraints, Engine, KBestLists, Weights, changed_weights
from slt.core.errors import SltError
from slt.core.lattice import Lattice
from slt.core.stored import Stored
from slt.decoder.beam import MAX_K
from slt.rescoring.ngrams import KenlmScorer, NgramScorer
from slt.rescoring.risk import expected_bleu, posteriors
from slt.rescoring.scorers import Scorer, best_of_each, sides_of
from slt.rescoring.skip_ngrams import SkipNgrams
from slt.rescoring.word_lexicon import WordLexicon

LENGTH = "rescored_words"
"""The number of words, which makes up for what the scorers charge or pay for each."""

MBR = "mbr"
"""What lifts the minimum-Bayes-risk choice just above the best score. Its weight is 1, or 0."""

DEFAULT_DEPTH = 100

_KINDS: dict[str, Any] = {
    "ngrams": NgramScorer,
    "kenlm": KenlmScorer,
    "skip_ngrams": SkipNgrams,
    "word_lexicon": WordLexicon,
}
_LEAD = 1e-6
_MBR_SCALE = "mbr scale"


@dataclass(frozen=True)
class Rescoring:
    """A candidate's score is that of the first pass, plus these weights times these features."""

    scorers: Sequence[Scorer]
    weights: Weights
    """Of the scorers' features, then `LENGTH` and `MBR`."""
    depth: int = DEFAULT_DEPTH
    """How many candidates of the first pass it chooses among."""
    mbr_scale: float = 1.0
    """A candidate's probability is in proportion to the exponential of this times its score."""

    def __post_init__(self) -> None:
        if list(self.weights) != _feature_names(self.scorers):
            raise ValueError("each feature needs a name of its own, and a weight")
        if not (isinstance(self.depth, int) and 1 <= self.depth <= MAX_K):
            raise ValueError(f"{self.depth!r} cannot be the number of candidates")
        if not 0 <= self.mbr_scale < inf:
            raise ValueError(f"{self.mbr_scale!r} cannot be a scale")

    @classmethod
    def build(
        cls, scorers: Sequence[Scorer], depth: int = DEFAULT_DEPTH, mbr_scale: float = 1.0
    ) -> "Rescoring":
        """With weights of 0, which change nothing."""
        return cls(scorers, dict.fromkeys(_feature_names(scorers), 0.0), depth, mbr_scale)

    def with_weights(self, weights: Weights) -> "Rescoring":
        return replace(self, weights=changed_weights(self.weights, weights))

    def with_scorers(self, scorers: Sequence[Scorer]) -> "Rescoring":
        """A new feature has the weight 0."""
        weights = {name: self.weights.get(name, 0.0) for name in _feature_names(scorers)}
        return replace(self, scorers=scorers, weights=weights)

    def values(self, lattices: Sequence[Lattice], lists: KBestLists) -> Array:
        """[candidates, features but `MBR`]. They do not depend on the weights."""
        sides = sides_of(lattices, lists) if self.scorers else ()
        columns = [scorer.score(*sides) for scorer in self.scorers]
        return np.column_stack([*columns, lists.words.lengths.astype(np.float64)])

    def choose(self, lists: KBestLists, values: Array, k: int) -> KBestLists:
        """The `k` best of each list, with these `values` among their features."""
        *weights, mbr_weight = self.weights.values()
        with np.errstate(over="ignore", invalid="ignore"):
            scores = lists.scores + (values * weights).sum(axis=1)
        if not np.isfinite(scores).all():
            raise SltError("scores overflow: a weight of the second pass is far too large")
        lifts = self._lifts(lists, scores) if mbr_weight and len(lists) else np.zeros(len(scores))
        scores += mbr_weight * lifts
        offsets, rows = best_of_each(lists.offsets, scores, k)
        ragged = ("words", "paths", "alignments", "phrases", "rules")
        return replace(
            lists,
            offsets=offsets,
            scores=scores[rows],
            feature_names=[*lists.feature_names, *self.weights],
            features=np.column_stack([lists.features[rows], values[rows], lifts[rows]]),
            **{name: one.take(rows) for name in ragged if (one := getattr(lists, name))},
        )

    def _lifts(self, lists: KBestLists, scores: Array) -> Array:
        shares = posteriors(lists.offsets, self.mbr_scale * scores)
        gains = expected_bleu(lists.offsets, lists.words, shares)
        safest, best = (best_of_each(lists.offsets, by, 1).values for by in (gains, scores))
        lifts = np.zeros(len(scores))
        lifts[safest] = (scores[best] - scores[safest] + _LEAD) * (safest != best)
        return lifts

    def store(self) -> Stored:
        kind_of = {kind: name for name, kind in _KINDS.items()}
        parts = {f"{kind_of[type(one)]}-{n}": one.store() for n, one in enumerate(self.scorers)}
        return Stored({"scorers": list(parts), **self.settings}, parts=parts)

    @property
    def settings(self) -> dict[str, Any]:
        """All that tuning changes is among the weights, as only they may change in a manifest."""
        return {"depth": self.depth, "weights": {**self.weights, _MBR_SCALE: self.mbr_scale}}

    @classmethod
    def restore(cls, stored: Stored) -> "Rescoring":
        settings = stored.settings
        scorers = [
            _KINDS[name.partition("-")[0]].restore(stored.parts[name])
            for name in settings["scorers"]
        ]
        weights = dict(settings["weights"])
        return cls.build(scorers, settings["depth"], weights.pop(_MBR_SCALE)).with_weights(weights)


def _feature_names(scorers: Sequence[Scorer]) -> list[str]:
    return [*(name for scorer in scorers for name in scorer.names), LENGTH, MBR]


@dataclass(frozen=True)
class RescoringEngine:
    """It only reorders what `first` found, so it obeys the same constraints."""

    first: Engine
    second: Rescoring

    def __post_init__(self) -> None:
        if shared := self.first.weights.keys() & self.second.weights.keys():
            raise SltError(f"both passes have a feature named {min(shared)!r}")

    @property
    def weights(self) -> Weights:
        return {**self.first.weights, **self.second.weights}

    def with_weights(self, weights: Weights) -> "RescoringEngine":
        changed_weights(self.weights, weights)  # A refusal lists the features of both passes.
        own = {name: weight for name, weight in weights.items() if name in self.second.weights}
        rest = {name: weight for name, weight in weights.items() if name not in own}
        first = self.first.with_weights(rest) if rest else self.first
        return RescoringEngine(first, self.second.with_weights(own))

    def decode(
        self,
        lattices: Sequence[Lattice],
        k: int = 1,
        constraints: Sequence[Constraints] | None = None,
    ) -> KBestLists:
        if k < 1:
            raise ValueError("k must be at least 1")
        depth = self.second.depth if any(self.second.weights.values()) else 1
        lists = self.first.decode(lattices, max(k, depth), constraints)
        return self.second.choose(lists, self.second.values(lattices, lists), k)
