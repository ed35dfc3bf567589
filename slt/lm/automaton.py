"""Turns a prefix tree of n-grams into an `NgramTable`, and a table back into n-grams."""

from collections.abc import Iterator, Sequence

import numpy as np

from slt.core.arrays import Array, frozen
from slt.core.intrinsics import home_slot, prefetch
from slt.core.jit import inline, kernel
from slt.lm.keys import AHEAD
from slt.lm.table import (
    NO_CONTEXT,
    STATE,
    TRANSITION,
    UNIGRAM,
    NgramTable,
    advance,
    find_slot,
    prefetch_advance,
    successor_bit,
    transition_key,
)
from slt.lm.trie import Level, Ngrams

_SLOTS_PER_NGRAM = 2
_BATCH = 1 << 16


def build_table(levels: Sequence[Level]) -> NgramTable:
    """Short and likely n-grams come first: they get their home slots, and neighbouring states."""
    has_state = [_has_state(levels, number) for number in range(len(levels))]
    n_transitions = sum(len(level.words) for level in levels[1:])
    table = NgramTable(
        np.zeros(len(levels[0].words), UNIGRAM),
        np.zeros(_SLOTS_PER_NGRAM * n_transitions + 1, TRANSITION),
        np.zeros(1 + sum(map(np.count_nonzero, has_state)), STATE),
    )
    n_states = 1
    states = np.array([NO_CONTEXT], np.int32)  # [n-grams of the last level]
    joint = np.zeros(1, np.float32)  # the log probability of each of them as a whole
    for level, stateful in zip(levels, has_state, strict=True):
        joint = joint.take(level.contexts) + level.log_probs
        sources, states = states, np.zeros(len(joint), np.int32)
        ranking = _likeliest_first(joint)
        for start in range(0, len(ranking), _BATCH):
            rows = ranking[start : start + _BATCH].astype(np.intp)
            new = rows[stateful.take(rows)]
            states[new] = np.arange(n_states, n_states + len(new))
            table.states["backoff"][n_states : n_states + len(new)] = level.backoffs.take(new)
            n_states += len(new)
            columns = level.words.take(rows), level.log_probs.take(rows), states.take(rows)
            _add_ngrams(table, sources.take(level.contexts.take(rows)), *columns)
    return NgramTable(*map(frozen, table))


def list_levels(table: NgramTable, order: int) -> Iterator[Level]:
    """The n-grams of each order in turn, sorted by their word ids."""
    transitions = table.transitions[table.transitions["key"] != 0]
    sources = (transitions["key"] >> 32).astype(np.int32)
    # A state belongs to the shortest n-gram that leads to it.
    claimed = np.arange(len(table.states)) == NO_CONTEXT
    entries = table.unigrams
    contexts, words = np.zeros(len(entries), np.int32), np.arange(len(entries), dtype=np.int32)
    for length in range(1, order + 1):
        targets = entries["next"]
        owners = np.flatnonzero(~claimed[targets])
        backoffs = np.zeros(len(entries), np.float32)
        backoffs[owners] = table.states["backoff"][targets[owners]]
        yield Level(contexts, words, entries["log_prob"].copy(), backoffs)
        if length < order:
            claimed[targets] = True
            owner_of = np.full(len(table.states), -1, np.int64)
            owner_of[targets[owners]] = owners
            entries = transitions[(owner_of >= 0)[sources]]
            contexts, words = owner_of[entries["key"] >> 32], entries["key"].astype(np.int32)
            rows = np.argsort(contexts << 32 | words)
            entries, contexts, words = entries[rows], contexts[rows].astype(np.int32), words[rows]


def list_ngrams(table: NgramTable, order: int) -> Iterator[Ngrams]:
    """`list_levels`, with each n-gram's words in full."""
    words = np.empty((1, 0), np.int32)
    for level in list_levels(table, order):
        words = np.column_stack([words[level.contexts], level.words])
        yield Ngrams(words, level.log_probs, level.backoffs)


def _has_state(levels: Sequence[Level], number: int) -> Array:
    if number == len(levels) - 1:
        return np.zeros(len(levels[number].words), np.bool_)
    matters = levels[number].backoffs != 0
    matters[levels[number + 1].contexts] = True
    return matters


def _likeliest_first(log_probs: Array) -> Array:
    # Positive floats sort as their bits do, and sorting integers is far quicker than `argsort`.
    keys = np.abs(log_probs).view(np.uint32).astype(np.uint64)
    keys <<= 32
    keys |= np.arange(len(keys), dtype=np.uint32)
    keys.sort()
    return keys.astype(np.uint32)


@kernel
def _add_ngrams(
    table: NgramTable, sources: Array, words: Array, log_probs: Array, states: Array
) -> None:
    """Add n-grams of one order, once all shorter ones are in. State 0 means that one has none."""
    for i in range(len(words)):
        if i + 2 * AHEAD < len(words):
            prefetch(table.states, sources[i + 2 * AHEAD])
        if i + AHEAD < len(words):
            source, word = sources[i + AHEAD], words[i + AHEAD]
            key = transition_key(source, word)
            prefetch(table.transitions, home_slot(key, len(table.transitions)))
            prefetch(table.states, table.states[source]["shorter"])
        if i + AHEAD // 2 < len(words):
            source, word = sources[i + AHEAD // 2], words[i + AHEAD // 2]
            prefetch_advance(table, table.states[source]["shorter"], word)
        if sources[i] == NO_CONTEXT:
            table.unigrams[words[i]]["log_prob"] = log_probs[i]
            table.unigrams[words[i]]["next"] = states[i]
        else:
            _add_transition(table, sources[i], words[i], log_probs[i], states[i])


@inline
def _add_transition(table: NgramTable, source: int, word: int, log_prob: float, state: int) -> None:
    context = table.states[source]
    backed_off, suffix_state = advance(table, context["shorter"], word)
    if state != NO_CONTEXT:
        table.states[state]["shorter"] = suffix_state
    key = transition_key(source, word)
    transition = table.transitions[find_slot(table.transitions, key)]
    transition["key"] = key
    transition["log_prob"] = context["backoff"] + backed_off if np.isnan(log_prob) else log_prob
    transition["next"] = suffix_state if state == NO_CONTEXT else state
    context["successors"] |= successor_bit(word)
