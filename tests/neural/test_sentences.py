"""The engine's own logic, with a scripted network, so that it runs without the extra."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from slt.core.document import Flag
from slt.core.engine import Constraints
from slt.core.lattice import ASR, Lattice
from slt.model.wording import Wording
from slt.neural.engine import WEIGHTS, NeuralEngine, blocks
from slt.neural.network import Output


class Scripted:
    """It copies what it has no script for."""

    source, target = "en", "de"

    def __init__(self, script):
        self.script, self.read = script, []

    def can_read(self, word):
        return "ł" not in word

    def translate(self, sentences, beam):
        self.read += map(" ".join, sentences)
        texts = (self.script.get(text, text) for text in map(" ".join, sentences))
        return [[Output(text, -1.0, np.zeros(len(text), int))] for text in texts]


def decoded(script, lattice, constraints=None, **weights):
    network = Scripted(script)
    engine = NeuralEngine(network, Wording("en", lambda: None), WEIGHTS).with_weights(weights)
    lattice = Lattice.from_words(lattice.split()) if isinstance(lattice, str) else lattice
    ((best,),) = engine.decode([lattice], 1, constraints and [constraints])
    return best, network.read


def test_bare_and_shouted_words_become_a_sentence_and_written_ones_stay():
    assert decoded({}, "so i think")[1] == ["So I think."]
    assert decoded({}, "SO I THINK")[1] == ["So I think."]
    assert decoded({}, "iPhones are Big? Yes!")[1] == ["iPhones are Big?", "Yes!"]


def test_a_sentence_that_is_left_untranslated_is_tried_in_halves():
    script = {"We came late,": "Wir kamen spät,", "and they had gone.": "und sie waren fort."}
    best, _ = decoded(script, "We came late, and they had gone.")
    assert " ".join(best.words) == "Wir kamen spät , und sie waren fort ."
    assert best.features[Flag.UNTRANSLATED] == 0
    assert decoded({}, "We came late, and they had gone.")[0].features[Flag.UNTRANSLATED] == 1


def test_a_term_that_the_network_changes_is_hidden_from_it_or_else_reported():
    term = Constraints({1: ["neuronale", "Netz"]})
    script = {
        "The neuronale Netz works.": "Das Neuronalnetz läuft.",
        "The ZX1 works.": "Das ZX1 läuft.",
    }
    assert decoded(script, "The net works.", term)[0].words == [
        "Das",
        "neuronale",
        "Netz",
        "läuft",
        ".",
    ]
    script["The ZX1 works."] = "Das Ding läuft."
    assert decoded(script, "The net works.", term)[0].features[Flag.MISSED_TERM] == 1


def test_a_stand_in_is_never_a_word_of_the_source():
    best, _ = decoded({"My ZX1 saw ZX2.": "Mein ZX1 sah ZX2."}, "My ZX1 saw Wrocław.")
    assert best.words == ["Mein", "ZX1", "sah", "Wrocław", "."]


def test_nothing_crosses_a_wall():
    assert decoded({}, "Ann Bob Cy.", Constraints(walls=[1]))[1] == ["Ann", "Bob Cy."]


def test_the_recognisers_score_is_weighed_against_the_networks():
    lattice = Lattice(["mouse", "house"], [0, 0], [1, 1], {ASR: [-0.5, -1.0]})
    script = {"Mouse.": "Maus.", "House.": "Ein Haus."}
    assert decoded(script, lattice, asr=9, target_words=1)[0].path == [0]
    assert decoded(script, lattice, asr=1, target_words=1)[0].path == [1]


def test_silence_needs_no_network():
    best, read = decoded({}, "")
    assert (best.words, best.phrases, read) == ([], [], [])


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 6)), max_size=8))
def test_phrases_cover_both_sides_and_hold_every_link(links):
    phrases = blocks(links, 6, 7)
    assert [i for a, b, _, _ in phrases for i in range(a, b)] == list(range(6))
    assert [j for _, _, c, d in phrases for j in range(c, d)] == list(range(7))
    assert all(any(a <= i < b and c <= j < d for a, b, c, d in phrases) for i, j in links)


def test_phrases_are_as_small_as_they_can_be():
    assert blocks([[0, 0], [2, 1], [1, 2]], 3, 3) == [[0, 1, 0, 1], [1, 3, 1, 3]]
