"""The records of the chart search. Fields that refer to other records hold their indices."""

import numpy as np

from slt.lm.model import MAX_ORDER

BEGIN_RULE, JOIN_RULE, SKIP_RULE, END_RULE = range(4)
"""The glue rules: start a sentence, add a constituent, pass an empty arc, end the sentence."""

NOTHING_READ = 0
"""The dotted item before a rule's first symbol."""

_INDEX, _SCORE, _KEY = np.int32, np.float64, np.uint64
_IN_HEAP = {"priority": _SCORE, "child": _INDEX, "sibling": _INDEX}


def _record(**fields: object) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


RULE = _record(  # a rule, weighted
    score=np.float32,  # of the features that need no context
    estimate=np.float32,  # with the language models' scores of its terminals alone
    row=_INDEX,
    first_word=np.uint32,
    length=_INDEX,  # target terminals
    size=_INDEX,  # target symbols
    layout=_INDEX,  # where `layouts` has each target symbol's gap, or NONE before first use
    head=_INDEX,
    next=_INDEX,  # the next best with the same source side and head
    next_head=_INDEX,  # in the best rule for a head: the best for another
    leads=np.bool_,  # whether it is the best for its head
    kind=np.uint8,
)

NODE = _record(
    reached=np.int64,  # the stamp of the last start from which a rule may reach it
    floor=_SCORE,  # the best chain of constituents from that start, less the span beam
    width=_INDEX,  # words from that start
    first_arc=_INDEX,
    dotted=_INDEX,  # those that end here, from the start in hand
    labels=_INDEX,  # the shortest constituent of each label that starts here
    wall=np.bool_,
)

LABEL = _record(
    stamp=np.int64,  # of the start that `longest` belongs to
    longest=_INDEX,
    latest=_INDEX,  # the constituent that was made last, perhaps for another span
)

DOTTED = _record(  # the beginning of a source side, matched between two nodes in one or more ways
    inside=_SCORE,
    side=_INDEX,  # the trie node; or -1 - n for the batch's own translation n, or glue rule n
    links=_INDEX,
    best_link=_INDEX,
    sibling=_INDEX,
    closed=np.bool_,  # whether a rule may end here: not after an empty arc
)

LINK = _record(  # one way to match a dotted item's last symbol
    inside=_SCORE,
    before=_INDEX,
    symbol=_INDEX,  # a constituent, or -1 - n for arc n
    sibling=_INDEX,
)

COMPLETION = _record(inside=_SCORE, dotted=_INDEX, rule=_INDEX, sibling=_INDEX)

CONSTITUENT = _record(  # a label between two nodes
    inside=_SCORE,  # of its best parse, by estimate
    deficit=_SCORE,  # how far the best parse through it is below the best of all
    label=_INDEX,
    end=_INDEX,
    completions=_INDEX,
    longer=_INDEX,  # the next with the same start and label
    next_label=_INDEX,
    pop_limit=_INDEX,
    first_edge=_INDEX,
    end_edge=_INDEX,
    first_ranked=_INDEX,
    needed=np.bool_,
)

PART = _record(symbol=_INDEX, next=_INDEX)  # a list of symbols as in `LINK`, in spoken order

TRAIL = _record(**_IN_HEAP, rule=_INDEX, dotted=_INDEX, parts=_INDEX)  # an edge, half unpacked

EDGE = _record(  # the rules of one source side and head, on particular arcs and constituents
    score=_SCORE,  # of the arcs
    rule=_INDEX,
    parts=_INDEX,
    gaps=_INDEX,
    words=_INDEX,  # arcs that are not empty
)

WAY = _record(  # a cell of an edge's cube: a rule, and a hypothesis for each gap
    **_IN_HEAP,
    base=_SCORE,  # of the arcs and those hypotheses
    score=_SCORE,
    edge=_INDEX,
    rule=_INDEX,
    tails=_INDEX,  # where `tails` has each gap's place in `ranked`
    axis=_INDEX,  # the gap that moved last, or NONE. Earlier ones stay, so no cell is met twice.
    rival=_INDEX,  # the next way to the same hypothesis
)

HYPOTHESIS = _record(
    score=_SCORE,
    ways=_INDEX,
    # For k-best lists:
    frontier=_INDEX,
    first_derivation=_INDEX,
    last_derivation=_INDEX,
    spent=_INDEX,  # the derivation that left the frontier last, until its neighbours are in
    opened=np.bool_,
    exhausted=np.bool_,
)

BOUNDARY = _record(  # what one language model needs to know of a hypothesis
    state=_INDEX,  # after its last word
    count=np.int16,  # of its first words, whose scores more context may change
    full=np.bool_,  # whether context has no say beyond those words, but for backing off
    words=(_INDEX, (MAX_ORDER - 1,)),
    states=(_INDEX, (MAX_ORDER - 1,)),  # after each of them
    log_probs=(np.float32, (MAX_ORDER - 1,)),
)

DERIVATION = _record(
    **_IN_HEAP,  # the priority is its score
    digest=_KEY,  # a polynomial of the target words
    power=_KEY,  # its base, raised to their number
    hypothesis=_INDEX,
    way=_INDEX,
    tails=_INDEX,  # where `tails` has each gap's derivation, or NONE until they are known
    axis=_INDEX,
    next_best=_INDEX,
    n_source=_INDEX,
    n_target=_INDEX,
)

VISIT = _record(number=_INDEX, source=_INDEX, target=_INDEX)  # a derivation, and where it begins

PLACE = _record(  # the nth symbol of the rule being written out
    source=_INDEX,  # its position in the path, or NONE for a gap
    run_start=_INDEX,  # the first source symbol of its run of terminals
    run_end=_INDEX,  # in that first symbol: the position after the run
    paired=np.bool_,  # in that first symbol: whether the run has a phrase
    copyable=np.bool_,
    target=_INDEX,  # the position of the nth target symbol
    linked=_INDEX,  # a source symbol that the nth target symbol is aligned to, or NONE
    gap_source=_INDEX,  # the position of the nth gap
)

CANDIDATE = _record(**dict.fromkeys(("words", "path", "alignment", "phrases", "rows"), np.int64))
"""Where a candidate's parts end in the output arenas."""

STATE = _record(
    lattices=np.int64,  # of the batch, that are done
    final=np.int64,  # the last node of the lattice in hand
    stamp=np.int64,  # a slot with another stamp is free
    first_dotted=np.int64,  # of the start in hand
    furthest=np.int64,  # the last node at which one of them ends
    full=np.int64,  # the arena that must grow
    # The beam for the lattice in hand, as in `Pruning`:
    pop_limit=np.int64,
    span_beam=_SCORE,
    forest_beam=_SCORE,
    beam=_SCORE,
)
