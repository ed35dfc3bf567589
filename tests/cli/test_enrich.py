import json

import pytest

from slt.enrich.enricher import Enricher


@pytest.fixture
def talk(tmp_path):
    path = tmp_path / "talk.txt"
    path.write_text("where is madrid\n\nthe house is red\n")
    return path


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], "Where is Madrid?\n\nThe house is red.\n"),
        (["--only", "punctuation"], "where is madrid?\n\nthe house is red.\n"),
        (["--only", "case"], "Where is Madrid\n\nThe house is red\n"),
        (["--sentences"], "Where is Madrid?\nThe house is red.\n"),
    ],
)
def test_text_is_enriched(slt, tiny_model, talk, options, expected):
    assert slt("enrich", talk, "-m", tiny_model, "-l", "en", *options)[:2] == (0, expected)


def test_json_lines_have_times_and_confidences(slt, tiny_model, tmp_path):
    words = ["where", "is", "madrid", "the", "house", "is", "red"]
    ctm, output = tmp_path / "talk.ctm", tmp_path / "talk.jsonl"
    ctm.write_text("".join(f"t 1 {n + (n > 2) / 2} 1.0 {word}\n" for n, word in enumerate(words)))
    assert slt("enrich", ctm, "-m", tiny_model, "-l", "en", "--sentences", "-o", output)[0] == 0
    first, second = map(json.loads, output.read_text().splitlines())
    assert (first["text"], first["start"], first["end"]) == ("Where is Madrid?", 0, 3)
    assert (second["text"], second["start"]) == ("The house is red.", 3.5)
    last = first["words"][-1]
    assert (last["word"], last["mark"], last["start"], last["end"]) == ("Madrid", "?", 2, 3)
    assert 0.3 < last["mark_confidence"] <= 1
    assert 0.3 < last["case_confidence"] <= 1


def test_a_language_without_an_enricher_is_explained(slt, tiny_model, talk):
    status, _, message = slt("enrich", talk, "-m", tiny_model)
    assert status == 1
    assert "in es (it enriches en; see -l)" in message


def test_the_input_is_never_overwritten(slt, tiny_model, talk):
    assert slt("enrich", talk, "-m", tiny_model, "-l", "en", "-o", talk)[0] == 1
    assert talk.read_text().startswith("where")


def test_the_method_is_chosen_at_use(slt, tiny_model, talk, monkeypatch):
    using, asked = Enricher.using, []
    monkeypatch.setattr(Enricher, "using", lambda e, how: asked.append(how) or using(e, how))
    status, text, _ = slt("enrich", talk, "-m", tiny_model, "-l", "en", "--method", "hidden-ngram")
    assert (status, text, asked) == (0, "Where is Madrid?\n\nThe house is red.\n", ["hidden-ngram"])
