"""Translation options: weighted and sorted when their source phrase is first met, then kept."""

from typing import Any

import numpy as np

from slt.core.arrays import Array
from slt.core.intrinsics import mix, prefetch
from slt.core.jit import inline, subroutine
from slt.core.sorting import sort_descending
from slt.decoder.features import language_model, phrase, reordering, sequence
from slt.decoder.features.ngram_list import opened
from slt.decoder.inputs import Search
from slt.decoder.records import FROM_TABLE
from slt.decoder.workspace import ArenaFull, Workspace


@inline
def table_options(search: Search, space: Workspace, node: int) -> tuple[int, int]:
    """The range of the options of a trie node."""
    first_row, end_row = search.trie.rows[node], search.trie.rows[node + 1]
    count = min(end_row - first_row, search.pruning.table_limit)
    if count > 0 and space.options_of[node] == 0:
        first = _add_options(search, space, FROM_TABLE, first_row, end_row)
        space.options_of[node] = 1 + first
    return space.options_of[node] - 1, space.options_of[node] - 1 + count


@inline
def prefetch_options(search: Search, space: Workspace, node: int) -> None:
    """Start loading what `table_options` will read."""
    if space.options_of[node] > 0:
        prefetch(space.options, space.options_of[node] - 1)
        return
    rows, first_row = search.rows, search.trie.rows[node]
    prefetch(rows.reordering_of, first_row)
    for row in range(first_row, min(search.trie.rows[node + 1], first_row + 32), 2):
        prefetch(rows.scores[row], 0)
        for index in range(len(search.models)):
            if not sequence.is_model(search.sequences, index):
                prefetch(opened(search.models[index]).table_steps, rows.targets.offsets[row])


@inline
def own_options(search: Search, space: Workspace, number: int) -> tuple[int, int]:
    """The range of the one option that is a translation of the batch's own."""
    first = _add_options(search, space, search.own_kinds[number], number, number + 1)
    return first, first + 1


@inline
def target_word(search: Search, option: Any, position: int) -> int:
    targets = search.rows.targets if option["kind"] == FROM_TABLE else search.own_targets
    return targets.values[option["first_word"] + position]


@subroutine
def _add_options(search: Search, space: Workspace, kind: Any, first_row: int, end_row: int) -> int:
    n_rows = end_row - first_row
    count = min(n_rows, search.pruning.table_limit)
    state = space.state[0]
    if state["options"] + count > state["first_own"]:
        raise ArenaFull("options")
    if n_rows > len(space.keys):
        raise ArenaFull("keys")
    if kind == FROM_TABLE:
        first = state["options"]
        state["options"] += count
    else:
        first = state["first_own"] = state["first_own"] - count

    offsets = (search.rows.targets if kind == FROM_TABLE else search.own_targets).offsets
    _estimate_rows(search, space, kind, offsets, first_row, end_row)
    sort_descending(space.keys, space.items, n_rows)
    for rank in range(count - 1, -1, -1):
        option, row = space.options[first + rank], space.items[rank]
        option["kind"], option["row"], option["estimate"] = kind, row, space.keys[rank]
        option["first_word"], option["length"] = offsets[row], offsets[row + 1] - offsets[row]
        option["score"] = _weigh(search, kind, row, option["length"])
        reordering.weigh(search.reordering, option)
        following = space.options[first + min(rank + 1, count - 1)]
        _summarise(search, option, following, rank == count - 1)
    return first


@inline
def _weigh(search: Search, kind: int, row: int, length: int) -> float:
    counts = sequence.weigh(search.sequences, kind, row)
    return phrase.weigh(search.phrase, kind, row, length) + counts


@inline
def _estimate_rows(
    search: Search, space: Workspace, kind: int, offsets: Array, first_row: int, end_row: int
) -> None:
    """Put the rows in `items`, and their scores without context in `keys`."""
    for row in range(first_row, end_row):
        space.keys[row - first_row] = _weigh(search, kind, row, offsets[row + 1] - offsets[row])
        space.items[row - first_row] = row
    for index in range(len(search.models)):
        model = opened(search.models[index])
        for row in range(first_row, end_row):
            if sequence.is_model(search.sequences, index):
                estimate = sequence.estimate(search.sequences, model, kind, row)
            else:
                length = offsets[row + 1] - offsets[row]
                estimate = language_model.estimate(model, kind, offsets[row], length)
            space.keys[row - first_row] += estimate


@inline
def _summarise(search: Search, option: Any, following: Any, is_last: bool) -> None:
    """Fill in an option's `bound` and `signature`."""
    best_forward = option["forward"][0]
    signature = mix(0, sequence.ends_inside(search.sequences, option))
    for lies in range(len(option["forward"])):
        best_forward = max(best_forward, option["forward"][lies])
        signature = mix(signature, np.float32(option["forward"][lies]).view(np.uint32))
    option["signature"] = signature >> np.uint64(32)
    for lies in range(len(option["forward"])):
        bound = option["estimate"] + option["backward"][lies] + best_forward
        option["bound"][lies] = bound if is_last else max(bound, following["bound"][lies])
