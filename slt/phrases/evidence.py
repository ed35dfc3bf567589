"""What the links in and around an occurrence say of its phrase pair."""

from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.intrinsics import mix, prefetch
from slt.core.jit import inline, kernel
from slt.lm.keys import KeyNumbers
from slt.phrases.bitext import Side
from slt.phrases.instances import link_range, spans_of
from slt.phrases.orientations import add_orientations, no_orientations

_OBSERVATION = np.dtype([("alignment", np.uint64), ("lexical", np.float32, 2)])
_AHEAD = 8


class Evidence(NamedTuple):
    """A row for each phrase pair."""

    typical: Array  # int32, an instance with the pair's most frequent word alignment
    alignments: Array  # uint64, a digest of that alignment
    lexical: Array  # float32 [pairs, 2], the log weights of the source and of the target
    orientations: Array  # int32 [pairs, 6 or 8], counts of backward then forward `MSD` or `MSLR`


def gather_evidence(
    source: Side,
    target: Side,
    instances: Array,
    pair_of: Array,
    n_pairs: int,
    hierarchical: bool = False,
) -> Evidence:
    """`pair_of` numbers the pair of each instance, or is negative to pass over it."""
    chosen = np.flatnonzero(pair_of >= 0)
    instances, pair_of = instances.take(chosen), pair_of[chosen]
    seen, variants = np.empty(len(chosen), _OBSERVATION), np.empty(len(chosen), np.uint64)
    orientations = no_orientations(n_pairs, hierarchical)
    _observe(source, target, instances, pair_of, seen, variants, orientations)

    variant_of, examples = KeyNumbers(len(variants)).add(variants)
    votes = np.bincount(variant_of)[variant_of]
    best = np.full((n_pairs, 2), -1, np.int64)
    _elect(source, target, instances, pair_of, examples, votes, best)
    lexical = np.stack([seen["lexical"][best[:, side], side] for side in (0, 1)], axis=1)
    return Evidence(chosen[best[:, 1]], seen["alignment"][best[:, 1]], lexical, orientations)


def list_links(source: Side, instances: Array) -> Ragged:
    """The links inside each instance, in the form of `Rows.alignments`."""
    lengths = np.empty(len(instances), np.int64)
    room = instances["source_length"].astype(np.int64) @ instances["target_length"]
    links = np.empty(room, np.uint16)
    _list_links(source, instances, lengths, links)
    return Ragged(offsets_of(lengths), links[: lengths.sum()])


@kernel
def _list_links(source: Side, instances: Array, lengths: Array, links: Array) -> None:
    count = 0
    for number in range(len(instances)):
        start, end, left, right = spans_of(instances[number])
        before = count
        for position in range(start, end):
            first, stop = link_range(source, position)
            for partner in source.partners[first:stop]:
                if left <= partner < right:
                    links[count] = (position - start) << 8 | (partner - left)
                    count += 1
        lengths[number] = count - before


@kernel
def _observe(
    source: Side,
    target: Side,
    instances: Array,
    pair_of: Array,
    seen: Array,
    variants: Array,
    orientations: Array,
) -> None:
    for number in range(len(instances)):
        if number + 2 * _AHEAD < len(instances):
            start, end, left, right = spans_of(instances[number + 2 * _AHEAD])
            prefetch(source.tokens, np.int64(start - 1))
            prefetch(source.tokens, np.int64(end))
            prefetch(target.tokens, np.int64(left))
            start = instances[number + _AHEAD]["source_start"]
            prefetch(source.partners, np.int64(source.tokens[start]["links"]))
        start, end, left, right = spans_of(instances[number])
        digest = np.uint64(0)
        for position in range(start, end):
            first, stop = link_range(source, position)
            for link in range(first, stop):
                if left <= source.partners[link] < right:
                    digest = mix(digest, (position - start) << 8 | (source.partners[link] - left))
        seen[number]["alignment"] = digest
        seen[number]["lexical"][0] = _lexical_weight(source, start, end)
        seen[number]["lexical"][1] = _lexical_weight(target, left, right)
        variants[number] = mix(instances[number]["pair"], digest)
        if instances[number]["loose"]:  # Its weights depend on links outside it.
            for side in range(2):
                bits = np.float32(seen[number]["lexical"][side]).view(np.uint32)
                variants[number] = mix(variants[number], bits)
        add_orientations(source, target, instances[number], orientations[pair_of[number]])


@inline
def _lexical_weight(side: Side, start: int, end: int) -> float:
    total = 0.0
    for position in range(start, end):
        total += side.tokens[position]["lexical"]
    return total


@kernel
def _elect(
    source: Side,
    target: Side,
    instances: Array,
    pair_of: Array,
    candidates: Array,
    votes: Array,
    best: Array,
) -> None:
    """Choose each pair's most frequent alignment. As in Moses, ties differ by side."""
    for new in candidates:
        for side in range(2):
            old = best[pair_of[new], side]
            if old < 0 or votes[new] > votes[old]:
                best[pair_of[new], side] = new
            elif votes[new] == votes[old] and not instances[new]["loose"]:
                start, end, left, right = spans_of(instances[new])
                old_start, _, old_left, _ = spans_of(instances[old])
                if side == 0:
                    later = _sorts_later(source, start, left, old_start, old_left, end - start)
                else:
                    later = _sorts_later(target, left, start, old_left, old_start, right - left)
                best[pair_of[new], side] = new if later else old


@inline
def _sorts_later(
    side: Side, start: int, origin: int, other_start: int, other_origin: int, length: int
) -> bool:
    """Compare two phrases' lists of partners, word by word, each counted from its origin."""
    for word in range(length):
        first, stop = link_range(side, start + word)
        other, other_stop = link_range(side, other_start + word)
        for link in range(min(stop - first, other_stop - other)):
            ahead = (
                side.partners[first + link] - origin - side.partners[other + link] + other_origin
            )
            if ahead != 0:
                return bool(ahead > 0)
        if stop - first != other_stop - other:
            return stop - first > other_stop - other
    return False
