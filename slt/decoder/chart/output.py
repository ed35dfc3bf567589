"""Writes a derivation out as a candidate: words, source path, alignment, phrases and features.

Each run of a rule's target terminals is a phrase, with the run of source terminals that it is
aligned to. A source run that none of them takes is a phrase without target words.
"""

from typing import Any

from slt.core.arrays import Array
from slt.core.jit import inline, subroutine
from slt.decoder.chart.inputs import Search
from slt.decoder.chart.records import END_RULE, JOIN_RULE
from slt.decoder.chart.rules import link_range, target_word
from slt.decoder.chart.workspace import (
    ALIGNMENT,
    CANDIDATES,
    PATH,
    PHRASES,
    ROWS,
    WORDS,
    Workspace,
    allocate,
    require,
)
from slt.decoder.features import phrase, recogniser
from slt.decoder.records import EMPTY_ARC, FROM_TABLE, NONE


@subroutine
def write_candidate(search: Search, space: Workspace, derivation: int, row: int) -> None:
    """Append candidate `row` to the output, with all its features but the language models."""
    require(space, CANDIDATES, row + 2)
    values, begins, ends = space.features[row], space.candidates[row], space.candidates[row + 1]
    values[:] = 0.0
    used, whole = space.used, space.derivations[derivation]
    used[WORDS], used[PATH], used[ALIGNMENT] = begins["words"], begins["path"], begins["alignment"]
    used[PHRASES], used[ROWS] = begins["phrases"], begins["rows"]
    allocate(space, WORDS, whole["n_target"])
    allocate(space, PATH, whole["n_source"])

    height = _postpone(space, 0, derivation, 0, 0)
    while height > 0:
        visit = space.visits[height - 1]
        top, source, target = space.derivations[visit["number"]], visit["source"], visit["target"]
        way = space.ways[top["way"]]
        rule = space.rules[way["rule"]]
        n_symbols = _write_source(search, space, top, source, begins["path"], values)
        height = _write_target(search, space, top, target, begins["words"], height - 1)
        values[search.glue_column] += way["rule"] == JOIN_RULE
        if way["rule"] > END_RULE:
            phrase.add_values(search.phrase, rule, values)
            space.rows[allocate(space, ROWS, 1)] = rule["row"]
            if rule["kind"] == FROM_TABLE:
                _write_links(search, space, rule)
                _write_runs(space, rule, n_symbols, source, target, begins["phrases"])
            else:
                for position in range(rule["length"]):
                    _write_link(space, source, target + position)
                end = target + rule["length"]
                _write_phrase(space, begins["phrases"], source, source + 1, target, end)
    ends["words"], ends["path"], ends["alignment"] = used[WORDS], used[PATH], used[ALIGNMENT]
    ends["phrases"], ends["rows"] = used[PHRASES], used[ROWS]


@inline
def _postpone(space: Workspace, height: int, derivation: int, source: int, target: int) -> int:
    visit = space.visits[height]
    visit["number"], visit["source"], visit["target"] = derivation, source, target
    return height + 1


@inline
def _write_source(
    search: Search, space: Workspace, derivation: Any, position: int, first: int, values: Array
) -> int:
    """Write a rule's arcs, note its source symbols in `places`, and return their number."""
    part = space.edges[space.ways[derivation["way"]]["edge"]]["parts"]
    count = gap = run_start = 0
    while part != NONE:
        symbol, part = space.parts[part]["symbol"], space.parts[part]["next"]
        place = space.places[count]
        if symbol >= 0:
            place["source"], space.places[gap]["gap_source"] = NONE, position
            position += space.derivations[space.tails[derivation["tails"] + gap]]["n_source"]
            count, gap, run_start = count + 1, gap + 1, count + 1
            continue
        arc = search.arcs[-1 - symbol]
        recogniser.add_values(search.recogniser, -1 - symbol, values)
        if arc["word"] != EMPTY_ARC:
            space.path[first + position] = -1 - symbol - space.nodes[0]["first_arc"]
            place["source"], place["run_start"] = position, run_start
            place["paired"], place["copyable"] = False, arc["own"] != NONE
            count, position = count + 1, position + 1
            space.places[run_start]["run_end"] = position
    return count


@inline
def _write_target(
    search: Search, space: Workspace, derivation: Any, start: int, first: int, height: int
) -> int:
    """Write a rule's words and stack its fillers, the first on top. Returns the new height."""
    rule = space.rules[space.ways[derivation["way"]]["rule"]]
    position = start + derivation["n_target"]
    for symbol in range(rule["size"] - 1, -1, -1):
        gap = space.layouts[rule["layout"] + symbol]
        if gap == NONE:
            position -= 1
            space.words[first + position] = target_word(search, rule, symbol)
        else:
            below = space.tails[derivation["tails"] + gap]
            position -= space.derivations[below]["n_target"]
            height = _postpone(space, height, below, space.places[gap]["gap_source"], position)
        if rule["kind"] == FROM_TABLE:
            space.places[symbol]["target"], space.places[symbol]["linked"] = position, NONE
    return height


@inline
def _write_links(search: Search, space: Workspace, rule: Any) -> None:
    start, end = link_range(search, rule)
    for link in search.rows.alignments.values[start:end]:
        source, target = space.places[link >> 8]["source"], space.places[link & 255]
        if source != NONE:
            _write_link(space, source, target["target"])
            target["linked"] = link >> 8


@inline
def _write_link(space: Workspace, source: int, target: int) -> None:
    number = allocate(space, ALIGNMENT, 1)
    space.alignment[number, 0], space.alignment[number, 1] = source, target


@inline
def _write_runs(
    space: Workspace, rule: Any, n_symbols: int, source: int, target: int, first: int
) -> None:
    places, layout = space.places, space.layouts[rule["layout"] : rule["layout"] + rule["size"]]
    fallback = NONE  # for a run without links: the first source terminal
    for symbol in range(n_symbols - 1, -1, -1):
        if places[symbol]["source"] != NONE:
            fallback = symbol
    start, linked = 0, NONE
    for symbol in range(len(layout)):
        if layout[symbol] != NONE:
            start, linked = symbol + 1, NONE
            continue
        linked = places[symbol]["linked"] if linked == NONE else linked
        if symbol + 1 == len(layout) or layout[symbol + 1] != NONE:
            linked = fallback if linked == NONE else linked
            left, right = source, source
            if linked != NONE:
                left, right = _take_run(places[places[linked]["run_start"]])
            end = places[symbol]["target"] + 1
            _write_phrase(space, first, left, right, places[start]["target"], end)
    for symbol in range(n_symbols):
        run = places[symbol]
        if run["source"] != NONE and run["run_start"] == symbol and not run["paired"]:
            left, right = _take_run(run)
            if left < right:
                _write_phrase(space, first, left, right, target, target)


@inline
def _take_run(run: Any) -> tuple[int, int]:
    """A lone word that has no translation of its own is left out, or it would pass for a copy."""
    run["paired"] = True
    left, right = run["source"], run["run_end"]
    return left, left if run["copyable"] and right == left + 1 else right


@inline
def _write_phrase(
    space: Workspace, first: int, left: int, right: int, start: int, end: int
) -> None:
    """Insert a phrase among those from `first` on, in target order."""
    phrases, hole = space.phrases, allocate(space, PHRASES, 1)
    while hole > first and (phrases[hole - 1, 2], phrases[hole - 1, 3]) > (start, end):
        for column in range(4):
            phrases[hole, column] = phrases[hole - 1, column]
        hole -= 1
    phrases[hole, 0], phrases[hole, 1], phrases[hole, 2], phrases[hole, 3] = left, right, start, end
