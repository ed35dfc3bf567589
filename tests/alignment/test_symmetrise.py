import pytest
from hypothesis import given
from hypothesis import strategies as st

from slt.alignment.symmetrise import symmetrise
from slt.alignment.text import read_alignment
from slt.core.errors import SltError
from tests.alignment.oracles import grow_diag_final_and, to_alignment, to_sets

positions = st.sampled_from([0, 1, 2, 3, 4, 5, 65534, 65535])
links = st.sets(st.tuples(positions, positions), max_size=12)


@given(st.lists(st.tuples(links, links), max_size=4))
def test_equals_the_oracle(rows):
    found = symmetrise(*(to_alignment([row[way] for row in rows]) for way in (0, 1)))
    expected = to_alignment([grow_diag_final_and(*row) for row in rows])
    assert found.to_lists() == expected.to_lists()


def test_equals_atools(shared):
    forward, reverse, expected = (
        read_alignment(shared / f"moses/training/alignment.{name}")
        for name in ("forward", "reverse", "grow-diag-final-and")
    )
    assert expected.n_rows == 2000
    assert to_sets(symmetrise(forward, reverse)) == to_sets(expected)


def test_directions_of_unequal_length_are_refused():
    with pytest.raises(SltError, match="1 and 0"):
        symmetrise(to_alignment([set()]), to_alignment([]))
