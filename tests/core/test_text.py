import pytest
from hypothesis import given
from hypothesis import strategies as st

from slt.core.files import read_lines
from slt.core.text import bare, bare_tokens, split_marks


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Well-known, isn’t it?", "well known isn't it"),
        ("'Tis the parents' \"'70s\" -- U.S.", "tis the parents 70s u s"),
        ("$1,000.50, or 3,5 % of 7.", "1,000.50 or 3,5 of 7"),
        ("Die STRAẞE, die Straße", "die straße die straße"),
        ("नमस्ते, दुनिया।", "नमस्ते दुनिया"),
        ("مَرْحَبًا، كَيْفَ؟", "مَرْحَبًا كَيْفَ"),
        ("สวัสดี!", "สวัสดี"),
        ("می\u200cروم.", "می\u200cروم"),
        ("Cafe\u0301 Sil\u00adbe İstanbul ❤️", "café silbe istanbul"),
        ("好，走吧。", "好 走吧"),
        ("… — ", ""),
    ],
)
def test_bare(text, expected):
    assert bare(text) == expected.split()


@given(st.text("aZß1 .,'’-é\u0301\u200d%İ"))
def test_bare_text_is_its_own_bare_form(text):
    for word in bare(text):
        assert bare_tokens(word) == (word,)


def test_split_marks():
    assert split_marks("(“U.S.”),") == ("(“", "U.S", ".”),")
    assert split_marks("--") == ("", "", "--")


@pytest.mark.parametrize(("language", "name"), [("en", "input.en"), ("de", "reference.de")])
def test_bare_lectures(shared, language, name):
    folder = shared / "data/lectures-en-de"
    lines = [line for year in (2013, 2015) for line in read_lines(folder / f"tst{year}.{language}")]
    expected = list(read_lines(shared / "moses/lectures" / name))
    assert [" ".join(bare(line)) for line in lines] == expected
