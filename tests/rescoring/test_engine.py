import shutil
from dataclasses import replace

import numpy as np
import pytest

from slt.core.engine import Constraints
from slt.core.errors import SltError
from slt.core.lattice import ASR, Lattice
from slt.core.vocabulary import Vocabulary
from slt.lattices.build import from_slots
from slt.lm.arpa import write_arpa
from slt.lm.estimate import estimate
from slt.model.model import Model, save_model
from slt.rescoring.engine import LENGTH, MBR, Rescoring, RescoringEngine
from slt.rescoring.ngrams import KenlmScorer, NgramScorer
from slt.rescoring.risk import expected_bleu, posteriors
from slt.rescoring.scorers import sides_of

LATTICES = [
    Lattice.from_words(["la", "casa", "es", "grande"]),
    Lattice.from_words([]),
    from_slots(["la", "", "casa", "caza", "roja"], [2, 2, 1], scores={ASR: [0, -1, -1, -1, 0]}),
]


def model_of(*lines):
    vocabulary = Vocabulary()
    return estimate(vocabulary.add_sentences([line.split() for line in lines]), vocabulary, 2)


@pytest.fixture
def engine(tiny_model):
    second = Rescoring.build([NgramScorer("own", model_of(*["the home is large"] * 9))])
    return replace(Model(tiny_model).translation, rescoring=second).whole_engine()


def best(engine, **given):
    return " ".join(next(iter(engine.decode(LATTICES[:1], **given)))[0].words)


def test_weights_of_both_passes_choose(engine):
    assert best(engine) == best(engine.first) == "the house is big"
    assert best(engine.with_weights({"own": 5})) == "the home is large"
    assert best(engine.with_weights({"own": 5, "lm": 90})) == "the house is big"
    with pytest.raises(SltError, match=r"no feature 'x'.*lm.*own"):
        engine.with_weights({"x": 1})


def test_constraints_hold(engine):
    found = best(engine.with_weights({"own": 5}), constraints=[Constraints({1: ["hut"]})])
    assert "hut" in found and "home" not in found


@pytest.mark.parametrize("mbr", [0, 1])
def test_candidates_keep_their_columns_and_add_up(engine, mbr):
    engine = engine.with_weights({"own": 0.7, LENGTH: 0.3, MBR: mbr})
    lists, before = engine.decode(LATTICES, 5), engine.first.decode(LATTICES, 100)
    assert list(lists.feature_names) == list(engine.weights)
    assert lists.scores == pytest.approx(lists.features @ list(engine.weights.values()))
    assert lists.rules.lengths.tolist() == lists.phrases.lengths.tolist()
    for lattice, candidates, firsts in zip(LATTICES, lists, before, strict=True):
        assert [candidates] == list(engine.decode([lattice], 5))
        assert len(candidates) == min(5, len(firsts))
        assert candidates == sorted(candidates, key=lambda one: -one.score)
        for one in candidates:
            first = next(other for other in firsts if other.words == one.words)
            assert replace(one, score=first.score, features=first.features) == first
    assert len(engine.decode([])) == 0


def test_scorers_see_each_candidates_own_path(engine):
    lists = engine.first.decode(LATTICES, 9)
    sources, targets = (
        [[words[n] for n in row] for row in rows.to_lists()]
        for rows, words in sides_of(LATTICES, lists)
    )
    pairs = [(lattice, one) for lattice, own in zip(LATTICES, lists, strict=True) for one in own]
    assert sources == [[lattice.words[arc] for arc in one.path] for lattice, one in pairs]
    assert targets == [one.words for _, one in pairs]


def test_the_least_risk_wins_over_the_best_score(engine):
    first = engine.first.with_weights({"lm": -0.1, "distortion": 0.01})
    lists, second = first.decode(LATTICES[:1], 100), Rescoring.build([], mbr_scale=0.1)
    gains = expected_bleu(lists.offsets, lists.words, posteriors(lists.offsets, 0.1 * lists.scores))
    safest = " ".join(next(iter(lists))[np.argmax(gains)].words)
    assert best(RescoringEngine(first, second).with_weights({MBR: 1})) == safest != best(first)


@pytest.fixture
def folder(tiny_model, tmp_path):
    write_arpa(model_of(*["the home is large", "where in madrid red hunt"] * 9), tmp_path / "lm.gz")
    return shutil.copytree(tiny_model, tmp_path / "model")


def test_an_added_model_is_tuned_and_saved(slt, folder, tmp_path):
    for _ in range(2):  # The second replaces the first.
        code, _, err = slt("add-lm", folder, tmp_path / "lm.gz")
        assert code == 0 and "slt tune" in err
    (tmp_path / "lm.gz").unlink()
    (tmp_path / "in").write_text("la casa es grande\n" * 20)
    (tmp_path / "ref").write_text("The home is large.\n" * 20)
    tune = "tune", folder, "--input", tmp_path / "in", "--ref", tmp_path / "ref"
    old = Model(folder).translation
    assert slt(*tune, "--only", "user_lm", MBR, "--optimiser", "mert")[0] == 0
    new = Model(folder).translation
    assert new.system.weights == old.system.weights and new.rescoring.weights[LENGTH] == 0
    assert (best(old.whole_engine()), best(new.whole_engine())) == (
        "the house is big",
        "the home is large",
    )
    assert slt(*tune)[0] == 0
    assert best(Model(folder).translation.whole_engine()) == "the home is large"
    assert "user_lm" in slt(*tune, "--only", "nothing")[2]


def test_mistakes_in_adding_a_model(slt, folder, tmp_path):
    assert "already has" in slt("add-lm", folder, tmp_path / "lm.gz", "--name", "lm")[2]
    assert "letters" in slt("add-lm", folder, tmp_path / "lm.gz", "--name", "a=b")[2]
    assert slt("add-lm", folder, tmp_path / "absent")[0] == 1
    assert Model(folder).translation.rescoring is None
    write_arpa(model_of("The House"), tmp_path / "cased")
    assert "knows only 0%" in slt("add-lm", folder, tmp_path / "cased")[2]


def test_a_kenlm_file_is_copied_into_the_folder(folder, tmp_path):
    write_arpa(model_of(*["the home is large"] * 9), tmp_path / "lm")
    second = Rescoring.build([KenlmScorer("own", tmp_path / "lm")]).with_weights({"own": 5})
    save_model(folder, {}, replace(Model(folder).translation, rescoring=second))
    (tmp_path / "lm").unlink()
    assert best(Model(folder).translation.whole_engine()) == "the home is large"
