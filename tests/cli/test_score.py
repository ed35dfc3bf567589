import json
import subprocess
import sys

import pytest


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hyp").write_text("a b c d e f\n")
    (tmp_path / "ref").write_bytes(b"a b\rc d\n\ne f\n")


def test_one_score_of_standard_input_imports_no_numba():
    command = [sys.executable, "-X", "importtime", "-m", "slt", "score", "--ref", "hyp", "--json"]
    run = subprocess.run(command, input="a b c d e f", capture_output=True, text=True, check=True)
    bleu = json.loads(run.stdout)[0]
    assert (bleu["name"], bleu["value"]) == ("BLEU", 100)
    assert bleu["signature"].startswith("nrefs:1|case:mixed|")
    assert "sacrebleu" in run.stderr
    assert "numba" not in run.stderr


def test_unequal_lengths_name_both_files_and_counts(slt):
    status, out, err = slt("score", "hyp", "--ref", "ref")
    assert (status, out) == (1, "")
    assert "hyp has 1 segment, but ref has 3" in err


def test_aligned_files_have_a_line_for_each_segment(slt, tmp_path):
    options = "--resegment", "--aligned", "out", "--source-text", "ref"
    assert slt("score", "hyp", "--ref", "ref", "ref", *options)[0] == 0
    for name in ("hyp", "ref", "ref2", "src"):
        assert (tmp_path / f"out/{name}.txt").read_bytes() == b"a b c d\n\ne f\n"


def test_aligned_files_never_replace_an_input(slt, tmp_path):
    (tmp_path / "hyp").rename("hyp.txt")
    status, _, err = slt("score", "hyp.txt", "--ref", "ref", "--resegment", "--aligned", ".")
    assert status == 1
    assert "overwrite an input" in err
    assert (tmp_path / "hyp.txt").read_text() == "a b c d e f\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("hyp", "give a reference"),
        ("hyp --ref hyp --metrics blue", "no metric 'blue'"),
        ("hyp --ref hyp --tokeniser flores200", "no tokeniser"),
        ("hyp --metrics compliance", "needs subtitles"),
        ("- --ref -", "only one file"),
        ("hyp --ref missing", "missing: No such file"),
    ],
)
def test_mistakes(slt, arguments, message):
    status, _, err = slt("score", *arguments.split())
    assert status
    assert message in err


def test_whole_talks_in_another_order(slt, shared):
    data = shared / "data/talks/acl6060"
    talks = data / "talks/ref.de", "--talks", data / "talks/ids", "--resegment", "--json"
    segments = data / "segments/ref.de", "--ref-talks", data / "segments/ids"
    # The file of ids gives one talk's closing "Vielen Dank!" to the next, and no word may follow.
    for reference, edits in (([data / "ref.de.xml"], 0), (segments, 4)):
        _, out, _ = slt("score", *talks, "--metrics", "wer", "--ref", *reference)
        assert json.loads(out)[0]["details"]["edits"] == edits
