from pathlib import Path

import pytest

from slt.core.errors import SltError
from slt.export.registry import ENDINGS
from slt.model.glossary import Glossary


@pytest.mark.parametrize("ending", ENDINGS.values())
def test_exports_are_those_of_the_command_line(talk, slt, tiny_model, tmp_path, ending):
    ours, theirs = tmp_path / "ours" / f"a{ending}", tmp_path / "theirs" / f"a{ending}"
    talk.export(ours)
    assert slt("translate", talk.inputs[0], "-m", tiny_model, "-o", theirs)[0] == 0
    assert ours.read_bytes() == theirs.read_bytes()


def test_subtitles_have_the_reviewers_text_and_times(talk, tmp_path):
    talk.set_text(1, "Mine")
    talk.nudge(1, 1, 1)
    talk.apply(talk.set_source(1, "la casa").run())
    cue = talk.export(tmp_path / "a.srt").cues[1]
    assert (cue.text, cue.start, cue.end) == ("Mine", 6, 7.9)


def test_no_export_replaces_what_the_project_needs(talk, tmp_path):
    (reference := tmp_path / "reference.txt").write_text("a\nb\nc\nd\n")
    talk.set_references(talk.read_reference(reference))
    (link := tmp_path / "link.txt").hardlink_to(talk.path)
    manifest = Path(talk.settings.model) / "manifest.json"
    for path in (talk.path, link, talk.inputs[0], manifest, reference, tmp_path / "b.sltreview"):
        for export in (talk.export_glossary, lambda path: talk.export(path, "text")):
            with pytest.raises(SltError, match=r"overwrite an input|name of a review project"):
                export(path)


def test_a_reference_stays_protected_after_reopening(talk, tmp_path):
    (reference := tmp_path / "reference.txt").write_text("a\nb\nc\nd\n")
    talk.set_references(talk.read_reference(reference))
    talk.close()
    with type(talk)(talk.path) as project, pytest.raises(SltError, match="overwrite an input"):
        project.export(reference)


def test_references_are_counted_or_cut_to_fit(talk, tmp_path):
    (path := tmp_path / "reference.txt").write_text(" ".join(row.text for row in talk.rows))
    with pytest.raises(SltError, match="1 lines, and the project 4 segments"):
        talk.read_reference(path)
    assert talk.read_reference(path, recut=True) == [row.text for row in talk.rows]


def test_training_takes_the_approved_segments(talk, slt, tmp_path):
    with pytest.raises(SltError, match="approved"):
        talk.export_corpus(tmp_path / "corpus")
    talk.set_text(0, "The red cottage is big.", approve=True)
    talk.approve([1, 2])
    assert talk.export_corpus(tmp_path / "corpus.en") == 3
    model = tmp_path / "model"
    code, _, err = slt(
        "train", "-s", "es", "-t", "en", "--corpus", tmp_path / "corpus", "-o", model
    )
    assert code == 0, err
    assert "cottage" in slt("translate", tmp_path / "corpus.es", "-m", model)[1]


@pytest.mark.parametrize("name", ["terms.csv", "terms.tsv"])
def test_the_command_line_takes_the_glossary(talk, slt, tiny_model, tmp_path, name):
    for term in [("casa", "hut"), ("# a", '=b, "c"; d'), ("term", "word"), ("Zyx", "=")]:
        talk.add_term(*term)
    talk.export_glossary(path := tmp_path / name)
    assert [t[:2] for t in Glossary.read(path).terms] == [t[:2] for t in talk.settings.glossary]
    assert "hut" in slt("translate", talk.inputs[0], "-m", tiny_model, "--glossary", path)[1]
