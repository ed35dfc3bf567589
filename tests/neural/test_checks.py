import pytest

from slt.core.document import Flag
from slt.neural.checks import faults

SOURCE = "We went to the station, and then we took the first train to the coast."
GOOD = "Wir gingen zum Bahnhof und nahmen dann den ersten Zug an die Küste."


@pytest.mark.parametrize(
    ("translation", "found"),
    [
        (GOOD, []),
        (SOURCE, [Flag.UNTRANSLATED]),
        ("Wir gingen zum Bahnhof, and then we took den ersten Zug.", [Flag.UNTRANSLATED]),
        ("Wir gingen zum Bahnhof.", [Flag.DROPPED_WORDS]),
        ("", [Flag.DROPPED_WORDS]),
        (
            GOOD + " Herr Präsident, liebe Kolleginnen und Kollegen, vielen herzlichen Dank!",
            [Flag.INVENTED_WORDS],
        ),
        (
            "Wir gingen zum Zug, zum Zug, zum Zug, zum Zug, zum Zug an die Küste.",
            [Flag.REPEATED_WORDS],
        ),
        ("我们去了车站，然后乘第一班火车去海边。", []),
    ],
)
def test_each_fault_is_told_from_the_others(translation, found):
    assert faults(SOURCE.split(), translation) == found


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("Meet Martin Luther King Junior.", "Treffen Sie Martin Luther King Junior."),
        ("In 1990, 1991, 1992, 1993.", "In 1990, 1991, 1992, 1993."),
        ("No no no no no no no no.", "Nein nein nein nein nein nein nein nein."),
        ("Okay.", "Okay."),
    ],
)
def test_names_numbers_and_the_speakers_own_repeats_are_no_faults(source, translation):
    assert faults(source.split(), translation) == []


def test_a_term_must_be_whole():
    source = ["The", "Netz", "is", "big."]
    assert faults(source, "Das Netz ist groß.", ["Netz"]) == []
    assert faults(source, "Das Netzwerk ist groß.", ["Netz"]) == [Flag.MISSED_TERM]
