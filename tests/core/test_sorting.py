import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from slt.core.jit import kernel
from slt.core.sorting import keep_largest, sort_descending

numbers = st.lists(st.integers(-20, 20), min_size=1, max_size=150)


@kernel
def sort(keys, items):
    sort_descending(keys, items, len(keys))


@kernel
def offer_all(heap, values):
    size = 0
    for value in values:
        size = keep_largest(heap, size, len(heap), value)
    return size


@given(numbers)
def test_sorting_carries_the_items_along(values):
    keys, items = np.array(values, float), np.arange(len(values))
    sort(keys, items)
    assert keys.tolist() == [values[item] for item in items] == sorted(values, reverse=True)
    assert len(set(items)) == len(values)


@given(numbers, st.integers(1, 20))
def test_the_heap_holds_the_largest_with_the_least_of_them_first(values, limit):
    heap = np.zeros(limit)
    size = offer_all(heap, np.array(values, float))
    assert sorted(heap[:size]) == sorted(values)[-limit:]
    assert heap[0] == heap[:size].min()
