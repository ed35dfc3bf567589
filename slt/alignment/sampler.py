"""One direction of the alignment model: its priors, and its chain of samples."""

import numpy as np

from slt.alignment.gibbs import (
    FERTILITIES,
    NO_JUMP,
    NULL,
    OCCURRENCE,
    Factors,
    State,
    set_appeals,
    start_links,
    sweep,
    tally,
)
from slt.core.arrays import Array, Ragged, frozen, offsets_of

_LEXICAL_PRIOR = 0.001  # sparse: a word has few translations
_NULL_ODDS = 0.2
_AGREEMENT = 16.0
# Pseudo-counts. They decide on a tiny corpus: words keep their order, and have one translation.
_JUMP_PRIOR = 0.5 + 10 * 0.5 ** np.abs(np.arange(2 * NO_JUMP) - NO_JUMP - 1)
_FERTILITY_PRIOR = np.array([2, 10, 2, 0.5, 0.1, 0.02, 0.004, 0.001])
_FERTILITY_BACKOFF = 5.0  # tokens' worth of all words' fertilities, in the estimate for each word


class Sampler:
    """Links from each token of `emitted` to one of `given`. Sentences have at most `MAX_WORDS`."""

    def __init__(self, given: Ragged, emitted: Ragged, seed: np.random.SeedSequence) -> None:
        self._sides = Ragged(*map(frozen, given)), Ragged(*map(frozen, emitted))
        self._random = np.random.default_rng(seed)
        self._sums = np.empty(NULL, np.float32)
        self._appeals = np.empty(len(given.values), np.float32)
        frequencies = np.bincount(emitted.values)
        n_given = int(given.values.max(initial=0)) + 1
        totals = np.full(n_given + 1, _LEXICAL_PRIOR * max(int(np.count_nonzero(frequencies)), 1))
        self.state = State(
            occurrences=np.empty(len(emitted.values), OCCURRENCE),
            word_offsets=offsets_of(frequencies),
            given=self._sides[0].values.view(np.uint32),
            links=np.empty(len(emitted.values), np.uint8),
            fertility=np.zeros(len(given.values), np.uint8),
            totals=totals,
            counts=np.zeros(n_given + 1, np.float32),
        )
        start_links(*self._sides, self.state, self.state.word_offsets.copy(), self._next_seed())

    def estimate(self, opposite: Array, model: int) -> Factors:
        """The factors for a sweep of IBM model 1, of the HMM (2), or of that with fertility (3)."""
        jumps = np.zeros(2 * NO_JUMP + 1, np.int64)
        fertilities = np.zeros((len(self.state.counts) - 1, FERTILITIES), np.int32)
        if model > 1:
            tally(*self._sides, self.state, jumps, fertilities)
        smoothed = jumps[:-1] + _JUMP_PRIOR
        widths = smoothed / smoothed.sum() if model > 1 else np.full(len(smoothed), 0.1)
        gains = _gains(fertilities) if model > 2 else np.ones(fertilities.shape, np.float32)
        constants = _AGREEMENT, _NULL_ODDS, _LEXICAL_PRIOR
        factors = Factors(widths.astype(np.float32), gains, self._appeals, opposite, *constants)
        set_appeals(self.state, factors)
        return factors

    def sweep(self, factors: Factors, part: int, n_parts: int) -> None:
        """Draw anew one of `n_parts` roughly equal parts of the links."""
        bounds = np.array([part, part + 1]) * len(self.state.links) // n_parts
        first, last = np.searchsorted(self.state.word_offsets, bounds).tolist()
        sweep(self.state, factors, first, last, self._sums, self._next_seed())

    def _next_seed(self) -> int:
        return int(self._random.integers(1 << 62))


def _gains(fertilities: Array) -> Array:
    """By how much one more link makes a token likelier, from counts by [word, fertility]."""
    counts = fertilities.astype(np.float32)
    overall = np.einsum("wf->f", fertilities, dtype=np.int64) + _FERTILITY_PRIOR
    counts += (_FERTILITY_BACKOFF * overall / overall.sum()).astype(np.float32)
    gains = np.empty_like(counts)
    np.divide(counts.ravel()[1:], counts.ravel()[:-1], out=gains.ravel()[:-1])
    gains[:, -1] = 0.01
    return gains
