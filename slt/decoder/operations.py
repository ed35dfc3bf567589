"""Aligned pairs as sequences of operations (Durrani, Schmid and Fraser 2011).

Words that are linked, directly or not, form a cept. Cepts are generated in target order, by a
cursor that moves through the source, leaves gaps and jumps back to them. A source word without a
link is generated as soon as the cursor meets it. An operation is known by a 64-bit key.
"""

from typing import Any, NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, frozen
from slt.core.intrinsics import mix
from slt.core.jit import inline, kernel

MAX_BACK = 7
"""A jump back over more gaps counts as one over so many."""

# The keys of operations without words. That of a jump back over n gaps is `JUMP_FORWARD + n`.
CONTINUE_CEPT, GENERATE_IDENTICAL, INSERT_GAP, JUMP_FORWARD = range(1, 5)
WORDLESS = JUMP_FORWARD + MAX_BACK + 1

# A move of the cursor is a byte. Its operations come in the order of these parts.
LEAVES_GAP, FORWARD, BACK, SKIPS = 1, 2, 8, 4
MOVES = BACK * (MAX_BACK + 1)
MOVE_PARTS = 4

SHAPE = np.dtype(
    [
        (
            "first_word",
            np.uint32,
        ),  # These three locate the operations, as they do an option's words.
        ("length", np.uint16),
        ("kind", np.uint8),
        ("deletions", np.uint8),
        ("gaps", np.uint16),
        ("open_gaps", np.uint16),
        ("gap_width", np.uint16),
        ("opens_gap", np.bool_),  # whether the first operation inserts one
        ("ends_inside", np.bool_),  # whether the cursor stops short of the end
    ]
)
"""What a phrase pair's operations are like, whatever its words."""

_SOURCE_WORD = np.dtype(
    [
        ("key", np.uint64),  # of its cept, if it is the first word
        ("first", np.int32),  # of its cept, or -1
        ("next", np.int32),  # of its cept, or -1
        ("targets", np.int32),  # how many its cept has, if it is the first word
        ("done", np.bool_),
    ],
    align=True,
)
_CURSOR = np.dtype(
    [(name, np.int64) for name in ("at", "frontier", "first_open", "open_gaps", "written")]
)
_SOURCE_SEED, _TARGET_SEED = 1 << 40, 1 << 41


class Operations(NamedTuple):
    offsets: Array  # int64 [pairs + 1]
    keys: Array  # uint64
    is_copy: Array  # bool, as `keys`: whether it generates one word from the same word
    shapes: Array  # SHAPE [pairs], not yet located


@inline
def move(leaves_gap: bool, forward: bool, back: int, skips: bool) -> int:
    """Insert a gap, jump to the frontier, jump `back` gaps from the right, and insert a gap."""
    return LEAVES_GAP * leaves_gap + FORWARD * forward + BACK * min(back, MAX_BACK) + SKIPS * skips


@inline
def move_part(code: int, part: int) -> int:
    """The key of one of a move's operations, or 0 if it lacks that part."""
    if part == 1:
        return JUMP_FORWARD if code & FORWARD else 0
    if part == 2:
        return JUMP_FORWARD + code // BACK if code >= BACK else 0
    return INSERT_GAP if code & (SKIPS if part else LEAVES_GAP) else 0


@inline
def gaps_of(code: int) -> int:
    return (code & LEAVES_GAP != 0) + (code & SKIPS != 0)


def convert(source: Ragged, target: Ragged, links: Ragged) -> Operations:
    """Words are uint64 symbols, and each link is `source position << 16 | target position`."""
    most = (MOVE_PARTS + 1) * len(source.values) + len(target.values)
    found = Operations(
        np.zeros(source.n_rows + 1, np.int64),
        np.empty(most, np.uint64),
        np.zeros(most, np.bool_),
        np.zeros(source.n_rows, SHAPE),
    )
    words = np.zeros(source.lengths.max(initial=0), _SOURCE_WORD)
    owners = np.zeros(target.lengths.max(initial=0), np.int32)
    links = links._replace(values=links.values.astype(np.uint32))
    source, target, links = (Ragged(*map(frozen, side)) for side in (source, target, links))
    _convert(source, target, links, words, owners, np.zeros(1, _CURSOR), found)
    count = found.offsets[-1]
    return found._replace(keys=found.keys[:count].copy(), is_copy=found.is_copy[:count].copy())


@kernel
def _convert(
    source: Ragged,
    target: Ragged,
    links: Ragged,
    all_words: Array,
    all_owners: Array,
    cursors: Array,
    found: Operations,
) -> None:
    cursor = cursors[0]
    for pair in range(len(found.shapes)):
        shape = found.shapes[pair]
        sources = source.values[source.offsets[pair] : source.offsets[pair + 1]]
        targets = target.values[target.offsets[pair] : target.offsets[pair + 1]]
        words, owners = all_words[: len(sources)], all_owners[: len(targets)]
        _find_cepts(links.values[links.offsets[pair] : links.offsets[pair + 1]], words, owners)
        _name_cepts(sources, targets, words, owners)
        cursor["at"] = cursor["frontier"] = cursor["first_open"] = cursor["open_gaps"] = 0
        _generate_unlinked(words, cursor, shape, found)
        for position in range(len(targets)):
            word = owners[position]
            if word < 0:
                _write(cursor, found, mix(_TARGET_SEED, targets[position]))
            elif not words[word]["done"]:
                is_alone = words[word]["next"] < 0 and words[word]["targets"] == 1
                _move_to(words, word, cursor, shape, found)
                found.is_copy[cursor["written"]] = is_alone and sources[word] == targets[position]
                _generate_cept(words, word, cursor, shape, found)
        first, found.offsets[pair + 1] = found.offsets[pair], cursor["written"]
        shape["opens_gap"] = first < cursor["written"] and found.keys[first] == INSERT_GAP
        shape["ends_inside"] = cursor["at"] < len(words)


@inline
def _find_cepts(links: Array, words: Array, owners: Array) -> None:
    """Join linked words by union and find. Each then leads to its cept's first source word."""
    owners[:] = -1
    for word in words:
        word["first"], word["next"], word["targets"], word["done"] = -1, -1, 0, False
    for link in links:
        source, target = np.int64(link >> 16), np.int64(link & 0xFFFF)
        if source >= len(words) or target >= len(owners):
            raise ValueError("a link points outside its pair")
        if words[source]["first"] < 0:
            words[source]["first"] = source
        if owners[target] < 0:
            owners[target] = source
        one, other = _first(words, source), _first(words, owners[target])
        words[max(one, other)]["first"] = min(one, other)


@inline
def _first(words: Array, position: Any) -> Any:
    while words[position]["first"] != position:
        position = words[position]["first"]
    return position


@inline
def _name_cepts(sources: Array, targets: Array, words: Array, owners: Array) -> None:
    """Chain each cept's source words, and give the first of them the cept's key."""
    for position in range(len(words)):
        words[position]["key"] = mix(_SOURCE_SEED, sources[position])
    for position in range(len(words) - 1, -1, -1):
        if 0 <= words[position]["first"] < position:
            first = words[_first(words, position)]
            words[position]["next"], first["next"] = first["next"], position
            first["key"] = mix(first["key"], sources[position])
    for position in range(len(owners)):
        if owners[position] >= 0:
            owners[position] = _first(words, owners[position])
            first = words[owners[position]]
            first["key"] = mix(mix(first["key"], _TARGET_SEED), targets[position])
            first["targets"] += 1


@inline
def _generate_cept(words: Array, word: int, cursor: Any, shape: Any, found: Operations) -> None:
    key = words[word]["key"]
    while word >= 0:
        _move_to(words, word, cursor, shape, found)
        _generate(words, key, cursor, shape, found)
        _generate_unlinked(words, cursor, shape, found)
        word, key = words[word]["next"], np.uint64(CONTINUE_CEPT)


@inline
def _generate_unlinked(words: Array, cursor: Any, shape: Any, found: Operations) -> None:
    while cursor["at"] < len(words) and words[cursor["at"]]["first"] < 0:
        shape["deletions"] += 1
        _generate(words, words[cursor["at"]]["key"], cursor, shape, found)


@inline
def _generate(words: Array, key: Any, cursor: Any, shape: Any, found: Operations) -> None:
    """Cover the source word at the cursor."""
    _write(cursor, found, key)
    shape["open_gaps"] += cursor["open_gaps"]
    shape["gap_width"] += cursor["at"] - cursor["first_open"]
    words[cursor["at"]]["done"] = True
    cursor["at"] += 1
    cursor["frontier"] = max(cursor["frontier"], cursor["at"])
    while cursor["first_open"] < len(words) and words[cursor["first_open"]]["done"]:
        cursor["first_open"] += 1


@inline
def _move_to(words: Array, to: int, cursor: Any, shape: Any, found: Operations) -> None:
    at, frontier, back = cursor["at"], cursor["frontier"], 0
    if to == at:
        return
    for position in range(to + 1, frontier):
        back += words[position]["done"] and not words[position - 1]["done"]
    behind, skips = at < frontier, to > 0 and not words[to - 1]["done"]
    code = move(behind and not words[at]["done"], behind and at < to, back, skips)
    for part in range(MOVE_PARTS):
        if move_part(code, part):
            _write(cursor, found, np.uint64(move_part(code, part)))
    shape["gaps"] += gaps_of(code)
    cursor["open_gaps"] += gaps_of(code) - (back > 0)
    cursor["at"] = to


@inline
def _write(cursor: Any, found: Operations, key: Any) -> None:
    found.keys[cursor["written"]] = key
    cursor["written"] += 1
