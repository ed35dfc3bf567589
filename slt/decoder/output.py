"""Writes a derivation out as a candidate: words, source path, alignment and feature values."""

from typing import Any

from slt.core.arrays import Array
from slt.core.jit import inline, subroutine
from slt.decoder.features import language_model, phrase, recogniser, reordering, sequence
from slt.decoder.features.distortion import jump
from slt.decoder.features.ngram_list import opened
from slt.decoder.inputs import Search
from slt.decoder.kbest import START
from slt.decoder.options import target_word
from slt.decoder.records import EMPTY_ARC, FROM_TABLE, NONE
from slt.decoder.stacks import ask
from slt.decoder.workspace import ArenaFull, Workspace
from slt.lm.table import begin_state


@subroutine
def write_candidate(search: Search, space: Workspace, derivation: int, row: int) -> None:
    """Append candidate `row` to the output."""
    if row + 1 == len(space.candidates):
        raise ArenaFull("candidates")
    first = len(space.trail[1])
    while derivation != START:
        first -= 1
        space.trail[1, first] = space.derivations[derivation]["transition"]
        derivation = space.derivations[derivation]["before"]
    steps = space.trail[1][first:]  # the transitions, in target order

    values, begins, ends = space.features[row], space.candidates[row], space.candidates[row + 1]
    values[:] = 0.0
    ends["words"], ends["path"] = begins["words"], begins["path"]
    ends["links"], ends["phrases"] = begins["links"], begins["phrases"]
    if len(steps) > 0:
        _write_path(search, space, steps, begins, ends, values)
    for step in steps:
        _write_phrase(search, space, space.transitions[step], begins, ends)
    _add_values(search, space, steps, values)


@inline
def _write_path(
    search: Search, space: Workspace, steps: Array, begins: Any, ends: Any, values: Array
) -> None:
    """Leaves in `trail[2]`, at each span's start node, the position of its first word."""
    final, at_node = space.state[0]["final"], space.trail[2]
    if ends["path"] + final > len(space.path):
        raise ArenaFull("path")
    for step in steps:
        number = space.edges[space.transitions[step]["edge"]]["span"]
        at_node[space.spans[number]["start"]] = number
    node = 0
    while node != final:
        span = space.spans[at_node[node]]
        at_node[node], node = ends["path"] - begins["path"], span["end"]
        prefix = space.prefixes[span["prefix"]]
        position = ends["path"] = ends["path"] + prefix["words"]
        while prefix["arc"] != NONE:
            recogniser.add_values(search.recogniser, prefix["arc"], values)
            if search.arcs[prefix["arc"]]["word"] != EMPTY_ARC:
                position -= 1
                space.path[position] = prefix["arc"] - space.nodes[0]["first_arc"]
            prefix = space.prefixes[prefix["before"]]


@inline
def _write_phrase(search: Search, space: Workspace, step: Any, begins: Any, ends: Any) -> None:
    option, span = space.options[step["option"]], space.spans[space.edges[step["edge"]]["span"]]
    source, target = space.trail[2, span["start"]], ends["words"] - begins["words"]
    n_source, n_target = space.prefixes[span["prefix"]]["words"], option["length"]
    if n_source == 0:
        return
    if ends["words"] + n_target > len(space.words):
        raise ArenaFull("words")
    if ends["phrases"] == len(space.phrases):
        raise ArenaFull("phrases")
    if ends["links"] + n_source * n_target > len(space.links):
        raise ArenaFull("links")

    for position in range(n_target):
        space.words[ends["words"] + position] = target_word(search, option, position)
    ends["words"] += n_target
    bounds = space.phrases[ends["phrases"]]
    bounds[0], bounds[1], bounds[2], bounds[3] = (
        source,
        source + n_source,
        target,
        target + n_target,
    )
    bounds[4] = option["row"] if option["kind"] == FROM_TABLE else NONE
    ends["phrases"] += 1

    if option["kind"] == FROM_TABLE:
        alignments, number = search.rows.alignments, search.rows.alignment_of[option["row"]]
        for link in alignments.values[alignments.offsets[number] : alignments.offsets[number + 1]]:
            _write_link(space, ends, source + (link >> 8), target + (link & 255))
    else:
        for position in range(n_target):
            _write_link(space, ends, source, target + position)


@inline
def _write_link(space: Workspace, ends: Any, source: int, target: int) -> None:
    space.links[ends["links"], 0], space.links[ends["links"], 1] = source, target
    ends["links"] += 1


@inline
def _add_values(search: Search, space: Workspace, steps: Array, values: Array) -> None:
    last_option, last_end = NONE, 0
    for number in steps:
        step = space.transitions[number]
        option, edge = space.options[step["option"]], space.edges[step["edge"]]
        span, previous = space.spans[edge["span"]], space.hypotheses[step["previous"]]
        phrase.add_values(search.phrase, option, values)
        sequence.add_values(search.sequences, space, edge, previous, option, values)
        values[search.distortion.column] -= jump(space, last_end, span["start"])
        reordering.add_backward_value(search.reordering, option, edge["orientation"], values)
        if last_option != NONE:
            last, lies = space.options[last_option], edge["last_orientation"]
            reordering.add_forward_value(search.reordering, last, lies, values)
        last_option, last_end = step["option"], span["end"]

    queries = space.queries[0][:1]
    for index in range(len(search.models)):
        model = opened(search.models[index])
        total, context = 0.0, begin_state(model.table)
        for number in steps:
            step = space.transitions[number]
            taken = step["edge"], step["previous"], step["option"]
            ask(search, space, index, model, queries[0], context, taken)
            language_model.answer(model, queries, space.pending)
            total, context = total + queries[0]["log_prob"], queries[0]["state"]
        values[model.column] = total + language_model.finish(model, context)
