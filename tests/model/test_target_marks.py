import pytest

from slt.core.lattice import Lattice
from slt.core.text import bare_tokens
from slt.enrich.marks import COMMA, NONE, typeset
from slt.lattices.rewrite import rewrite
from slt.model.mark_tokens import Draft
from slt.model.target_marks import target_marks


@pytest.mark.parametrize(
    ("language", "expected"),
    [("de", "a: b, c d e."), ("fr", "a : b, c d e."), ("zh", "a：b，c d e。")],
)
def test_a_colon_takes_the_place_of_its_comma(language, expected):
    path = rewrite(Lattice.from_words(["ANN:", "Well,", "note:", "you", "too."]), bare_tokens)
    phrases = [[n, n + 1, n, n + 1] for n in range(5)]
    draft = Draft(list("abcde"), [], 0, {}, [], phrases, [COMMA, COMMA, NONE, NONE, NONE])
    (marks,) = target_marks([(path, draft)], "en", language, None)
    assert typeset(draft.words, marks, language) == expected
