import json

from slt.core.lattice import Lattice, Recording
from slt.lattices.description import describe_recording
from slt.model.model import Model, save_model


def test_an_input_and_its_unknown_words(slt, tiny_model, tmp_path):
    path = tmp_path / "heard.cn"
    path.write_text("perro 1\n25 1\n\nGato, 0.7 casa 0.3\ngato 1\nroja 1\n\n")
    facts = json.loads(slt("info", path, "-m", tiny_model, "--json")[1])
    assert [facts[name] for name in ("format", "segments", "words", "density")] == ["cn", 2, 5, 1.2]
    assert list(facts["unknown_words"]["by_frequency"].items()) == [("gato", 2), ("perro", 1)]
    assert "read as probabilities" in slt("info", path)[1]
    assert "phrase_pairs" in slt("info", tiny_model)[1]


def test_the_durations_of_talks_add_up():
    spans = [("a", 2, 5), ("a", 6, 12), ("b", 1, 4)]
    segments = [Lattice.from_words(["x"], talk=talk, start=a, end=b) for talk, a, b in spans]
    assert describe_recording(Recording(segments))["duration_seconds"] == 13


def test_many_unknown_words_are_reported_once(slt, tiny_model, tmp_path):
    known, foreign = tmp_path / "known.txt", tmp_path / "foreign.txt"
    known.write_text(9 * "la casa es roja 25\n" + "la casa de Ana\n")
    foreign.write_text(200 * "das Haus ist roja\n")
    assert "does not know" not in slt("translate", known, "-m", tiny_model)[2]
    messages = slt("translate", foreign, foreign, "-m", tiny_model)[2]
    assert messages.count("does not know 75% of the words") == 1


def test_a_list_of_records_has_a_line_for_each(slt, tiny_model, tmp_path):
    sets = [{"name": "a", "after": 1.5}, {"name": "b", "after": 2}]
    save_model(tmp_path / "model", {"sets": sets}, Model(tiny_model).translation)
    shown = slt("info", tmp_path / "model")[1]
    assert "sets:\n      name: a, after: 1.5\n      name: b, after: 2\n" in shown
