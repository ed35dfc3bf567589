"""Trains a `WordLexicon`, one target word at a time, so that its weights stay in the cache.

A word's negative examples are sentences in which a search could have chosen it: those with a
source word that it is linked to somewhere. Of these it gets a sample.
"""

from functools import partial
from math import exp, log, sqrt
from typing import Any, NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, frozen, offsets_of
from slt.core.executor import Executor
from slt.core.intrinsics import home_slot, mix, prefetch
from slt.core.jit import inline, kernel
from slt.core.progress import task
from slt.rescoring.word_lexicon import Classifiers

_NEGATIVES_PER_LINK = 20
_MOST_EXAMPLES = 200_000  # for one word
_EPOCHS = 2
_RATE = 0.4  # of AdaGrad
_JOBS = 64
_WEIGHT = np.dtype([("value", np.float32), ("squares", np.float32)])


class _Corpus(NamedTuple):
    bags: Ragged  # by sentence, its distinct source words
    with_source: Ragged  # by word, the sentences that have it
    with_target: Ragged
    linked: Ragged  # by target word, the source words that it is linked to
    link_counts: Array  # for each of `linked.values`
    is_foreign: Array  # bool [sentences]


class _Room(NamedTuple):
    examples: Array  # int64 [sentences], each `sentence << 1 | label`
    taken_by: Array  # int32 [sentences], the last target word that had it as an example
    weights: Array  # _WEIGHT [source words + 2]; the last are the bias and that of foreign text
    touched: Array  # int32 [source words]


def train_classifiers(
    source: Ragged,
    target: Ragged,
    links: Ragged,
    sizes: tuple[int, int],
    is_foreign: Array,
    least_weight: float,
    seed: int,
    executor: Executor,
) -> Classifiers:
    """`sizes` are the vocabularies'. Sentences of a foreign domain have a bias of their own."""
    corpus = _indexed(source, target, links, sizes, is_foreign)
    jobs = [np.arange(first, sizes[1], _JOBS) for first in range(_JOBS)]
    parts = []
    with task("Training the word lexicon", _JOBS) as advance:
        for part in executor.map(partial(_train_words, corpus, least_weight, seed), jobs):
            parts.append(part)
            advance(1)
    biases, targets, sources, weights = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(targets.astype(np.int64) << 32 | sources)
    offsets = offsets_of(np.bincount(targets, minlength=sizes[1]))
    by_word = biases[np.argsort(np.concatenate(jobs))]
    return Classifiers(*map(frozen, (by_word, offsets, sources[order], weights[order])))


def _grouped(groups: Array, members: Array, n_groups: int) -> tuple[Ragged, Array]:
    """Each group's distinct members, and how often each occurs."""
    keys, counts = np.unique(groups.astype(np.int64) << 32 | members, return_counts=True)
    offsets = offsets_of(np.bincount(keys >> 32, minlength=n_groups))
    return Ragged(offsets, keys.astype(np.int32)), counts


def _indexed(
    source: Ragged, target: Ragged, links: Ragged, sizes: tuple[int, int], is_foreign: Array
) -> _Corpus:
    pairs = links.row_numbers()
    linked_sources = source.values[source.offsets[pairs] + (links.values >> 16)]
    linked_targets = target.values[target.offsets[pairs] + (links.values & 0xFFFF)]
    sentences = source.row_numbers()
    return _Corpus(
        _grouped(sentences, source.values, source.n_rows)[0],
        _grouped(source.values, sentences, sizes[0])[0],
        _grouped(target.values, target.row_numbers(), sizes[1])[0],
        *_grouped(linked_targets, linked_sources, sizes[1]),
        is_foreign,
    )


def _train_words(
    corpus: _Corpus, least_weight: float, seed: int, words: Array
) -> tuple[Array, Array, Array, Array]:
    """The words' biases, and the target word, source word and value of each weight kept."""
    n_sentences, n_sources = corpus.bags.n_rows, corpus.with_source.n_rows
    room = _Room(
        np.empty(n_sentences, np.int64),
        np.full(n_sentences, -1, np.int32),
        np.zeros(n_sources + 2, _WEIGHT),
        np.empty(n_sources, np.int32),
    )
    biases, values = np.zeros(len(words), np.float32), np.empty(n_sources, np.float32)
    sources, weights = [room.touched[:0]], [values[:0]]
    for number, word in enumerate(words.tolist()):
        biases[number], kept = _train_word(corpus, word, least_weight, seed, room, values)
        sources.append(room.touched[:kept].copy())
        weights.append(values[:kept].copy())
    targets = np.repeat(words.astype(np.int32), np.fromiter(map(len, sources[1:]), np.int64))
    return biases, targets, np.concatenate(sources), np.concatenate(weights)


@kernel
def _train_word(
    corpus: _Corpus, word: int, least_weight: float, seed: int, room: _Room, values: Array
) -> tuple[float, int]:
    """Gives the bias and the number of weights kept, which begin `room.touched` and `values`."""
    random, weights = mix(mix(0, seed), word), room.weights
    positives = corpus.with_target.values[_span(corpus.with_target, word)]
    size = _choose_examples(corpus, word, random, room)
    bias, foreign = weights[len(weights) - 2], weights[len(weights) - 1]
    bias["value"] = log((len(positives) + 0.5) / (size - len(positives) + 0.5))
    bias["squares"], foreign["value"], foreign["squares"] = 1.0, 0.0, 1.0
    n_touched = 0
    for _ in range(_EPOCHS):
        random = _shuffle(room.examples[:size], random)
        n_touched = _descend(corpus, room.examples[: min(size, _MOST_EXAMPLES)], room, n_touched)
    kept = 0
    for source in room.touched[:n_touched]:
        if abs(weights[source]["value"]) >= least_weight:
            room.touched[kept], values[kept] = source, weights[source]["value"]
            kept += 1
        weights[source]["value"], weights[source]["squares"] = 0.0, 0.0
    return bias["value"], kept


@inline
def _span(rows: Ragged, number: int) -> slice:
    return slice(rows.offsets[number], rows.offsets[number + 1])


@inline
def _choose_examples(corpus: _Corpus, word: int, random: Any, room: _Room) -> int:
    size = 0
    for sentence in corpus.with_target.values[_span(corpus.with_target, word)]:
        room.examples[size], room.taken_by[sentence] = sentence << 1 | 1, word
        size += 1
    for link in range(corpus.linked.offsets[word], corpus.linked.offsets[word + 1]):
        sentences = corpus.with_source.values[_span(corpus.with_source, corpus.linked.values[link])]
        wanted = min(len(sentences), _NEGATIVES_PER_LINK * corpus.link_counts[link])
        random = mix(random, link)
        start = home_slot(random, len(sentences))
        for draw in range(wanted):  # evenly spaced, from a random start
            sentence = sentences[(start + draw * len(sentences) // wanted) % len(sentences)]
            if room.taken_by[sentence] != word:
                room.examples[size], room.taken_by[sentence] = sentence << 1, word
                size += 1
    return size


@inline
def _shuffle(items: Array, random: Any) -> Any:
    for last in range(len(items) - 1, 0, -1):
        random = mix(random, last)
        other = home_slot(random, last + 1)
        items[last], items[other] = items[other], items[last]
    return random


@inline
def _descend(corpus: _Corpus, examples: Array, room: _Room, n_touched: int) -> int:
    """One pass of AdaGrad on the logistic loss. A weight is in use once it has `squares`."""
    weights, bags = room.weights, corpus.bags
    bias, foreign = weights[len(weights) - 2], weights[len(weights) - 1]
    for number in range(len(examples)):
        if number + 8 < len(examples):
            prefetch(bags.offsets, examples[number + 8] >> 1)
            prefetch(bags.values, bags.offsets[examples[number + 4] >> 1])
        sentence, label = examples[number] >> 1, examples[number] & 1
        odds = bias["value"] + foreign["value"] * corpus.is_foreign[sentence]
        for source in bags.values[_span(bags, sentence)]:
            odds += weights[source]["value"]
        error = np.float32(label - 1 / (1 + exp(-odds)))
        _step(bias, error)
        if corpus.is_foreign[sentence]:
            _step(foreign, error)
        for source in bags.values[_span(bags, sentence)]:
            if weights[source]["squares"] == 0:
                room.touched[n_touched], weights[source]["squares"] = source, 1.0
                n_touched += 1
            _step(weights[source], error)
    return n_touched


@inline
def _step(weight: Any, error: Any) -> None:
    weight["squares"] += error * error
    weight["value"] += np.float32(_RATE) * error / sqrt(weight["squares"])
