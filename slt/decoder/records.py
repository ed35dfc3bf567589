"""The records that the search works on. Fields that refer to other records hold their indices."""

import numpy as np

NONE = -1
ORIENTATIONS = 3
"""In the plain search. The general one has `widened` records."""

# Where an option comes from: the table, a constraint, an unknown word, or a path with no words.
FROM_TABLE, FIXED, COPIED, SILENCE = range(4)

# What an arc has in place of a word id: no word, or one that begins no phrase of the table.
EMPTY_ARC, NOT_IN_TABLE = -1, -2

_INDEX, _SCORE, _KEY = np.int32, np.float64, np.uint64
_BY_ORIENTATION = (np.float32, (ORIENTATIONS,))


def _record(**fields: object) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


def widened(record: np.dtype) -> np.dtype:
    """The record with room for the four orientations of hierarchical reordering."""
    fields = {name: record[name] for name in record.names or ()}
    return _record(**{n: (kind.base, (4,)) if kind.shape else kind for n, kind in fields.items()})


ARC = _record(
    score=_SCORE,
    tail=_INDEX,
    head=_INDEX,
    word=_INDEX,
    own=_INDEX,  # its translation among the batch's own, or NONE
    wall=np.bool_,  # whether its head is a wall
    mark=np.bool_,  # whether nothing is reordered across it
)

NODE = _record(
    first_arc=_INDEX,
    first_span=_INDEX,
    depth=_INDEX,  # arcs on the longest path to it: spans advance through stacks by depth
    reach=_INDEX,  # the last node at which a span may end while a gap is open here
    prefixes=_INDEX,  # those that end here, from the start node in hand
    entry=_BY_ORIENTATION,  # estimated cost of starting here in each way, against monotone
    before=np.float32,  # estimate of the best translation up to here
    exit=np.float32,  # estimated cost of jumping away after a phrase that ends here
)

BETWEEN = _record(
    future=np.float32,  # estimate of the best translation from one node to another
    distance=_INDEX,
)

PREFIX = _record(  # a path through the lattice that is also a path through the trie
    score=_SCORE,
    phrase=_INDEX,  # the trie node; or -2 - n for the batch's own translation n
    arc=_INDEX,
    before=_INDEX,
    sibling=_INDEX,
    words=np.int16,
    closed=np.bool_,  # whether a span may end here
)

OPTION = _record(  # a translation of a source phrase, weighted
    estimate=np.float32,  # `score`, and the language models without context
    backward=_BY_ORIENTATION,
    forward=_BY_ORIENTATION,
    bound=_BY_ORIENTATION,  # the most that this or a later option can add, by estimate
    score=np.float32,  # of the features that need no context
    row=_INDEX,
    first_word=np.uint32,
    length=np.uint16,
    kind=np.uint8,
    signature=np.uint32,  # equal for options that affect the next phrase alike
)

SPAN = _record(  # a source phrase between two nodes
    score=_SCORE,  # of its arcs
    best=_BY_ORIENTATION,  # with its best option for each backward orientation
    start=_INDEX,
    end=_INDEX,
    first_option=_INDEX,
    end_option=_INDEX,
    prefix=_INDEX,
    has_mark=np.bool_,
)

GAP = _record(start=_INDEX, end=_INDEX)

GROUP = _record(  # hypotheses with the same coverage and last span, which expand alike
    key=_KEY,
    coverage=_KEY,
    best=(_SCORE, (ORIENTATIONS,)),  # the best member's score, with its forward score
    stack=_INDEX,
    first_gap=_INDEX,
    end_gap=_INDEX,
    last_start=_INDEX,  # NONE unless a swap is possible
    last_end=_INDEX,
    first_member=_INDEX,
    last_member=_INDEX,
)

EDGE = _record(  # a group and a span that it may translate next
    key=_KEY,  # of the group that it leads to
    score=_SCORE,  # of the span's arcs and the jump, with a guess for the move
    future=_SCORE,
    estimate=_SCORE,
    group=np.uint32,
    span=np.uint32,
    gap=np.uint32,
    sibling=_INDEX,
    orientation=np.uint8,  # the span's backward one
    last_orientation=np.uint8,  # the forward one of the group's last span
    next_orientation=np.uint8,  # if the first gap is translated next
    move=np.uint8,  # of a sequence model's cursor, from the end of the last span
    move_from_inside=np.uint8,
)

STACK = _record(estimate=_SCORE, best_edge=_INDEX, edges=_INDEX)

HYPOTHESIS = _record(
    score=_SCORE,
    future=_SCORE,
    forward=_BY_ORIENTATION,
    edge=np.uint32,
    option=np.uint32,  # one of those that lead here, which all have the same `forward`
    next_member=_INDEX,
    transitions=_INDEX,  # those that lead here
    # For k-best lists:
    first_derivation=_INDEX,
    last_derivation=_INDEX,
    spent=_INDEX,  # the transition that gave the last derivation, until it has moved on
    exhausted=np.bool_,
    ends_inside=np.bool_,  # whether a sequence model's cursor is inside the last span
)

TRANSITION = _record(  # one way to reach a hypothesis from an earlier one
    score=_SCORE,  # of the best derivation through it that is not yet listed
    previous=_INDEX,
    option=_INDEX,
    edge=_INDEX,
    sibling=_INDEX,
    used=_INDEX,  # the derivation of `previous` that it extended last
)

EXPANSION = _record(
    score=_SCORE, future=_SCORE, key=_KEY, edge=np.uint32, hypothesis=np.uint32, option=np.uint32
)

QUERY = _record(  # an option's words, being scored by a language model
    log_prob=np.float32,
    state=_INDEX,
    inner=_INDEX,  # the state that the words so far would lead to without context
    position=np.uint32,
    end=np.uint32,
    kind=np.uint8,
)

DERIVATION = _record(
    score=_SCORE,
    words=_KEY,  # a digest of the target words
    transition=_INDEX,
    before=_INDEX,
    next_best=_INDEX,
)

SLOT = _record(key=_KEY, stamp=np.int64, value=np.uint32)

CANDIDATE = _record(words=np.int64, path=np.int64, links=np.int64, phrases=np.int64)
"""Where a candidate's parts end in the output arenas."""

STATE = _record(
    # How much of each arena is in use:
    **dict.fromkeys(("options", "prefixes", "spans", "gaps", "groups", "edges"), np.int64),
    **dict.fromkeys(("hypotheses", "transitions", "expansions", "derivations"), np.int64),
    first_own=np.int64,  # the lattice's own options lie at the end of their arena, from here
    lattices=np.int64,  # of the batch, that are done
    final=np.int64,  # the last node of the lattice in hand
    stamp=np.int64,  # a slot with another stamp is free
    # The beam for the lattice in hand, as in `Pruning`:
    stack_size=np.int64,
    beam=_SCORE,
    edge_beam=_SCORE,
    # The stack being filled:
    first_hypothesis=np.int64,
    n_leaders=np.int64,
    threshold=_SCORE,  # below which a hypothesis is dropped
    floor=_SCORE,  # below which an estimate is not worth scoring
)
