"""System combination (Matusov et al. 2006), as an `Engine` so that it can be tuned."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from slt.core.arrays import Ragged
from slt.core.engine import Constraints, KBestLists, Weights, changed_weights
from slt.core.errors import SltError
from slt.core.executor import batched
from slt.core.lattice import Lattice
from slt.core.progress import task
from slt.rescoring.confusion import (
    MARKS,
    PRIMARY,
    WORDS,
    FullModel,
    Networks,
    arc_features,
    networks_of,
)
from slt.rescoring.confusion_search import Paths, search
from slt.rescoring.ngrams import LOWEST_UNKNOWN
from slt.rescoring.outputs import Outputs, is_word

HYPOTHESES, LM = "hypotheses", "lm"

_STARTING = {PRIMARY: 0.0, WORDS: 0.1, MARKS: 0.1, HYPOTHESES: 0.15}
_LM_WEIGHT = 0.15
_SAMPLED_SEGMENTS = 300
_TIE_BREAK = 1e-3
_BATCH_SEGMENTS = 256


@dataclass(frozen=True)
class Combiner:
    outputs: Outputs
    full: FullModel | None
    weights: Weights
    remembered: dict[tuple[int, ...], Networks] = field(default_factory=dict)
    """The networks of each batch that `decode` has had."""

    @classmethod
    def build(cls, outputs: Outputs, full: FullModel | None = None) -> "Combiner":
        """The systems share one vote equally, but an earlier one wins a tie."""
        count = len(outputs.systems)
        weights = {
            name: _STARTING.get(name, (1 + _TIE_BREAK / (number + 1)) / count)
            for number, name in enumerate([*arc_features(count), HYPOTHESES])
        }
        if full:
            weights |= {
                WORDS: weights[WORDS] + _LM_WEIGHT * _word_cost(outputs, full),
                LM: _LM_WEIGHT,
            }
        return cls(outputs, full, weights)

    def with_weights(self, weights: Weights) -> "Combiner":
        return replace(self, weights=changed_weights(self.weights, weights))

    def lines(self) -> Iterator[str]:
        """The combined translation of each segment."""
        with task("Combining", len(self.outputs)) as advance:
            for segments in batched(range(len(self.outputs)), _BATCH_SEGMENTS):
                networks = networks_of(self.outputs, segments, self.full)
                best = self._search(networks, 1).arcs.to_lists()
                for segment, arcs in zip(segments, best, strict=True):
                    tokens = filter(None, map(networks.tokens.__getitem__, arcs))
                    yield self.outputs.text(segment, list(tokens))
                advance(len(segments))

    def decode(
        self,
        lattices: Sequence[Lattice],
        k: int = 1,
        constraints: Sequence[Constraints] | None = None,
    ) -> KBestLists:
        """A lattice only names a segment, by its number as its id. Words are in lower case."""
        segments = tuple(int(lattice.id) for lattice in lattices)
        if segments not in self.remembered:
            self.remembered[segments] = networks_of(self.outputs, segments, self.full)
        networks = self.remembered[segments]
        offsets, scores, arcs, log_probs = self._search(networks, k)
        values = np.add.reduceat(networks.values[arcs.values], arcs.offsets[:-1])
        labels = networks.labels[arcs.values]
        words = Ragged(np.append(0, np.cumsum(labels >= 0))[arcs.offsets], labels[labels >= 0])
        nothing = Ragged(np.zeros_like(arcs.offsets), labels[:0])
        features = list(self.weights), np.column_stack([values, log_probs])
        return KBestLists(
            offsets, scores, *features, networks.keys, words, nothing, nothing, nothing
        )

    def _search(self, networks: Networks, k: int) -> Paths:
        weights, on_arcs = list(self.weights.values()), networks.values.shape[1]
        with np.errstate(over="ignore", invalid="ignore"):
            scores = (networks.values * weights[:on_arcs]).sum(axis=1)
        paths = search(networks, scores, weights[on_arcs:], k)
        if not np.isfinite(paths.scores).all():
            raise SltError("scores overflow: a weight is far too large")
        return paths


def _word_cost(outputs: Outputs, full: FullModel) -> float:
    """What the model charges for the systems' mean word. Paying that back keeps their length."""
    segments = range(0, len(outputs), len(outputs) // _SAMPLED_SEGMENTS + 1)
    lines = [line for segment in segments for line in outputs.tokens(segment)]
    rows = [[word for token in line for word in full.ids_of(token.inner)] for line in lines]
    scores = full.ngrams.score_tokens(Ragged.from_rows(rows)).values.clip(LOWEST_UNKNOWN)
    n_words = sum(is_word(token.key) for line in lines for token in line)
    return -float(scores.sum()) / max(n_words, 1)
