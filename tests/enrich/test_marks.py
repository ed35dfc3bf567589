import pytest

from slt.enrich.heard import exclaims, marks_in
from slt.enrich.marks import FULL_STOP, exclamation_mark, typeset


@pytest.mark.parametrize(
    ("language", "words", "expected"),
    [
        ("es", "Qué bien", "¡Qué bien!"),
        ("fr", "Très bien", "Très bien !"),
        ("zh", "很 好", "很好！"),
    ],
)
def test_an_exclamation_is_written_as_the_language_does(language, words, expected):
    assert typeset(words.split(), ["", exclamation_mark(language)], language) == expected


def test_an_exclamation_belongs_to_its_own_word():
    texts = ["Well-done!", "", "Yes.", "No", "!", '"', "Hm."]
    ends = [place for place, mark in enumerate(marks_in(texts, "en")) if mark == FULL_STOP]
    assert {place: exclaims(texts, place) for place in ends} == {
        1: True,
        2: False,
        5: True,
        6: False,
    }
