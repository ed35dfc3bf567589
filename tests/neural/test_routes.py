import json
import pickle
import shutil
import subprocess
import sys
from contextlib import closing

import pysubs2
import pytest

from slt.core.document import Flag
from slt.core.errors import SltError
from slt.core.lattice import ASR, Lattice
from slt.model.model import Model
from slt.model.networks import tuned_weights
from slt.neural.network import Network
from slt.pipeline import Translator
from slt.review.project import Project

RED = "Das Haus ist rot."


@pytest.fixture(scope="module")
def neural(t5_model):
    return Translator(t5_model, threads=1)


def whisper_file(path, text, pause_after):
    words, now = [], 0.0
    for place, word in enumerate(text.split()):
        words.append({"word": f" {word}", "start": now, "end": now + 0.4, "probability": 0.9})
        now += 2.0 if place == pause_after else 0.45
    segment = {"id": 0, "start": 0.0, "end": now, "text": f" {text}", "words": words}
    path.write_text(json.dumps({"text": text, "segments": [segment], "language": "en"}))
    return path


@pytest.mark.parametrize(
    "text", ["The house is red. The water is cold.", "the house is red the water is cold"]
)
def test_a_whisper_file_becomes_subtitles(t5_model, slt, tmp_path, text):
    speech, output = whisper_file(tmp_path / "talk.json", text, 3), tmp_path / "talk.srt"
    assert slt("translate", speech, "-m", t5_model, "-o", output)[0] == 0
    first, second = pysubs2.load(output)
    assert (first.text, second.text) == (RED, "Das Wasser ist kalt.")
    assert second.start == pytest.approx(3350, abs=200)


@pytest.mark.parametrize("model", ["t5_model", "full_model"])
def test_a_review_project_works_on_a_networks_translation(model, request, tmp_path):
    speech = whisper_file(tmp_path / "talk.json", "The house is red. The water is cold.", 3)
    list(Project.create(tmp_path / "talk.slt", speech, request.getfixturevalue(model)))
    with closing(Project(tmp_path / "talk.slt")) as project:
        row = project.rows[1]
        assert row.text == "Das Wasser ist kalt."
        assert len(project.alternatives(row.key)) > 1
        phrases = project.inspect(row.key).phrases
        assert any("Wasser" in one.target and "water" in one.source for one in phrases)
        assert phrases[0].target not in project.phrase_options(row.key, 0)


def test_translating_does_not_import_pytorch(t5_model):
    script = (
        "import sys, slt; print(slt.Translator(sys.argv[1]).translate('the house is red').text, "
        "{'torch', 'transformers'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", script, t5_model], text=True)
    assert output.strip() == f"{RED} set()"


def test_attention_follows_the_reordering(neural):
    (segment,) = neural.translate("Yesterday I gave the red book to my old teacher.")
    links = {(segment.source.words[i], segment.words[j]) for i, j in segment.alignment}
    assert {("book", "Buch"), ("teacher", "Lehrer"), ("yesterday", "Gestern")} <= links
    assert not segment.flags and 0 < segment.confidence < 1


def test_a_spoken_number_survives(neural):
    (segment,) = neural.translate("we met in nineteen ninety five")
    assert "1995" in segment.translation and not segment.flags


def test_the_search_and_the_scorer_agree(t5_model):
    network, source = Model(t5_model).network(), ["The", "water", "is", "very", "cold."]
    best = network.translate([source], 2)[0][0]
    assert network.score([source], [best.text]) == [pytest.approx(best.log_probability, abs=0.1)]


@pytest.mark.parametrize("engine", ["neural", "both", "rescored"])
def test_terms_and_code_come_out_as_written(full_model, engine):
    glossary = {"language model": "Sprachmodell", "house": "gelbe Hütte", "BERT": "BERT"}
    lines = [
        "The house is big.",
        "A BERT-based language model is at https://x.org/a_b, and x = y + 2.",
        "",
    ]
    first, second, third = Translator(full_model, engine=engine, glossary=glossary).translate(lines)
    assert "gelbe Hütte" in first.translation and third.translation == ""
    for kept in ("BERT", "Sprachmodell", "https://x.org/a_b", "x = y + 2"):
        assert kept in second.translation
    assert Flag.MISSED_TERM not in first.flags | second.flags


@pytest.mark.parametrize("engine", ["neural", "both", "rescored"])
def test_a_lattice_gives_ranked_alternatives(full_model, engine):
    words, scores = ["the", "mouse", "house", "is", "red"], {ASR: [0, -1.5, -0.2, 0, 0]}
    lattice = Lattice(words, [0, 1, 1, 2, 3], [1, 2, 2, 3, 4], scores)
    weights = {"phrase": 1.0, "asr": 3.0} if engine == "rescored" else {}
    (best,) = Translator(full_model, engine=engine, k_best=30, weights=weights).translate([lattice])
    every = [best, *best.alternatives]
    assert best.translation == RED and any("Maus" in one.translation for one in every)
    assert [one.score for one in every] == sorted((one.score for one in every), reverse=True)
    assert all(("mouse" in one.source.words) == (Flag.OTHER_PATH in one.flags) for one in every)
    assert ("house", "Haus") in {(best.source.words[i], best.words[j]) for i, j in best.alignment}


def test_the_threshold_spares_confident_sentences(full_model):
    lines = ["the house is red", "the water is cold"]
    known, unknown = Translator(full_model, engine="phrase").translate(lines)
    between = (known.confidence + unknown.confidence) / 2
    document = Translator(full_model, threshold=between).translate(lines)
    assert document.text == "Der Haus ist rot.\nDas Wasser ist kalt."
    assert Translator(full_model, threshold=0).translate(lines).segments[1].unknown_words == [
        "water",
        "cold",
    ]


def test_both_falls_back_where_the_network_fails(full_model, monkeypatch):
    translate = Network.translate

    def copying(self, sentences, beam):
        found = zip(sentences, translate(self, sentences, beam), strict=True)
        return [
            [own[0]._replace(text=" ".join(words), log_probability=0.0, sources=[0] * 99)]
            for words, own in found
        ]

    monkeypatch.setattr(Network, "translate", copying)
    (alone,) = Translator(full_model, engine="neural").translate("the house is red")
    (both,) = Translator(full_model, engine="both").translate("the house is red")
    assert Flag.UNTRANSLATED in alone.flags and alone.confidence < 0.3
    assert both.translation.endswith("Haus ist rot.") and not both.flags


def test_a_causal_model_rescores(phrase_model, download, tmp_path):
    path = download(shutil.copytree(phrase_model, tmp_path / "model"), "distilbert/distilgpt2")
    good, bad = Model(path).causal_model().score(["The house is red.", "Red is house the."])
    assert good > bad
    (best,) = Translator(path, k_best=3, weights={"phrase": 0, "target_words": 0}).translate(
        "the house"
    )
    scores = [one.features["causal_model"] for one in (best, *best.alternatives)]
    assert len(set(scores)) == 3 and scores == sorted(scores, reverse=True)


@pytest.mark.parametrize("engine", ["neural", "rescored"])
def test_tuning_saves_weights_that_translate_better(full_model, slt, tmp_path, engine):
    path = shutil.copytree(full_model, tmp_path / "model")
    slots = "(('the',0,1),),(('mouse',-0.1,1),('house',-0.9,1),),(('is',0,1),),(('red',0,1),),"
    (tmp_path / "dev.plf").write_text(f"({slots})\n" * 5)
    (tmp_path / "dev.de").write_text(f"{RED}\n" * 5)
    translate = ("translate", tmp_path / "dev.plf", "-m", path, "--engine", engine)
    assert RED not in slt(*translate)[1]
    files = ("--input", tmp_path / "dev.plf", "--ref", tmp_path / "dev.de")
    assert slt("tune", path, *files, "--engine", engine, "--optimiser", "mert")[0] == 0
    assert slt(*translate)[1] == f"{RED}\n" * 5
    assert tuned_weights(Model(path), engine) and not tuned_weights(Model(path), "both")


def test_a_translator_travels_to_a_worker(neural):
    assert pickle.loads(pickle.dumps(neural)).translate("the house is red").text == RED


def test_the_phrase_engine_needs_no_extra(full_model, monkeypatch):
    monkeypatch.setitem(sys.modules, "ctranslate2", None)
    assert Translator(full_model, engine="phrase").translate("the house is red").text
    with pytest.raises(SltError, match=r'--engine phrase.*pip install "\.\[neural\]"'):
        Translator(full_model)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"engine": "neural"}, "slt add-neural -s es -t en"),
        ({"engine": "rescored"}, "has no network"),
        ({"engine": "best"}, "choose from phrase"),
        ({"threshold": 0.5}, "threshold is for"),
    ],
)
def test_an_engine_that_is_not_there_is_refused(tiny_model, options, message):
    with pytest.raises(SltError, match=message):
        Translator(tiny_model, **options)
