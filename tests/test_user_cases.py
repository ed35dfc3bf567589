"""Complaints that users have of similar tools, where no test of a single part covers them."""

import json
import os
import shutil
import subprocess
import sys
from math import exp
from pathlib import Path

import pysubs2
import pytest

import slt as api
from slt.core.files import cache_folder
from slt.core.text import bare
from slt.model.folder import MANIFEST
from slt.review.project import Project
from tests.tiny import write_model

ROOT = Path(api.__file__).parents[1]
SENTENCE = (
    "Wir haben die Ergebnisse aller drei Verfahren auf denselben Daten verglichen, "
    "und das einfachste war am Ende sogar das schnellste."
)


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(ROOT), str(ROOT / "gui")]))
    return lambda name, text: Path(name).write_text(text, encoding="utf-8")


@pytest.fixture(scope="module")
def german_model(tmp_path_factory):
    """It translates `w0 w1 ...` into SENTENCE, and `kernel` wrongly."""
    glosses = {f"w{n}": [word] for n, word in enumerate(bare(SENTENCE))}
    glosses |= {"the": ["der"], "kernel": ["korn"], "of": ["von"]}
    text = 4 * [SENTENCE, "Der Korn von Anna.", "Der Kern von Anna."]
    return write_model(tmp_path_factory.mktemp("german"), glosses, text, ("en", "de"))


def srt(*cues):
    stamp = "00:00:{:02},000".format
    return "".join(
        f"{n}\n{stamp(a)} --> {stamp(b)}\n{t}\n\n" for n, (a, b, t) in enumerate(cues, 1)
    )


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "slt", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip().split(".")[0] for line in run.stderr.splitlines()}
    assert "translate" in run.stdout and "typer" in imported
    assert not imported & {"numba", "llvmlite", "numpy", "PySide6", "sklearn", "torch", "rich"}


def test_kernels_are_cached_in_the_user_s_folder_and_not_in_the_installation(write, monkeypatch):
    installed, home = Path("site/slt").absolute(), Path("home").absolute()
    shutil.copytree(ROOT / "slt/core", installed / "core", ignore=lambda *_: ["__pycache__"])
    (installed / "__init__.py").touch()
    write(installed / "one.py", "from slt.core.jit import kernel\n@kernel\ndef one(): return 1\n")
    files = sorted(installed.rglob("*"))
    monkeypatch.delenv("SLT_CACHE", raising=False)
    monkeypatch.setenv("PYTHONPATH", str(installed.parent))
    for name in ("HOME", "XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(home))
    folders = [installed, installed / "core"]
    try:
        for folder in folders:
            folder.chmod(0o555)
        script = "from slt.one import one; print(one())"
        assert subprocess.check_output([sys.executable, "-B", "-c", script], text=True) == "1\n"
    finally:
        for folder in folders:
            folder.chmod(0o755)
    assert sorted(installed.rglob("*")) == files  # No mode stops the superuser, so look as well.
    assert home in cache_folder().parents
    assert len(list(cache_folder().glob("kernels/slt.one.one/*"))) == 1


def test_a_model_of_a_newer_format_gets_one_line(slt, write, tiny_model):
    manifest = Path(shutil.copytree(tiny_model, "model"), MANIFEST)
    write(manifest, json.dumps(json.loads(manifest.read_bytes()) | {"format_version": 99}))
    write("talk.txt", "la casa\n")
    status, out, message = slt("translate", "talk.txt", "-m", "model")
    assert (status, out, len(message.splitlines())) == (1, "", 1)
    assert "model has model format 99" in message and "upgrade slt" in message


def test_ten_sources_and_nine_references_are_both_counted_and_named(slt, write, tiny_model):
    write("dev.es", "la casa\n" * 10)
    write("dev.en", "the house\n" * 9)
    shutil.copytree(tiny_model, "model")
    for command in (
        "tune model --input dev.es --ref dev.en",
        "train -s es -t en --corpus dev -o new",
        "score dev.es --ref dev.en",
    ):
        status, _, notes = slt(*command.split())
        message = notes.splitlines()[-1]
        assert status == 1 and all(part in message for part in ("dev.es", "dev.en", " 10", " 9"))


@pytest.mark.parametrize("scores", [(312.4, 310.1), (-1.0, -3.3)])
def test_alternatives_on_any_scale_give_the_same_posteriors_and_confidences(write, scores):
    listed = [{"text": t, "confidence": s} for t, s in zip(("a cat", "a cap"), scores, strict=True)]
    write("heard.json", json.dumps({"alternatives": listed}))
    (lattice,) = api.read("heard.json")
    share = 1 / (1 + exp(-2.3))
    expected = {"a": 1, "cat": share, "cap": 1 - share}
    assert dict(zip(lattice.words, lattice.confidences, strict=True)) == pytest.approx(expected)
    odds = dict(zip(lattice.words, lattice.scores["asr"], strict=True))
    assert odds["cat"] - odds["cap"] == pytest.approx(2.3)


def test_a_word_without_times_is_kept_and_lies_between_its_neighbours(write):
    words = [{"word": "in", "start": 1, "end": 1.2}, {"word": "1905"}]
    words += [{"word": "he", "start": 2.5, "end": 2.7}]
    segment = {"start": 1, "end": 2.7, "text": "in 1905 he", "words": words}
    write("talk.json", json.dumps({"segments": [segment]}))
    (lattice,) = api.read("talk.json")
    assert list(lattice.words) == ["in", "1905", "he"]
    assert (list(lattice.starts), list(lattice.ends)) == ([1, 1.2, 2.5], [1.2, 2.5, 2.7])


def test_a_sentence_heard_eight_times_is_flagged(slt, write, tiny_model):
    loop = [(4 + 3 * n, 6 + 3 * n, "La casa es grande.") for n in range(8)]
    write("talk.srt", srt((0, 2, "¿Dónde está Madrid?"), *loop))
    out = slt("translate", "talk.srt", "-m", tiny_model, "--output-format", "jsonl")[1]
    flagged = ["recogniser_loop" in json.loads(line)["flags"] for line in out.splitlines()]
    assert flagged == [False] + [True] * 8


def test_600_rare_names_come_out_of_the_enricher_as_they_went_in(slt, write, tiny_model):
    names = [f"{n}-methyl{'ethyl' * (n % 7)}cyclohexan{n}ol" for n in range(600)]
    write("names.txt", " ".join(names))
    out = slt("enrich", "names.txt", "-m", tiny_model, "-l", "en")[1]
    assert [word.strip(",.?").lower() for word in out.split()] == names


def test_130_german_characters_over_7_seconds_keep_within_2_lines_of_42(slt, write, german_model):
    write("talk.srt", srt((1, 8, " ".join(f"w{n}" for n in range(len(bare(SENTENCE)))))))
    assert slt("translate", "talk.srt", "-m", german_model, "-o", "talk.de.srt")[0] == 0
    cues = [cue.plaintext.split("\n") for cue in pysubs2.load("talk.de.srt")]
    text = " ".join(line for lines in cues for line in lines)
    assert (bare(text), len(text)) == (bare(SENTENCE), 130)
    assert all(len(lines) <= 2 and max(map(len, lines)) <= 42 for lines in cues)


def test_a_glossary_s_term_is_used_and_a_name_is_copied_and_flagged(slt, write, german_model):
    write("talk.txt", "the kernel of Zyxwell\n")
    write("terms.tsv", "kernel\tKern\n")
    command = "translate", "talk.txt", "-m", german_model, "--output-format", "jsonl"
    assert json.loads(slt(*command)[1])["translation"] == "Der Korn von Zyxwell."
    segment = json.loads(slt(*command, "--glossary", "terms.tsv")[1])
    assert segment["translation"] == "Der Kern von Zyxwell."
    assert "unknown_word" in segment["flags"]


EDITOR = """
import faulthandler
from pathlib import Path
from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest
from slt_gui.application import start
from slt_gui.window import Window

faulthandler.dump_traceback_later(120, exit=True)  # The test must not wait for ever.
application = start()
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "preferences")
window = Window()
window.show()

def edit():
    page = window.workspace
    page.session.changed.connect(lambda: print("the pause is over", flush=True))
    page.editor.target.selectAll()
    QTest.keyClicks(page.editor.target, "My own words")

window.opener.opened.connect(edit)
window.opener.offer(Path("talk.sltreview"))
application.exec()
"""


def test_typing_outlives_a_killed_window(write, tiny_model, monkeypatch):
    pytest.importorskip("PySide6")
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    write("talk.txt", "la casa es grande\n")
    list(Project.create("talk.sltreview", "talk.txt", tiny_model))
    with subprocess.Popen([sys.executable, "-c", EDITOR], stdout=subprocess.PIPE) as window:
        window.stdout.readline()
        window.kill()
    with Project("talk.sltreview") as project:
        assert project.rows[0].text == "My own words"


def test_an_empty_reference_keeps_its_line(slt, write):
    write("hyp", "a b c\n")
    write("ref", "a b\n\nc\n")
    assert slt("score", "hyp", "--ref", "ref", "--resegment", "--aligned", "out")[0] == 0
    assert Path("out/hyp.txt").read_bytes() == b"a b\n\nc\n"
