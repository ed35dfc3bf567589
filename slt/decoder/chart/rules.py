"""Rules: weighted and sorted when their source side is first matched, then kept."""

from typing import Any

from slt.core.arrays import Array
from slt.core.jit import inline, subroutine
from slt.core.sorting import sort_descending
from slt.decoder.chart.inputs import Search
from slt.decoder.chart.workspace import KEYS, LAYOUTS, RULES, Workspace, allocate, require
from slt.decoder.features import language_model, phrase
from slt.decoder.features.ngram_list import opened
from slt.decoder.records import FROM_TABLE, NONE


@inline
def table_rules(search: Search, space: Workspace, side: int) -> int:
    """The best rule of a trie node, or NONE."""
    if search.trie.rows[side] == search.trie.rows[side + 1]:
        return NONE
    if space.rules_of[side] == 0:
        space.rules_of[side] = _add_table_rules(search, space, side)
    return int(space.rules_of[side])


@subroutine
def _add_table_rules(search: Search, space: Workspace, side: int) -> int:
    first_row, offsets = search.trie.rows[side], search.rows.targets.offsets
    n_rows = search.trie.rows[side + 1] - first_row
    count = min(n_rows, search.pruning.rule_limit)
    require(space, KEYS, n_rows)
    first = allocate(space, RULES, count)
    for row in range(first_row, first_row + n_rows):
        length, estimate = _terminals(search, offsets[row], offsets[row + 1])
        estimate += phrase.weigh(search.phrase, FROM_TABLE, row, length)
        space.keys[row - first_row], space.items[row - first_row] = estimate, row
    sort_descending(space.keys, space.items, n_rows)

    for rank in range(count):
        rule, row = space.rules[first + rank], space.items[rank]
        rule["kind"], rule["row"], rule["head"] = FROM_TABLE, row, search.labels.heads[row]
        rule["first_word"], rule["size"] = offsets[row], offsets[row + 1] - offsets[row]
        rule["length"], _ = _terminals(search, offsets[row], offsets[row + 1])
        rule["score"] = phrase.weigh(search.phrase, FROM_TABLE, row, rule["length"])
        rule["estimate"] = space.keys[rank]
    _chain(space.rules, first, first + count)
    return first


@inline
def _terminals(search: Search, first: int, end: int) -> tuple[int, float]:
    """How many of a target side's symbols are words, and their weighted stored scores."""
    length, estimate = 0, 0.0
    for position in range(first, end):
        if not search.labels.is_gap[search.rows.targets.values[position]]:
            length += 1
            for listed in search.language_models:
                model = opened(listed)
                estimate += model.weight * stored_score(model.table_steps, position, end)
    return length, estimate


@inline
def stored_score(steps: Array, position: int, end: int) -> Any:
    """The log probability of one word, in the state stored for the symbol before it."""
    rest = steps[position]["rest"]
    return rest - steps[position + 1]["rest"] if position + 1 < end else rest


@subroutine
def own_rules(search: Search, space: Workspace, number: int) -> int:
    """The first of the rules, one for each likely label, for a translation of the batch's own."""
    labels, kind = search.labels.unknown, search.own_kinds[number]
    first_word = search.own_targets.offsets[number]
    length = search.own_targets.offsets[number + 1] - first_word
    score = estimate = phrase.weigh(search.phrase, kind, number, length)
    for listed in search.language_models:
        estimate += language_model.estimate(opened(listed), kind, first_word, length)
    first = allocate(space, RULES, len(labels))
    for index in range(len(labels)):
        rule = space.rules[first + index]
        rule["kind"], rule["row"], rule["head"] = kind, NONE, labels[index]
        rule["first_word"], rule["length"], rule["size"] = first_word, length, length
        rule["score"], rule["estimate"] = score, estimate
    _chain(space.rules, first, first + len(labels))
    return first


@subroutine
def _chain(rules: Array, first: int, end: int) -> None:
    """Link the sorted rules of a source side by their heads."""
    for number in range(end - 1, first - 1, -1):
        rule, other = rules[number], number + 1
        rule["layout"], rule["leads"], rule["next"] = NONE, True, NONE
        while other < end and rules[other]["head"] != rule["head"]:
            other += 1
        if other < end:
            rule["next"], rules[other]["leads"] = other, False
    following = NONE
    for number in range(end - 1, first - 1, -1):
        if rules[number]["leads"]:
            rules[number]["next_head"], following = following, number


@inline
def target_word(search: Search, rule: Any, position: int) -> int:
    targets = search.rows.targets if rule["kind"] == FROM_TABLE else search.own_targets
    return int(targets.values[rule["first_word"] + position])


@inline
def link_range(search: Search, rule: Any) -> tuple[int, int]:
    """Where the table's alignments have a rule's links."""
    offsets, number = search.rows.alignments.offsets, search.rows.alignment_of[rule["row"]]
    return offsets[number], offsets[number + 1]


@inline
def lay_out(search: Search, space: Workspace, rule: Any) -> None:
    """Find which gap each target symbol is. Most rules that are weighted never need this."""
    first = allocate(space, LAYOUTS, rule["size"])
    for position in range(rule["size"]):
        space.layouts[first + position] = NONE
    if rule["length"] < rule["size"]:
        start, end = link_range(search, rule)
        links, is_gap = search.rows.alignments.values[start:end], search.labels.is_gap
        for link in links:
            if is_gap[target_word(search, rule, link & 255)]:
                gap = 0
                for other in links:
                    gap += other < link and is_gap[target_word(search, rule, other & 255)]
                space.layouts[first + (link & 255)] = gap
    rule["layout"] = first
