import json
import shutil
import subprocess
import sys

import pytest

from tests.tiny import ENGLISH


@pytest.fixture
def speech(tmp_path):
    path = tmp_path / "habla ñ.txt"
    path.write_text("la casa es grande\n\ndónde está madrid\n", encoding="utf-8")
    return path


TRANSLATED = "The house is big.\n\nWhere is Madrid?\n"


def test_empty_segments_stay_empty_lines(slt, tiny_model, speech):
    assert slt("translate", speech, "-m", tiny_model)[:2] == (0, TRANSLATED)


def test_the_ending_chooses_the_format(slt, tiny_model, speech, tmp_path):
    slt("translate", speech, "-m", tiny_model, "-o", tmp_path / "out.jsonl", "--k-best", 2)
    first = json.loads((tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()[0])
    assert first.keys() >= {"id", "start", "end", "source", "translation", "score", "features"}
    assert (first["translation"], len(first["alternatives"])) == ("The house is big.", 1)


def test_n_best_lists_have_moses_s_fields(slt, tiny_model, speech):
    _, out, _ = slt("translate", speech, "-m", tiny_model, "--raw", "--output-format", "nbest")
    rows = [line.split(" ||| ") for line in out.splitlines()]
    assert [row[:2] for row in rows] == [
        ["0", "the house is big"],
        ["1", ""],
        ["2", "where is madrid"],
    ]
    assert "word_penalty= -4 " in rows[0][2]


def test_several_inputs_go_to_a_folder(slt, tiny_model, speech, tmp_path):
    other = shutil.copy(speech, tmp_path / "other.txt")
    slt("translate", speech, other, "-m", tiny_model, "-o", tmp_path / "out")
    written = {path.name: path.read_text() for path in (tmp_path / "out").iterdir()}
    assert written == {"habla ñ.en.txt": TRANSLATED, "other.en.txt": TRANSLATED}


def test_an_input_is_never_overwritten(slt, tiny_model, speech):
    before = speech.read_bytes()
    status, _, message = slt("translate", speech, "-m", tiny_model, "-o", speech)
    assert (status, speech.read_bytes()) == (1, before)
    assert "overwrite an input" in message


def test_redirected_input_is_never_overwritten(tiny_model, speech):
    before = speech.read_bytes()
    command = [sys.executable, "-m", "slt", "translate", "-", "-m", tiny_model, "-o", speech]
    with speech.open() as file:
        done = subprocess.run(command, stdin=file, capture_output=True)
    assert (done.returncode, speech.read_bytes()) == (1, before)
    assert b"overwrite an input" in done.stderr


def test_an_empty_output_name_is_refused(slt, tiny_model, speech):
    status, _, message = slt("translate", speech, "-m", tiny_model, "-o", "")
    assert status == 1
    assert "name is empty" in message


def test_a_malformed_file_is_named_and_leaves_the_old_output(slt, tiny_model, tmp_path):
    (tmp_path / "bad.plf").write_text("((('la',0,1),),)\n((('casa',0,7),),)\n")
    (tmp_path / "out.txt").write_text("old")
    status, _, message = slt(
        "translate", tmp_path / "bad.plf", "-m", tiny_model, "-o", tmp_path / "out.txt"
    )
    assert status == 1
    assert "bad.plf, line 2: " in message
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad.plf", "out.txt"]
    assert (tmp_path / "out.txt").read_text() == "old"


def test_swapping_the_model_and_the_input_says_so(slt, tiny_model, speech):
    status, _, message = slt("translate", tiny_model, "-m", speech)
    assert status == 1
    assert f"expected a model folder, but {speech} is a file" in message


def test_an_enricher_is_added_to_a_model(slt, tiny_model, tmp_path):
    model = shutil.copytree(tiny_model, tmp_path / "model")
    for name in ("a", "b"):
        (tmp_path / name).write_text("\n".join(ENGLISH))
    status, *_ = slt(
        "train-enricher", "-l", "es", "--text", tmp_path / "a", tmp_path / "b", "-o", model
    )
    facts = json.loads(slt("info", model, "--json")[1])
    assert status == 0
    assert facts["enricher-es"]["made_by"]["files"] == ["a", "b"]
    assert (facts["translation"]["phrase_pairs"], facts["enricher-en"]["case"]) == (13, True)


def test_standard_input_and_a_closed_pipe(tiny_model):
    command = [sys.executable, "-m", "slt", "translate", "-", "-m", tiny_model]
    done = subprocess.run(command, input="dónde está madrid".encode(), capture_output=True)
    assert done.stdout == b"Where is Madrid?\n"

    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        process.stdout.close()
        process.stdin.write(b"la casa\n" * 5000)
        process.stdin.close()
        assert process.stderr.read() == b""
