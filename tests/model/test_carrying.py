from types import SimpleNamespace

import pytest

import slt
from slt.core.engine import Candidate
from slt.core.lattice import Lattice
from slt.core.text import bare, bare_tokens
from slt.core.vocabulary import Vocabulary
from slt.enrich.training import train_enricher
from slt.lattices.rewrite import rewrite
from slt.model.carrying import carried_words
from slt.model.text_form import TextForm


@pytest.fixture(scope="module")
def case():
    return train_enricher("es", [["El lunes voy a Londres y a la ONU."]]).case


@pytest.mark.parametrize(
    ("languages", "source", "expected"),
    [
        ("en de", "In Reading we met NASA's iPhone-team", "in Reading we met NASA's iPhone team"),
        ("en de", "Zyxwell left. In time Mr. Bush too", "Zyxwell left in time Mr Bush too"),
        ("en de", 'he said, "In time"', "he said in time"),
        ("en it", "so I think I'm in", "so i think i'm in"),
        ("en de", "WE MET ZYXWELL", "we met zyxwell"),
        ("en de", "We Met In The Park", "we met in the park"),
        ("de en", "die Hand der NATO und Zyxwell", "die hand der NATO und Zyxwell"),
        ("en es", "on Monday to London UN", "el lunes a Londres ONU"),
        ("en es", "to the Nations", "a la ONU"),
        ("de es", "am Montag in Wasser", "el lunes en agua"),
        ("en de", "you see them your way", "Sie sehen sie Ihre art"),
        ("en de", "just 1,000.5", "just 1.000,5"),
    ],
)
def test_what_is_carried(case, languages, source, expected):
    path = rewrite(Lattice.from_words(source.split()), bare_tokens)
    words = bare(expected.replace("1.000,5", "1,000.5"))
    candidate = Candidate(words, [], 0, {}, [[n, n] for n in range(len(words))], [])
    table = SimpleNamespace(source_vocabulary=Vocabulary(set(path.words) - {"zyxwell"}))
    forms = dict(zip(["source", "target"], map(TextForm, languages.split()), strict=True))
    model = SimpleNamespace(**forms, system=SimpleNamespace(table=table))
    assert " ".join(carried_words(path, candidate, model, case)) == expected


def test_a_translation_keeps_copied_names_and_numbers(tiny_model):
    text = slt.Translator(tiny_model).translate("La casa de McZyx es 1.000,5").text
    assert "McZyx" in text
    assert "1,000.5" in text


def test_an_abbreviation_is_looked_up_as_it_is_said():
    tokens_of = TextForm("en").tokeniser(Vocabulary())
    found = [token for word in ["U.S.,", "(e.g.", "I.e.,"] for token in tokens_of(word)]
    assert found == ["u", "s", "for", "example", "that", "is"]
