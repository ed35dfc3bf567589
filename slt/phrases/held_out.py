"""Fits the weights of corpora to the phrase pairs of held-out sentences (Sennrich 2012).

These are the last of the first corpus. They stay in the table: their own counts are taken off those
of the census. So all instances here are as the census finds them, with the sides swapped.
"""

from dataclasses import dataclass

import numpy as np

from slt.core.arrays import Array, frozen
from slt.lm.keys import KeyNumbers
from slt.phrases.bitext import Side
from slt.phrases.corpora import Corpora
from slt.phrases.instances import find_instances
from slt.phrases.shards import Shard
from slt.phrases.spill import Spill
from slt.phrases.tally import Tally, TallyBuilder, tally_entries

_MOST_TOKENS, _MOST_SHARE = 30_000, 0.2
_ROUNDS = 100


@dataclass(frozen=True)
class HeldOut:
    """Each pair, target phrase and source phrase has a number, and a cell for each corpus."""

    corpora: Corpora
    numbers: Tally  # one more than the number, by key
    of_instances: Array  # int32 [3, instances], the numbers of the pair and of its two phrases

    @classmethod
    def choose(
        cls, source: Side, target: Side, corpora: Corpora, max_length: int, spill: Spill
    ) -> "HeldOut":
        end = int(source.partners[source.tokens["links"][corpora.starts[1]]])  # a boundary's twin
        positions = np.arange(end - min(_MOST_TOKENS, int(_MOST_SHARE * end)), end, dtype=np.int32)
        shard = Shard(frozen(positions), 1, max_length)
        keys = _keys(find_instances(target, source, shard, max_length))
        numbers, examples = KeyNumbers(len(keys)).add(keys)
        builder = TallyBuilder(spill)
        builder.add(tally_entries(keys[examples], np.arange(1, len(examples) + 1)))
        return cls(corpora, builder.finish(), numbers.reshape(3, -1))

    @property
    def n_cells(self) -> int:
        return (int(self.of_instances.max(initial=-1)) + 1) * len(self.corpora)

    def cells(self, instances: Array) -> Array:
        """The cells to which some instances add one."""
        numbers = self.numbers.counts(_keys(instances))
        found = np.flatnonzero(numbers)
        positions = instances["target_start"][found % max(len(instances), 1)]
        return np.asarray((numbers[found] - 1) * len(self.corpora) + self.corpora.at(positions))

    def fit(self, counts: Array, prior: float) -> Array:
        """[2, corpora], the weights for the inverse probability and for the direct one.

        `counts` has a value for each cell. Each corpus is smoothed towards all by `prior` counts.
        """
        counts = counts.reshape(-1, len(self.corpora)).copy()
        counts[:, 0] -= np.bincount(self.of_instances.ravel())
        seen = self.of_instances[:, counts[self.of_instances[0]].any(axis=1)]
        joint, weights = counts[seen[0]], []
        for totals in counts[seen[1]], counts[seen[2]]:
            pooled = joint.sum(axis=1, keepdims=True) / totals.sum(axis=1, keepdims=True)
            weights.append(_likeliest_mixture((joint + prior * pooled) / (totals + prior)))
        return np.array(weights)


def _keys(instances: Array) -> Array:
    """A source and a target phrase may have the same ids, so one side's digests are inverted."""
    return np.concatenate([instances["pair"], instances["source"], ~instances["target"]])


def _likeliest_mixture(probabilities: Array) -> Array:
    """By expectation maximisation. Each column has one event of its own, so no weight is 0."""
    weights = np.full(probabilities.shape[1], 1 / probabilities.shape[1])
    for _ in range(_ROUNDS):
        mixed = np.einsum("ec,c->e", probabilities, weights)  # BLAS's sums depend on its threads.
        shares = weights * np.einsum("ec,e->c", probabilities, 1 / mixed) + 1
        weights = shares / shares.sum()
    return weights
