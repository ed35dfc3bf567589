"""A pairing heap, threaded through records that have a `priority`, a `child` and a `sibling`.

A heap is the index of its best record, or NONE. Adding is cheap, and most records never leave.
"""

from slt.core.arrays import Array
from slt.core.intrinsics import choose
from slt.core.jit import inline, subroutine
from slt.decoder.records import NONE


@inline
def _meld(records: Array, one: int, other: int) -> int:
    is_better = records[other]["priority"] > records[one]["priority"]
    top, below = choose(is_better, other, one), choose(is_better, one, other)
    records[below]["sibling"], records[top]["child"] = records[top]["child"], below
    return top


@inline
def push(records: Array, heap: int, number: int, priority: float) -> int:
    """The heap with one more record."""
    records[number]["priority"], records[number]["child"] = priority, NONE
    return number if heap == NONE else _meld(records, heap, number)


@subroutine
def pop(records: Array, heap: int) -> int:
    """The heap without its best record."""
    pairs, one = NONE, records[heap]["child"]
    while one != NONE:
        other, following = records[one]["sibling"], NONE
        if other != NONE:
            following = records[other]["sibling"]
            one = _meld(records, one, other)
        records[one]["sibling"] = pairs
        pairs, one = one, following
    heap = NONE
    while pairs != NONE:
        one, pairs = pairs, records[pairs]["sibling"]
        heap = one if heap == NONE else _meld(records, heap, one)
    return heap
