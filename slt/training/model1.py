"""IBM Model 1 (Brown and others, 1993), to judge how well sentences translate each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.lm.keys import KeyNumbers, pair_keys

_ROUNDS = 5
_BATCH_CELLS = 1 << 20
_FLOOR = 1e-7  # the least probability of a word


@dataclass(frozen=True)
class Model1:
    pairs: KeyNumbers  # of a source word, after the empty word, and a target word
    probs: Array  # float64 [pairs + 1], of the target word; the last is 0, for unseen pairs

    @classmethod
    def learn(cls, source: Ragged, target: Ragged, rounds: int = _ROUNDS) -> "Model1":
        """By expectation maximisation. It takes 4 bytes for each two words that meet in a pair."""
        pairs, givens, batches = KeyNumbers(), [np.empty(0, np.int32)], []
        for sources, targets in _cells(source, target):
            numbers, new = pairs.add(pair_keys(sources.values, targets))
            givens.append(sources.values[new])
            batches.append(sources._replace(values=numbers))
        given, probs = np.concatenate(givens), np.ones(len(pairs))
        for _ in range(rounds):
            counts = np.zeros(len(pairs))
            for cells in batches:
                own = probs[cells.values]
                totals = np.add.reduceat(own, cells.offsets[:-1])
                np.add.at(counts, cells.values, own / np.repeat(totals, cells.lengths))
            probs = counts / np.bincount(given, counts)[given]
        return cls(pairs, np.append(probs, 0))

    def cross_entropy(self, source: Ragged, target: Ragged) -> Array:
        """float64 [pairs]: in nats for each target word."""
        words = [np.empty(0)]
        for sources, targets in _cells(source, target):
            probs = self.probs[self.pairs.find(pair_keys(sources.values, targets))]
            words.append(np.add.reduceat(probs, sources.offsets[:-1]) / sources.lengths)
        costs = -np.log(np.maximum(np.concatenate(words), _FLOOR))
        return np.bincount(target.row_numbers(), costs, target.n_rows) / target.lengths.clip(1)


def _cells(source: Ragged, target: Ragged) -> Iterator[tuple[Ragged, Array]]:
    """In batches, a row for each target word: the words that may give it, and itself as often."""
    offsets = source.offsets + np.arange(source.n_rows + 1)
    padded = Ragged(offsets, np.insert(source.values + 1, source.offsets[:-1], 0))
    rows = target.row_numbers()
    batch_of = np.cumsum(padded.lengths[rows]) // _BATCH_CELLS
    for start, stop in pairwise([*np.flatnonzero(np.diff(batch_of, prepend=-1)), len(rows)]):
        sources = padded.take(rows[start:stop])
        yield sources, np.repeat(target.values[start:stop], sources.lengths)
