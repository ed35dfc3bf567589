"""Kernels that compare the hypotheses of a segment with its references.

Both are rows of unit ids: words, or characters for chrF. A unit that no reference has may be -1.
In every kernel, segment `i` has hypotheses `lists[i]` to `lists[i + 1]` and references `groups[i]`
to `groups[i + 1]`, and each hypothesis gets a row of `statistics`, which starts as zeros.
"""

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.core.jit import inline, kernel, subroutine
from slt.evaluation.formulas import (
    BLEU_ORDER,
    CHRF_ORDER,
    COUNTS,
    LENGTH,
    REFERENCE_LENGTH,
    chrf,
)

_NGRAM = np.dtype([("key", "i8"), ("allowed", "i4"), ("seen", "i4"), ("seen_in", "i8")], align=True)
_FREE, _ROOT = 0, -1


def new_table(most_units: int) -> Array:
    """Room for the n-grams of one segment's references, as a trie in a hash table."""
    return np.zeros(4 * CHRF_ORDER * most_units + 2, _NGRAM)


@inline
def _span(rows: Ragged, number: int) -> slice:
    return slice(rows.offsets[number], rows.offsets[number + 1])


@inline
def _find(table: Array, prefix: int, unit: int) -> tuple[int, int]:
    """The slot where an n-gram is or would be, and its key. `prefix` is a slot or `_ROOT`."""
    key, mask = ((prefix + 2) << 32) + unit + 1, len(table) - 1
    slot = (key * 0x2545F4914F6CDD1D >> 36) & mask
    while table[slot]["key"] != key and table[slot]["key"] != _FREE:
        slot = (slot + 1) & mask
    return slot, key


@inline
def _count(table: Array, slot: int, sentence: int) -> int:
    """Note one more occurrence, and return how many the sentence has had."""
    ngram = table[slot]
    ngram["seen"] = ngram["seen"] + 1 if ngram["seen_in"] == sentence else 1
    ngram["seen_in"] = sentence
    return ngram["seen"]


@subroutine
def _index(room: Array, references: Ragged, first: int, end: int, order: int) -> int:
    """Note the most times that each n-gram occurs in any one reference, in `room[:result]`."""
    size = 2
    while size < 2 * order * (references.offsets[end] - references.offsets[first]):
        size *= 2
    table = room[:size]
    for slot in range(size):
        table[slot]["key"], table[slot]["allowed"], table[slot]["seen_in"] = _FREE, 0, 0
    for number in range(first, end):
        units = references.values[_span(references, number)]
        for start in range(len(units)):
            slot = _ROOT
            for position in range(start, min(start + order, len(units))):
                slot, key = _find(table, slot, units[position])
                table[slot]["key"] = key
                table[slot]["allowed"] = max(table[slot]["allowed"], _count(table, slot, ~number))
    return size


@subroutine
def _add_matches(table: Array, units: Array, number: int, matches: Array) -> None:
    """Add the clipped matches of hypothesis `number` to `matches` [orders]."""
    for start in range(len(units)):
        slot = _ROOT
        for order in range(min(len(matches), len(units) - start)):
            slot, key = _find(table, slot, units[start + order])
            if table[slot]["key"] != key:
                break
            matches[order] += _count(table, slot, number + 1) <= table[slot]["allowed"]


@kernel
def bleu_statistics(
    hypotheses: Ragged,
    lists: Array,
    references: Ragged,
    groups: Array,
    room: Array,
    statistics: Array,
) -> None:
    for segment in range(len(lists) - 1):
        first, end = groups[segment], groups[segment + 1]
        table = room[: _index(room, references, first, end, BLEU_ORDER)]
        for number in range(lists[segment], lists[segment + 1]):
            units, row = hypotheses.values[_span(hypotheses, number)], statistics[number]
            row[LENGTH] = len(units)
            row[REFERENCE_LENGTH] = _closest_length(references, first, end, len(units))
            _add_matches(table, units, number, row[COUNTS : COUNTS + BLEU_ORDER])
            for order in range(BLEU_ORDER):
                row[COUNTS + BLEU_ORDER + order] = max(len(units) - order, 0)


@inline
def _closest_length(references: Ragged, first: int, end: int, length: int) -> int:
    """Of two that are equally close, the shorter."""
    best = len(references.values[_span(references, first)])
    for number in range(first + 1, end):
        other = len(references.values[_span(references, number)])
        nearer = abs(best - length) - abs(other - length)
        if nearer > 0 or (nearer == 0 and other < best):
            best = other
    return best


@kernel
def chrf_statistics(
    hypotheses: Ragged,
    lists: Array,
    references: Ragged,
    groups: Array,
    room: Array,
    trial: Array,
    statistics: Array,
) -> None:
    """Each hypothesis is held to the reference that suits it best. `trial` is a spare row."""
    for segment in range(len(lists) - 1):
        for reference in range(groups[segment], groups[segment + 1]):
            table = room[: _index(room, references, reference, reference + 1, CHRF_ORDER)]
            wanted = len(references.values[_span(references, reference)])
            for number in range(lists[segment], lists[segment + 1]):
                units, row = hypotheses.values[_span(hypotheses, number)], statistics[number]
                trial[LENGTH], trial[REFERENCE_LENGTH] = len(units), wanted
                for order in range(CHRF_ORDER):
                    at = COUNTS + 3 * order
                    trial[at] = max(len(units) - order, 0) if wanted > order else 0
                    trial[at + 1], trial[at + 2] = max(wanted - order, 0), 0
                _add_matches(table, units, number, trial[COUNTS + 2 :: 3])
                if reference == groups[segment] or chrf(trial) > chrf(row):
                    for column in range(len(row)):
                        row[column] = trial[column]


@kernel
def wer_statistics(
    hypotheses: Ragged,
    lists: Array,
    references: Ragged,
    groups: Array,
    costs: Array,
    statistics: Array,
) -> None:
    """The edits to the nearest reference, and the references' mean length."""
    for segment in range(len(lists) - 1):
        first, end = groups[segment], groups[segment + 1]
        mean_length = (references.offsets[end] - references.offsets[first]) / (end - first)
        for number in range(lists[segment], lists[segment + 1]):
            units, row = hypotheses.values[_span(hypotheses, number)], statistics[number]
            row[LENGTH], row[REFERENCE_LENGTH], row[COUNTS] = len(units), mean_length, np.inf
            for reference in range(first, end):
                row[COUNTS] = min(
                    row[COUNTS],
                    _edits(units, references.values[_span(references, reference)], costs),
                )


@inline
def _edits(units: Array, wanted: Array, costs: Array) -> int:
    """Levenshtein's distance. `costs` has room for one more than `wanted`."""
    for column in range(len(wanted) + 1):
        costs[column] = column
    for position in range(len(units)):
        diagonal, left = costs[0], position + 1
        costs[0] = left
        for column in range(len(wanted)):
            above = costs[column + 1]
            left = min(diagonal + (units[position] != wanted[column]), min(above, left) + 1)
            diagonal, costs[column + 1] = above, left
    return costs[len(wanted)]
