"""The minimum-Bayes-risk choice under sentence BLEU, in time linear in the list's length.

A candidate is compared once, with the list's expected n-gram counts (DeNero et al. 2009). The
repeats of an n-gram count as n-grams of their own, so the expected clipped matches are exact.
"""

import numpy as np

from slt.core.arrays import Array, Ragged, frozen, row_numbers
from slt.core.intrinsics import home_slot, mix
from slt.core.jit import inline, kernel
from slt.evaluation.formulas import BLEU_ORDER
from slt.rescoring.scorers import row_sums

_NGRAM = np.dtype([("key", np.uint64), ("mass", np.float64), ("row", np.int64)])


def posteriors(offsets: Array, scores: Array) -> Array:
    """The softmax of each list's scores."""
    lists = row_numbers(offsets)
    odds = np.exp(scores - np.maximum.reduceat(scores, offsets[:-1])[lists])
    return odds / row_sums(Ragged(offsets, odds))[lists]


def expected_matches(offsets: Array, words: Ragged, shares: Array) -> Array:
    """[candidates, orders]: clipped matches with a candidate of the same list, drawn by share."""
    most = BLEU_ORDER * int(np.diff(words.offsets[offsets]).max(initial=0))
    matches = np.zeros((words.n_rows, BLEU_ORDER))
    room, slots = np.zeros(2 * most + 1, _NGRAM), np.empty(most, np.int64)
    _match(frozen(offsets), Ragged(*map(frozen, words)), shares, room, slots, matches)
    return matches


def expected_bleu(offsets: Array, words: Ragged, shares: Array) -> Array:
    """Each candidate's BLEU from 0 to 1, with one added to the counts of orders above the first."""
    lengths, orders = words.lengths, np.arange(BLEU_ORDER)
    matches = expected_matches(offsets, words, shares) + (orders > 0)
    counts = np.maximum(lengths[:, None] - orders, 0) + (orders > 0)
    expected_lengths = row_sums(Ragged(offsets, shares * lengths))[row_numbers(offsets)]
    brevity = np.exp(np.minimum(0, 1 - expected_lengths / np.maximum(lengths, 1)))
    bleu = brevity * (matches / np.maximum(counts, 1)).prod(axis=1) ** (1 / BLEU_ORDER)
    return np.where(lengths > 0, bleu, shares)  # Silence matches only itself.


@kernel
def _match(
    offsets: Array, words: Ragged, shares: Array, room: Array, slots: Array, matches: Array
) -> None:
    for number in range(len(offsets) - 1):
        first, end = offsets[number], offsets[number + 1]
        table = room[: 2 * BLEU_ORDER * (words.offsets[end] - words.offsets[first]) + 1]
        n_ngrams = 0
        for row in range(first, end):
            for start in range(words.offsets[row], words.offsets[row + 1]):
                key = mix(0, 0)
                for position in range(start, min(start + BLEU_ORDER, words.offsets[row + 1])):
                    key = mix(key, words.values[position])
                    slots[n_ngrams] = _add(table, key, first, row, shares[row])
                    n_ngrams += 1
        n_ngrams = 0
        for row in range(first, end):
            for start in range(words.offsets[row], words.offsets[row + 1]):
                for order in range(min(BLEU_ORDER, words.offsets[row + 1] - start)):
                    matches[row, order] += table[slots[n_ngrams]]["mass"]
                    n_ngrams += 1


@inline
def _add(table: Array, key: int, first: int, row: int, share: float) -> int:
    """The first slot of `key` that this row has not had. Those of earlier lists are free."""
    slot = home_slot(key, len(table))
    while table[slot]["row"] > first and (table[slot]["key"] != key or table[slot]["row"] > row):
        slot = slot + 1 if slot + 1 < len(table) else 0
    entry = table[slot]
    entry["mass"] = share + (entry["mass"] if entry["row"] > first else 0.0)
    entry["key"], entry["row"] = key, row + 1
    return slot
