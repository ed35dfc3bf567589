"""Finds the occurrences of phrase pairs that are consistent with a word alignment.

The definition is symmetric, so the sides may be swapped. Phrases are told apart by 64-bit digests.
"""

from typing import Any

import numpy as np

from slt.core.arrays import Array
from slt.core.intrinsics import mix, prefetch
from slt.core.jit import inline, kernel
from slt.phrases.bitext import BOUNDARY, MAX_TOKENS, Side
from slt.phrases.shards import Shard

INSTANCE = np.dtype(
    [
        ("source", np.uint64),  # digests
        ("target", np.uint64),
        ("pair", np.uint64),
        ("source_start", np.int32),
        ("target_start", np.int32),
        ("source_length", np.uint8),
        ("target_length", np.uint8),
        ("loose", np.bool_),  # a single link, which need not be consistent with the others
    ],
    align=True,
)

_SEED = np.uint64(0x243F6A8885A308D3)
_AHEAD = 8  # positions; the corpus is read in no order, so each read is announced


def find_instances(source: Side, target: Side, shard: Shard, max_length: int) -> Array:
    """INSTANCE records, whose target phrases have up to `max_length` words."""
    positions, shortest, longest = shard
    parts = [np.empty(0, INSTANCE)]
    while len(positions):
        found = np.empty(len(positions) * (longest + 1) + max_length**3, INSTANCE)
        done, count = _find(source, target, positions, shortest, longest, max_length, found)
        parts.append(found[:count])
        positions = positions[done:]
    return parts[1] if len(parts) == 2 else np.concatenate(parts)


def find_loose_instances(source: Side, target: Side, positions: Array) -> Array:
    """A pair of single words for each link of the words at `positions`."""
    links = source.tokens["links"]
    found = np.empty((links[positions + 1] - links[positions]).sum(), INSTANCE)
    _find_loose(source, target, positions, found)
    return found


def with_digests(source: Side, target: Side, instances: Array) -> Array:
    """The same spans, with the digests of other sides' words."""
    instances = instances.copy()
    _digest_again(source, target, instances)
    return instances


@kernel
def _digest_again(source: Side, target: Side, instances: Array) -> None:
    for number in range(len(instances)):
        coming = instances[min(number + _AHEAD, len(instances) - 1)]
        prefetch(source.tokens, np.int64(coming["source_start"]))
        prefetch(target.tokens, np.int64(coming["target_start"]))
        start, end, left, right = spans_of(instances[number])
        _record(instances[number], _digest(source, start, end), start, end, target, left, right)


@kernel
def _find(
    source: Side,
    target: Side,
    positions: Array,
    shortest: int,
    longest: int,
    max_length: int,
    found: Array,
) -> tuple[int, int]:
    """Fill `found` while it is sure to last. Returns the positions done and the records made."""
    count = 0
    for done in range(len(positions)):
        if count + max_length**3 > len(found):
            return done, count
        _announce(source, target, positions, done)
        start = positions[done]
        digest, low, high = _SEED, MAX_TOKENS, -1
        for end in range(start + 1, start + longest + 1):
            if source.tokens[end - 1]["word"] == BOUNDARY:
                break
            digest = mix(digest, source.tokens[end - 1]["word"])
            first, stop = link_range(source, end - 1)
            if first < stop:
                low, high = min(low, source.partners[first]), max(high, source.partners[stop - 1])
            if high - low >= max_length:
                break
            if (
                end - start < shortest
                or high < 0
                or not _links_within(target, low, high, start, end)
            ):
                continue
            left = low
            while high - left < max_length and (left == low or _is_unlinked(target, left)):
                right = high
                while right - left < max_length and (right == high or _is_unlinked(target, right)):
                    _record(found[count], digest, start, end, target, left, right + 1)
                    count += 1
                    right += 1
                left -= 1
    return len(positions), count


@kernel
def _find_loose(source: Side, target: Side, positions: Array, found: Array) -> None:
    count = 0
    for start in positions:
        first, stop = link_range(source, start)
        for partner in source.partners[first:stop]:
            digest = mix(_SEED, source.tokens[start]["word"])
            _record(found[count], digest, start, start + 1, target, partner, partner + 1)
            found[count]["loose"] = True
            count += 1


@inline
def link_range(side: Side, position: int) -> tuple[int, int]:
    """Where in `side.partners` those of a token are."""
    return side.tokens[position]["links"], side.tokens[position + 1]["links"]


@inline
def spans_of(instance: Any) -> tuple[int, int, int, int]:
    """Where the source phrase starts and ends, and the target phrase."""
    start, left = instance["source_start"], instance["target_start"]
    return start, start + instance["source_length"], left, left + instance["target_length"]


@inline
def _announce(source: Side, target: Side, positions: Array, done: int) -> None:
    if done + 3 * _AHEAD < len(positions):
        prefetch(source.tokens, np.int64(positions[done + 3 * _AHEAD]))
        prefetch(source.tokens, np.int64(positions[done + 3 * _AHEAD]) + 5)
        prefetch(source.partners, np.int64(source.tokens[positions[done + 2 * _AHEAD]]["links"]))
        partner = np.int64(source.partners[source.tokens[positions[done + _AHEAD]]["links"]])
        prefetch(target.tokens, partner)
        prefetch(target.tokens, partner + 5)
        partner = np.int64(source.partners[source.tokens[positions[done + _AHEAD // 2]]["links"]])
        prefetch(target.partners, np.int64(target.tokens[partner]["links"]))


@inline
def _is_unlinked(side: Side, position: int) -> bool:
    first, stop = link_range(side, position)
    return first == stop


@inline
def _links_within(side: Side, low: int, high: int, start: int, end: int) -> bool:
    """Whether all partners of the tokens from `low` to `high` lie in `start:end`."""
    for link in range(side.tokens[low]["links"], side.tokens[high + 1]["links"]):
        if not start <= side.partners[link] < end:
            return False
    return True


@inline
def _digest(side: Side, start: int, end: int) -> Any:
    digest = _SEED
    for position in range(start, end):
        digest = mix(digest, side.tokens[position]["word"])
    return digest


@inline
def _record(
    instance: Any, source_digest: Any, start: int, end: int, target: Side, left: int, right: int
) -> None:
    digest = _digest(target, left, right)
    instance["source"], instance["target"] = source_digest, digest
    instance["pair"] = mix(mix(_SEED, source_digest), digest)
    instance["source_start"], instance["source_length"] = start, end - start
    instance["target_start"], instance["target_length"] = left, right - left
    instance["loose"] = False
