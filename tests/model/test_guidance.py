"""Terms, code and unknown words, from a translator's input to its output."""

from dataclasses import replace
from math import log

import pytest

from slt import Lattice, SltError, Translator
from slt.core.document import Flag
from slt.core.lattice import ASR
from slt.lattices.build import from_slots
from slt.model.model import Model, save_model
from slt.model.text_form import TextForm
from tests import tiny


@pytest.fixture
def translator(tiny_model):
    return Translator(tiny_model)


def one(translator, speech):
    (segment,) = translator.translate([speech])
    return segment


def test_the_longest_term_is_written_as_the_glossary_has_it(translator):
    translator.glossary = {"casa": "madrid-Hut", "Casa Roja": "where is C++", "C#": "="}
    assert "madrid-Hut is big" in one(translator, "la casa es grande").translation
    assert "where is C++ is in" in one(translator, "la casa-roja está en Madrid").translation
    assert one(translator, "casa roja").translation.startswith("Where is C++")
    assert "C#" in one(translator, "la casa es c#.").translation
    assert "C#" not in one(translator, "la casa es c").translation
    assert "C++" not in one(translator, "Es la casa. Roja es.").translation
    translator.glossary = None
    assert one(translator, "la casa es grande").translation == "The house is big."


def test_a_chosen_path_has_the_same_terms_when_it_is_translated_again(translator):
    translator.glossary = {"casa C++": "Hut", "LA": "Los Angeles", "caza roja": "Red-Hunt"}
    first = one(translator, "la casa C++ está en LA en la caza roja")
    assert all(term in first.translation for term in ("Hut", "Los Angeles", "Red-Hunt"))
    assert one(translator, first.source).translation == first.translation


def test_an_acronym_does_not_capture_an_everyday_word(translator):
    translator.glossary = {"LA": "Los Angeles", "ADN": "DNA"}
    text = one(translator, "la casa está en LA en adn").translation
    assert text.count("Los Angeles") == text.count("DNA") == 1


def test_two_spellings_of_a_term_must_agree(translator):
    with pytest.raises(SltError, match="keep one"):
        translator.glossary = {"casa roja": "a", "casa-roja": "b"}


def test_a_term_favours_its_path_without_changing_the_recognisers_score(translator):
    scores = [0, log(0.7), log(0.3), 0, 0, 0]
    words = ["la", "casa", "caza", "", "roja", "es"]
    network = from_slots(words, [1, 2, 1, 1, 1], scores={ASR: scores})
    assert Flag.OTHER_PATH not in one(translator, network).flags
    translator.glossary = {"caza roja": "Hunt"}
    segment = one(translator, network)
    assert "Hunt" in segment.translation
    assert segment.features[ASR] == pytest.approx(log(0.3))
    assert segment.flags == {Flag.OTHER_PATH, Flag.DOUBTFUL_RECOGNITION}


@pytest.mark.parametrize(
    "code", ["a@b.com", "f(x)=x^2", "https://la.es/veinte?a=1", "10:30", "y = a - B + 2"]
)
def test_code_passes_through(translator, code):
    segment = one(translator, f"la casa es {code}.")
    assert f" {code}" in segment.translation
    assert not segment.flags


def test_nothing_is_moved_into_a_formula(tiny_model):
    restless = Translator(tiny_model, raw=True, weights={"distortion": -5})
    assert "y = a + 2" in one(restless, "la casa es y = a + 2 en madrid").translation


def test_unknown_words_are_copied_or_dropped(tiny_model, translator):
    segment = one(translator, "La casa de Zyxwell es grande")
    assert " de Zyxwell " in segment.translation
    assert (segment.unknown_words, segment.flags) == (["de", "Zyxwell"], {Flag.UNKNOWN_WORD})
    dropped = one(Translator(tiny_model, drop_unknown=True), "La casa de Zyxwell es grande")
    assert (dropped.translation, dropped.flags) == ("The house is big.", segment.flags)
    assert dropped.alignment == [[0, 0], [1, 1], [4, 2], [5, 3]]


def variant(tiny_model, folder, **changes):
    save_model(folder, {}, replace(Model(tiny_model).translation, **changes), [])
    return folder


def test_compounds_are_split_but_not_names(tiny_model, tmp_path):
    german = Translator(variant(tiny_model, tmp_path / "de", source=TextForm("de")), raw=True)
    assert one(german, "Casasgrande").source.words == ["casa", "grande"]
    assert one(german, "Frau Casagrande Zyxgrande").source.words[1:] == ["casagrande", "zyxgrande"]
    german.glossary = {"Casagrande": "="}
    assert one(german, "casagrande").translation == "Casagrande"
    english = Translator(variant(tiny_model, tmp_path / "en", source=TextForm("en")), raw=True)
    assert one(english, "La casagrande").source.words == ["la", "casa", "grande"]
    assert one(english, "La Casagrande").unknown_words == ["Casagrande"]


def test_terms_in_a_model_that_writes_its_own_marks(tiny_model, tmp_path):
    folder = variant(tiny_model, tmp_path / "m", target=TextForm("en", True, True))
    translator = Translator(folder, glossary={"casa": "C++ (hut)"})
    assert "the C++ (hut) is" in one(translator, "la casa es grande").translation


def test_a_number_that_the_table_would_change_is_kept(tmp_path, monkeypatch):
    monkeypatch.setitem(tiny.GLOSSES, "25", ["52"])
    monkeypatch.setitem(tiny.GLOSSES, "dos", ["3"])
    monkeypatch.setitem(tiny.GLOSSES, "co", ["co2"])
    translator = Translator(tiny.write_model(tmp_path / "m"), raw=True)
    kept = one(translator, "la casa es 25")
    assert (kept.translation, kept.flags) == ("the house is 25", set())
    assert not one(translator, "la casa es co").flags
    assert one(translator, "la casa es dos").flags == {Flag.CHANGED_NUMBER}


def test_loops_are_flagged_within_and_across_segments(translator):
    lines = ["dónde está madrid", *["la casa es grande"] * 20, "es es es", "casa roja " * 4]
    flagged = [Flag.RECOGNISER_LOOP in segment.flags for segment in translator.translate(lines)]
    assert flagged == [False, *[True] * 20, False, True]


def test_doubt_lowers_the_confidence(translator):
    words = ["la", "casa", "es", "grande"]
    sure, unsure = (
        one(translator, Lattice.from_words(words, confidences=[c] * 4)) for c in (1, 0.3)
    )
    assert 0 < unsure.confidence < sure.confidence < 1
    assert (sure.flags, unsure.flags) == (set(), {Flag.DOUBTFUL_RECOGNITION})


def test_the_report_is_filled_in_and_read_back(slt, tiny_model, tmp_path):
    speech, report = tmp_path / "talk.txt", tmp_path / "unknown.csv"
    speech.write_text("el gato es grande\nla casa es gato\n")
    command = ("translate", speech, "-m", tiny_model)
    slt(*command, "--unknown-words", report)
    assert report.read_text("utf-8-sig") == "source,target,count\ngato,,2\nel,,1\n"
    report.write_text(filled := "source,target,count\ngato,tom-Cat,2\nel,,1\n")
    slt(*command, "--glossary", report, "-o", tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text().count("tom-Cat") == 2
    assert "holds translations" in slt(*command, "--unknown-words", report)[2]
    onto_glossary = "--glossary", report, "-o", report, "--output-format", "text"
    assert "overwrite an input" in slt(*command, *onto_glossary)[2]
    assert report.read_text() == filled
