"""Kernels of a Gibbs sampler for an HMM with fertility (Östling and Tiedemann 2016).

Each token of the *emitted* side links to one token of the *given* side, or to none. A sweep visits
all tokens of one emitted word together. Their lexical counts are then one dense vector over the
given vocabulary, made from their links, so that no table of word pairs is ever stored or searched.
"""

from typing import Any, NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.core.intrinsics import mix, prefetch
from slt.core.jit import inline, kernel

MAX_WORDS = 254
"""The longest sentence: a position is a byte."""
NULL = 255
"""The link of a token that translates nothing."""
NO_JUMP = 256
"""The index of a jump of width 0."""
FERTILITIES = 8
"""The last class holds all higher fertilities too."""

OCCURRENCE = np.dtype(
    [
        ("token", np.uint32),  # its index in the emitted side
        ("given_start", np.uint32),  # the index of its pair's first given token
        ("partner", np.uint32),  # the word that it links to; the last id stands for none
        ("given_length", np.uint8),
        ("position", np.uint8),
        ("length", np.uint8),
    ],
    align=True,
)
_LOOKAHEAD = 8


class State(NamedTuple):
    """The links of one direction, and the counts that follow from them at every moment."""

    occurrences: Array  # OCCURRENCE [emitted tokens], grouped by word
    word_offsets: Array  # int64 [emitted words + 1], into `occurrences`
    given: Array  # uint32 [given tokens]: their words
    links: Array  # uint8 [emitted tokens]: a given position, or NULL
    fertility: Array  # uint8 [given tokens]: how many tokens link to each
    totals: Array  # float64 [given words + 1]: links to each word, plus the prior's mass
    counts: Array  # float32 [given words + 1]: links from the word in hand; zeros between words


class Factors(NamedTuple):
    """The parts of the model that are estimated before each sweep."""

    jumps: Array  # float32 [2 * NO_JUMP]: the probability of each width
    gains: Array  # float32 [given words, FERTILITIES]: p(fertility + 1) / p(fertility)
    appeals: Array  # float32 [given tokens]: gain / total, renewed when the token's links change
    opposite: Array  # uint8 [given tokens]: the other direction's links
    agreement: float  # multiplies the odds of a link that the other direction has too
    null_odds: float
    prior: float  # the pseudo-count of each pair of words


@kernel
def start_links(given: Ragged, emitted: Ragged, state: State, cursors: Array, seed: int) -> None:
    """Fill `state` with random links. `cursors` starts as a copy of its word offsets."""
    for row in range(len(given.offsets) - 1):
        given_start, start = given.offsets[row], emitted.offsets[row]
        given_length, length = (
            given.offsets[row + 1] - given_start,
            emitted.offsets[row + 1] - start,
        )
        for position in range(length):
            token = start + position
            word = emitted.values[token]
            occurrence = state.occurrences[cursors[word]]
            cursors[word] += 1
            occurrence["token"], occurrence["given_start"] = token, given_start
            occurrence["position"], occurrence["length"] = position, length
            occurrence["given_length"] = given_length
            _link(state, occurrence, int(_uniform(seed, token) * given_length))
            state.counts[occurrence["partner"]] = 0


@kernel
def sweep(state: State, factors: Factors, first: int, last: int, sums: Array, seed: int) -> None:
    """Draw anew the links of the emitted words from `first` up to `last`."""
    occurrences = state.occurrences
    for word in range(first, last):
        start, stop = state.word_offsets[word], state.word_offsets[word + 1]
        for at in range(start, stop):
            state.counts[occurrences[at]["partner"]] += 1
        for at in range(start, stop):
            _prefetch_pair(state, factors, occurrences[min(at + _LOOKAHEAD, len(occurrences) - 1)])
            occurrence = occurrences[at]
            link = state.links[occurrence["token"]]
            _count(state, occurrence, link, -1)
            _renew(state, factors, occurrence, link)
            threshold = np.float32(_weigh(state, factors, occurrence, sums) * _uniform(seed, at))
            choice = 0
            for candidate in range(occurrence["given_length"]):
                choice += sums[candidate] <= threshold
            _renew(state, factors, occurrence, _link(state, occurrence, choice))
        for at in range(start, stop):
            state.counts[occurrences[at]["partner"]] = 0


@inline
def _weigh(state: State, factors: Factors, occurrence: Array, sums: Array) -> float:
    """Put running sums of the odds of each link in `sums`. Return the total, with that of NULL."""
    start, length = np.int64(occurrence["given_start"]), np.int64(occurrence["given_length"])
    before, after = _neighbouring_links(state.links, occurrence)
    words, appeals = state.given[start:], factors.appeals[start:]
    opposite, position = factors.opposite[start:], occurrence["position"]
    arriving, leaving = factors.jumps[NO_JUMP - before :], NO_JUMP + after
    prior, agreement = np.float32(factors.prior), np.float32(factors.agreement)
    total = np.float32(0)
    for link in range(length):
        odds = (state.counts[words[link]] + prior) * appeals[link]
        odds *= arriving[link] * factors.jumps[np.uint64(leaving - link)]
        odds *= agreement if opposite[link] == position else np.float32(1)
        total += odds
        sums[link] = total
    null = (state.counts[-1] + prior) / state.totals[-1] * factors.jumps[leaving - before]
    return total + factors.null_odds * null


@inline
def _neighbouring_links(links: Array, occurrence: Array) -> tuple[Any, Any]:
    """The nearest links on each side that are not NULL, or else the ends of the given sentence."""
    position = np.int64(occurrence["position"])
    sentence = links[occurrence["token"] - position :]
    left, right = position - 1, position + 1
    while left >= 0 and sentence[left] == NULL:
        left -= 1
    while right < occurrence["length"] and sentence[right] == NULL:
        right += 1
    after = sentence[right] if right < occurrence["length"] else occurrence["given_length"]
    return np.int64(sentence[left]) if left >= 0 else -1, np.int64(after)


@inline
def _link(state: State, occurrence: Array, choice: int) -> int:
    """A choice past the end of the given sentence is NULL."""
    if choice < occurrence["given_length"]:
        link, occurrence["partner"] = choice, state.given[occurrence["given_start"] + choice]
    else:
        link, occurrence["partner"] = NULL, len(state.counts) - 1
    state.links[occurrence["token"]] = link
    _count(state, occurrence, link, 1)
    return link


@inline
def _count(state: State, occurrence: Array, link: int, change: int) -> None:
    state.counts[occurrence["partner"]] += np.float32(change)
    state.totals[occurrence["partner"]] += change
    if link != NULL:
        state.fertility[occurrence["given_start"] + link] += change


@inline
def _renew(state: State, factors: Factors, occurrence: Any, link: int) -> None:
    if link != NULL:
        _set_appeal(state, factors, occurrence["given_start"] + link)


@inline
def _set_appeal(state: State, factors: Factors, token: int) -> None:
    word = state.given[token]
    gain = factors.gains[word, min(state.fertility[token], FERTILITIES - 1)]
    factors.appeals[token] = gain / np.float32(state.totals[word])


@kernel
def set_appeals(state: State, factors: Factors) -> None:
    for token in range(len(state.given)):
        _set_appeal(state, factors, token)


@inline
def _prefetch_pair(state: State, factors: Factors, occurrence: Array) -> None:
    start = np.int64(occurrence["given_start"])
    prefetch(state.links, np.int64(occurrence["token"]))
    prefetch(state.given, start)
    prefetch(factors.appeals, start)
    for link in occurrence["given_length"] // 2, occurrence["given_length"] - 1:
        prefetch(state.given, start + link)
        prefetch(factors.appeals, start + link)
    prefetch(state.fertility, start)
    prefetch(factors.opposite, start)


@inline
def _uniform(seed: int, counter: int) -> float:
    """A number in [0, 1) that depends on nothing but the arguments."""
    return np.int64(mix(mix(mix(seed, counter), 0), 0) >> np.uint64(11)) * 2.0**-53


@kernel
def tally(given: Ragged, emitted: Ragged, state: State, jumps: Array, fertilities: Array) -> None:
    """Count the jumps of each width, and how often each given word has each fertility."""
    for row in range(len(given.offsets) - 1):
        before = -1
        for link in state.links[emitted.offsets[row] : emitted.offsets[row + 1]]:
            jumps[NO_JUMP + link - before] += link != NULL
            before = before if link == NULL else link
        if before >= 0:
            jumps[NO_JUMP + given.offsets[row + 1] - given.offsets[row] - before] += 1
    for token in range(len(state.given)):
        fertilities[state.given[token], min(state.fertility[token], FERTILITIES - 1)] += 1


@kernel
def elect(samples: Array, first: int, winners: Array, votes: Array) -> None:
    """The commonest link of each token from `first` on; of equals, the one to get there first.

    `samples` is [sample, token], and `votes` has a zero for every byte.
    """
    for token in range(len(winners)):
        most = 0
        for sample in range(len(samples)):
            link = samples[sample, first + token]
            votes[link] += 1
            if votes[link] > most:
                most, winners[token] = votes[link], link
        for sample in range(len(samples)):
            votes[samples[sample, first + token]] = 0
