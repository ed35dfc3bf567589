import subprocess
import sys

import pytest


@pytest.fixture
def heard(tmp_path):
    texts = {"a": "La caza es roja.\n", "b": "La casa es rota.\n", "c": "Las casa es roja.\n"}
    for name, text in texts.items():
        (tmp_path / f"{name}.txt").write_text(text)
    return [tmp_path / f"{name}.txt" for name in texts]


def test_combining_gives_one_output(slt, heard, tmp_path):
    assert slt("convert", *heard, "--combine")[:2] == (0, "La casa es roja.\n")
    assert slt("convert", *heard, "--combine", "-o", tmp_path / "all.cn")[0] == 0
    code, out, _ = slt("convert", tmp_path / "all.cn", "--output-format", "nbest", "--asr-nbest", 3)
    assert (code, len(out.splitlines())) == (0, 3)
    assert out.startswith("0 ||| La casa es roja. ||| ")


def test_several_inputs_go_to_a_folder(slt, heard, tmp_path):
    assert slt("convert", *heard, "-o", tmp_path / "out", "--output-format", "plf")[0] == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["a.plf", "b.plf", "c.plf"]


def test_mistakes_are_named_and_lose_nothing(slt, heard):
    assert "overwrite an input" in slt("convert", *heard, "--combine", "-o", heard[2])[2]
    assert "overwrite an input" in slt("convert", heard[2], "-o", heard[2])[2]
    assert "overwrite an input" in slt("convert", heard[0], "--words", heard[2], "-o", heard[2])[2]
    assert heard[2].read_text() == "Las casa es roja.\n"
    assert "two or more" in slt("convert", heard[0], "--combine")[2]
    assert "text, nbest, cn, plf, jsonl" in slt("convert", heard[0], "--output-format", "x")[2]


def test_translating_a_combination(slt, heard, tiny_model):
    code, out, _ = slt("translate", *heard, "--combine", "-m", tiny_model)
    assert (code, out) == (0, "The house is red.\n")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal")
def test_a_terminated_run_leaves_no_draft(tmp_path):
    command = [sys.executable, "-m", "slt", "convert", "-", "-o", tmp_path / "out.txt"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as run:
        run.stdin.write(b"so we went home\n" * 150_000)  # It returns once most has been read.
        run.stdin.flush()
        assert list(tmp_path.iterdir())
        run.terminate()
        assert run.wait(60) == 143
    assert not list(tmp_path.iterdir())
