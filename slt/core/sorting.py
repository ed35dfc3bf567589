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
def keep_largest(heap: Array, size: int, limit: int, value: float) -> int:
    """Offer a value to a min-heap of the `limit` largest so far, and return the heap's new size."""
    if size < limit:
        hole = size
        while hole > 0 and heap[(hole - 1) >> 1] > value:
            heap[hole] = heap[(hole - 1) >> 1]
            hole = (hole - 1) >> 1
        heap[hole] = value
        return size + 1
    if value > heap[0]:
        hole, child = 0, 1
        while child < size:
            child += heap[min(child + 1, size - 1)] < heap[child]
            if heap[child] >= value:
                break
            heap[hole] = heap[child]
            hole, child = child, 2 * child + 1
        heap[hole] = value
    return size
