"""Interpolated modified Kneser-Ney estimation (Chen and Goodman, 1998), pruned as lmplz prunes."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.core.errors import SltError
from slt.core.jit import kernel
from slt.core.progress import log, task
from slt.core.vocabulary import Vocabulary
from slt.lm.automaton import build_table
from slt.lm.counting import Counts, count_ngrams
from slt.lm.model import MAX_ORDER, SPECIAL_WORDS, NgramModel
from slt.lm.table import BEGIN, END
from slt.lm.trie import Level

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)
"""For counts of 1, 2 and more, at an order whose own discounts are undefined."""

MAX_TOKENS = 2**31 - 1


def estimate(
    sentences: Ragged,
    vocabulary: Vocabulary,
    order: int,
    prune: Sequence[int] = (),
    *,
    quiet: bool = False,
) -> NgramModel:
    """A model of `sentences`, which hold ids of `vocabulary`. It numbers the words seen anew.

    An n-gram is left out if it occurs at most `prune[n - 1]` times; the last threshold holds for
    higher orders too. In the text, `<s>` and `</s>` are skipped and `<unk>` is the unknown word.
    `quiet` is for callers who expect the fallback discounts, as with word classes.
    """
    thresholds = _thresholds(order, prune)
    with task("Estimating the language model", 3) as done:
        words, text, lengths = _padded_text(sentences, vocabulary)
        # Pruned n-grams that occur once need not be listed: their number says all about them.
        floors = [2 if threshold else 1 for threshold in thresholds[1:]]
        orders = list(count_ngrams(text, len(words), floors))
        del text
        done(1)
        levels, fallen_back = _smooth(orders, lengths, thresholds)
        done(1)
        model = NgramModel(Vocabulary(words[: len(levels[0].words)]), order, build_table(levels))
        done(1)
    if fallen_back and not quiet:
        log.info(
            "The text is too small or too repetitive to estimate discounts for %s; using %s.",
            ", ".join(f"{n}-grams" for n in fallen_back),
            ", ".join(map(str, FALLBACK_DISCOUNTS)),
        )
    return model


def _thresholds(order: int, prune: Sequence[int]) -> list[int]:
    if not 1 <= order <= MAX_ORDER:
        raise SltError(f"a language model's order must be from 1 to {MAX_ORDER}, not {order}")
    thresholds = [0, *prune]
    if any(lower > higher for lower, higher in pairwise(thresholds)):
        found = " ".join(map(str, prune))
        raise SltError(f"pruning thresholds must not be negative or decrease (try 0 0 1): {found}")
    return (thresholds + thresholds[-1:] * order)[1 : order + 1]


def _padded_text(sentences: Ragged, vocabulary: Vocabulary) -> tuple[list[str], Array, Array]:
    """The words seen, commonest first; the text in their ids, with marks; its sentence lengths."""
    offsets = sentences.offsets - sentences.offsets[0]
    tokens = sentences.values[sentences.offsets[0] : sentences.offsets[-1]]
    if not sentences.n_rows:
        raise SltError("there is no text to estimate a language model from")
    if len(tokens) + 2 * sentences.n_rows > MAX_TOKENS:
        raise SltError(f"the text is over the limit of {MAX_TOKENS:,} words; use a part of it")
    counts = np.zeros(len(vocabulary), np.int64)
    np.add.at(counts, tokens, 1)  # `bincount` would copy the text, at twice the size
    special = vocabulary.encode(SPECIAL_WORDS)
    new_ids = np.zeros(len(vocabulary), np.int32)
    new_ids[special[special >= 0]] = np.flatnonzero(special >= 0)
    counts[special[special >= 0]] = 0
    seen = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    new_ids[seen] = len(SPECIAL_WORDS) + np.arange(len(seen))
    text = np.empty(len(tokens) + 2 * sentences.n_rows, np.int32)
    lengths = np.empty(sentences.n_rows, np.int64)
    _pad(offsets, new_ids[tokens], text, lengths)
    return [*SPECIAL_WORDS, *vocabulary.decode(seen)], text[: lengths.sum()], lengths


@kernel
def _pad(offsets: Array, words: Array, text: Array, lengths: Array) -> None:
    size = 0
    for row in range(len(lengths)):
        start = size
        text[size] = BEGIN
        size += 1
        for word in words[offsets[row] : offsets[row + 1]]:
            if word != BEGIN and word != END:
                text[size] = word
                size += 1
        text[size] = END
        size += 1
        lengths[row] = size - start


def _smooth(
    orders: list[Counts], lengths: Array, thresholds: Sequence[int]
) -> tuple[list[Level], list[int]]:
    """The model, and the orders that needed the fallback. Empties `orders`, to save memory."""
    levels: list[Level] = []
    fallen_back = []
    # For each n-gram of the last order: its count, and its row in the model or -1 if it is pruned.
    context_counts, context_rows = np.array([lengths.sum()], np.int32), np.zeros(1, np.int32)
    for n, threshold in enumerate(thresholds, 1):
        ngrams = orders.pop(0)
        adjusted = ngrams.counts.copy()
        if orders:
            _adjust_counts(orders[0], adjusted)
        kept = ngrams.counts > threshold
        if n == 1:
            adjusted[BEGIN] = 0  # It is never predicted.
            kept[: len(SPECIAL_WORDS)] = True
            # Below the unigrams is the uniform distribution.
            lower = np.array([1 / (np.count_nonzero(kept) - 1)], np.float32)
        unlisted = np.maximum(lengths - n + 1, 0).sum() - ngrams.counts.sum()
        discounts = _discounts(adjusted, unlisted)
        if discounts is None and len(adjusted) + unlisted:
            fallen_back.append(n)
        probs, weights = np.empty(len(adjusted), np.float32), np.ones(len(lower), np.float32)
        by_count = np.array([0, *(discounts or FALLBACK_DISCOUNTS)])
        _interpolate(ngrams, adjusted, kept, by_count, context_counts, lower, probs, weights)
        if n == 1:
            probs[BEGIN] = 1
        else:
            np.log(weights[context_rows >= 0], out=levels[-1].backoffs)
        levels.append(_level(ngrams, probs, kept, context_rows))
        lower, context_counts = probs, ngrams.counts
        context_rows = np.where(kept, np.cumsum(kept, dtype=np.int32) - 1, -1)
    return levels, fallen_back


def _level(ngrams: Counts, probs: Array, kept: Array, context_rows: Array) -> Level:
    log_probs = np.log(np.minimum(probs[kept], 1))
    contexts = context_rows[ngrams.contexts[kept]]
    return Level(contexts, ngrams.words[kept], log_probs, np.zeros(len(log_probs), np.float32))


def _discounts(adjusted: Array, unlisted: int) -> tuple[float, ...] | None:
    """The discounts for counts of 1, 2 and more, if the counts of counts give usable ones."""
    having = {count: int(np.count_nonzero(adjusted == count)) for count in (1, 2, 3, 4)}
    having[1] += int(unlisted)
    if not (having[1] and having[2] and having[3]):
        return None
    y = having[1] / (having[1] + 2 * having[2])
    discounts = tuple(k - (k + 1) * y * having[k + 1] / having[k] for k in (1, 2, 3))
    return discounts if min(discounts) > 1e-6 else None  # With none, unseen words are impossible.


@kernel
def _adjust_counts(longer: Counts, counts: Array) -> None:
    """Count each distinct word before an n-gram once. Those that begin with `<s>` stay as is."""
    for i in range(len(longer.counts)):
        counts[longer.suffixes[i]] -= longer.counts[i] - 1


@kernel
def _interpolate(
    ngrams: Counts,
    adjusted: Array,
    kept: Array,
    discounts: Array,
    context_counts: Array,
    lower: Array,
    probs: Array,
    weights: Array,
) -> None:
    """Fill in the n-grams' `probs`, and their contexts' `weights` for the `lower` order.

    A context's n-grams are neighbours. Those not listed occur once, so its own count covers them.
    """
    for i in range(len(probs)):  # In a loop of their own, these scattered reads overlap.
        probs[i] = lower[ngrams.suffixes[i]]
    stop = 0
    while stop < len(probs):
        start, context = stop, ngrams.contexts[stop]
        total, retained = np.float64(context_counts[context]), 0.0
        while stop < len(probs) and ngrams.contexts[stop] == context:
            total -= ngrams.counts[stop] - adjusted[stop]
            retained += kept[stop] * (adjusted[stop] - discounts[min(adjusted[stop], 3)])
            stop += 1
        weight = 1 - retained / total
        weights[context] = weight
        for i in range(start, stop):
            probs[i] = (adjusted[i] - discounts[min(adjusted[i], 3)]) / total + weight * probs[i]
