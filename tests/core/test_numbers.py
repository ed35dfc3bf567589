import pytest

from slt.core.lattice import Lattice
from slt.core.number_words import localise_number, tokens_with_symbols
from slt.core.numbers import number_reader
from slt.core.text import bare
from slt.lattices.numbers import restate_numbers


def restated(text, language):
    lattice = restate_numbers(Lattice.from_words(text.split()), number_reader(language))
    assert " ".join(lattice.written or lattice.words) == text
    return " ".join(bare(" ".join(lattice.words)))


@pytest.mark.parametrize(
    ("language", "forms", "expected"),
    [
        ("en", "twenty five percent|Twenty-five percent.|25%|(25 %)", "25 percent"),
        ("en", "five dollars|$5|$ 5|5$", "5 dollars"),
        ("en", "one dollar|$1", "1 dollar"),
        ("en", "two point five million dollars|$2.5 million", "2.5 million dollars"),
        ("en", "in nineteen ninety|in 1990", "in 1990"),
        ("en", "nineteen oh five", "1905"),
        ("en", "twenty twenty one|two thousand and twenty-one", "2021"),
        ("en", "zero point zero five", "0.05"),
        ("en", "a hundred and five", "105"),
        ("en", "thirteen thousand|13,000", "13,000"),
        ("en", "twenty five million", "25 million"),
        ("en", "two hundred and three hundred", "200 and 300"),
        ("en", "twenty, five", "20 five"),
        ("en", "a twenty-five-year-old", "a 25 year old"),
        ("en", "minus forty degrees|-40°", "minus 40 degrees"),
        ("de", "fünfundzwanzig Prozent|25 %", "25 prozent"),
        ("de", "zwei Komma fünf Euro|2,5 €", "2,5 euro"),
        ("de", "neunzehnhundertneunzig", "1990"),
        ("es", "veinticinco por ciento|25%", "25 por ciento"),
        ("es", "dos coma cinco|dos punto cinco", "2,5"),
        ("es", "mil novecientos noventa y uno", "1991"),
        ("fr", "quatre-vingt-dix-neuf pour cent|99 %", "99 pour cent"),
        ("fr", "vingt et un", "21"),
        ("it", "venticinque per cento|25%", "25 per cento"),
        ("it", "due virgola cinque", "2,5"),
    ],
)
def test_spoken_and_written_numbers_get_one_form(language, forms, expected):
    assert {restated(form, language) for form in forms.split("|")} == {expected}


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "one of them had two or three"),
        ("en", "at one point two people left"),
        ("en", "the twenty first century"),
        ("en", "a hundred people and a million more"),
        ("en", "see example.org/a%20b on pages 3-5"),
        ("de", "ein Haus und eine Million"),
        ("es", "un punto y dos o tres"),
        ("fr", "un livre neuf"),
    ],
)
def test_words_that_stay(language, text):
    assert restated(text, language) == " ".join(bare(text))


@pytest.mark.parametrize(
    ("word", "source", "target", "expected"),
    [
        ("1,000.5", "en", "de", "1.000,5"),
        ("1.000,5", "de", "en-GB", "1,000.5"),
        ("1,000.5", "en", "fr", "1\u202f000,5"),
        ("2.5", "en", "es-MX", "2.5"),
        ("2.0", "en", "de", "2.0"),
        ("1.2.3", "en", "de", "1.2.3"),
        ("24.12.2020", "de", "en", "24.12.2020"),
        ("2.5", "en", "xx", "2.5"),
    ],
)
def test_separators(word, source, target, expected):
    assert localise_number(word, source, target) == expected


def test_symbols_without_a_name_are_words():
    assert tokens_with_symbols("($5–10%)") == ("$", "5", "10", "%")
