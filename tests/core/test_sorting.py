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
def offer_all(largest, values):
    for value in values:
        keep_largest(largest, value)


@given(numbers)
def test_sorting_carries_the_items_along(values):
    keys, items = np.array(values, float), np.arange(len(values))
    sort(keys, items)
    assert keys.tolist() == [values[item] for item in items] == sorted(values, reverse=True)
    assert len(set(items)) == len(values)


@given(numbers, st.integers(1, 20))
def test_the_largest_are_kept_in_order(values, limit):
    largest = np.full(limit, -np.inf)
    offer_all(largest, np.array(values, float))
    assert largest.tolist() == sorted(values + [-np.inf] * limit)[-limit:]
