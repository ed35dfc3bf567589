"""A cheap lexical model: a few sure links in a pair of any length, without comparing all words."""

import numpy as np

from slt.alignment.aligner import align, count_pieces, cut_evenly
from slt.alignment.links import MAX_POSITION, SHIFT
from slt.core.arrays import Array, Ragged
from slt.core.executor import Executor

_SAMPLE_SENTENCE_WORDS = 60
_SWEEPS = 12
_MIN_DICE = 0.1


def learn_lexicon(source: Ragged, target: Ragged, n_words: int) -> Array:
    """The likeliest translation of each source word, or -1, from about `n_words` of the corpus."""
    lexicon = np.full(source.values.max(initial=0) + 1, -1, np.int64)
    n_pieces = count_pieces(source, target, _SAMPLE_SENTENCE_WORDS)
    step = max(len(source.values), len(target.values)) // n_words + 1
    sample = np.arange(0, n_pieces.sum(), step)
    source, target = (cut_evenly(side, n_pieces)[0].take(sample) for side in (source, target))
    links = align(source, target, Executor(1), sweeps=_SWEEPS)
    rows = links.row_numbers()
    words = source.values[source.offsets[rows] + (links.values >> SHIFT)].astype(np.int64)
    partners = target.values[target.offsets[rows] + (links.values & MAX_POSITION)]
    keys, counts = np.unique(words << 32 | partners, return_counts=True)
    words, partners = keys >> 32, keys & 0xFFFFFFFF
    dice = 2 * counts / (np.bincount(source.values)[words] + np.bincount(target.values)[partners])
    sure = np.flatnonzero((counts > 1) & (dice >= _MIN_DICE))
    ranked = sure[np.argsort(-dice[sure], kind="stable")]
    best = ranked[np.unique(words[ranked], return_index=True)[1]]
    lexicon[words[best]] = partners[best]
    return lexicon


def find_anchors(translations: Array, target: Array) -> Array:
    """Links, as positions [side, link], between a word-for-word translation and the real one.

    Where both have a word equally often, its tokens are linked in order.
    """
    sides = translations, target
    orders = [side.argsort(kind="stable") for side in sides]
    ours, theirs = (side[order] for side, order in zip(sides, orders, strict=True))
    our_first, their_first = ours.searchsorted(ours), theirs.searchsorted(ours)
    our_counts = ours.searchsorted(ours, "right") - our_first
    matched = np.flatnonzero(our_counts == theirs.searchsorted(ours, "right") - their_first)
    return np.array([orders[0][matched], orders[1][matched + (their_first - our_first)[matched]]])
