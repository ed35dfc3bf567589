"""Sorting inside kernels, which cannot allocate."""

from slt.core.arrays import Array
from slt.core.jit import inline


@inline
def sort_descending(keys: Array, items: Array, count: int) -> None:
    """Sort the first `count` keys, and `items` with them, by Shell's method."""
    step = 1
    while step < count // 9:
        step = 3 * step + 1
    while step > 0:
        for position in range(step, count):
            key, item = keys[position], items[position]
            hole = position
            while hole >= step and keys[hole - step] < key:
                keys[hole], items[hole] = keys[hole - step], items[hole - step]
                hole -= step
            keys[hole], items[hole] = key, item
        step //= 3


@inline
def keep_largest(largest: Array, value: float) -> None:
    """Offer a value to an ascending list of the largest so far. Branching makes a heap slower."""
    last = len(largest) - 1
    for position in range(last):
        largest[position] = max(largest[position], min(largest[position + 1], value))
    largest[last] = max(largest[last], value)
