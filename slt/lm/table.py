"""A back-off n-gram model as an automaton in flat arrays, and the kernel that walks it.

A state is a context that can still matter: an n-gram that begins a longer one, or that has a
back-off weight. Two histories with the same state score every continuation alike.
"""

from typing import Any, NamedTuple

import numpy as np

from slt.core.arrays import Array
from slt.core.intrinsics import GOLDEN, choose, home_slot, prefetch
from slt.core.jit import inline

UNKNOWN, BEGIN, END = 0, 1, 2
"""The ids of `<unk>`, `<s>` and `</s>` in every model."""

NO_CONTEXT = 0
"""The state of the empty context."""

UNIGRAM = np.dtype([("log_prob", np.float32), ("next", np.int32)])
TRANSITION = np.dtype([("key", np.uint64), ("log_prob", np.float32), ("next", np.int32)])
STATE = np.dtype([("successors", np.uint64), ("backoff", np.float32), ("shorter", np.int32)])


class NgramTable(NamedTuple):
    """Scores are natural logs. `next` is the state of the n-gram's longest suffix that has one."""

    unigrams: Array  # UNIGRAM [words]
    transitions: Array  # TRANSITION, longer n-grams by linear probing; key 0 is a free slot
    states: Array  # STATE; `shorter` is the longest proper suffix that is a state


@inline
def transition_key(state: int, word: int) -> Any:
    return (np.uint64(state) << np.uint64(32)) | np.uint64(word)


@inline
def successor_bit(word: int) -> Any:
    """A word's bit in `STATE.successors`, a filter that spares most probes that would miss."""
    return np.uint64(1) << ((np.uint64(word) * GOLDEN) >> np.uint64(58))


@inline
def find_slot(transitions: Array, key: Any) -> int:
    """The slot that holds `key`, or the free one where it belongs."""
    slot = home_slot(key, len(transitions))
    while transitions[slot]["key"] != key and transitions[slot]["key"] != 0:
        slot = slot + 1 if slot + 1 < len(transitions) else 0
    return slot


@inline
def try_word(table: NgramTable, state: int, word: int) -> tuple[bool, Any, int]:
    """Whether `word` was seen in a state with context, and its transition or else the back-off."""
    context = table.states[state]
    if context["successors"] & successor_bit(word):
        found = table.transitions[find_slot(table.transitions, transition_key(state, word))]
        if found["key"] != 0:
            return True, found["log_prob"], found["next"]
    return False, context["backoff"], context["shorter"]


@inline
def advance(table: NgramTable, state: int, word: int) -> tuple[Any, int]:
    """The log probability of `word` in `state`, and the state after it."""
    backoff = np.float32(0)
    while state != NO_CONTEXT:
        found, log_prob, state = try_word(table, state, word)
        backoff += log_prob
        if found:
            return backoff, state
    unigram = table.unigrams[word]
    return backoff + unigram["log_prob"], unigram["next"]


@inline
def begin_state(table: NgramTable) -> int:
    """The state after `<s>`."""
    return table.unigrams[BEGIN]["next"]


@inline
def prefetch_advance(table: NgramTable, state: int, word: int) -> None:
    """Start loading the transitions that `advance` will read in the two longest contexts."""
    bit = successor_bit(word)
    for _ in range(2):
        context = table.states[state]
        slot = home_slot(transition_key(state, word), len(table.transitions))
        prefetch(table.transitions, choose(context["successors"] & bit != 0, slot, 0))
        state = context["shorter"]
