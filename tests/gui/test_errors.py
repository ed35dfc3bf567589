import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QLabel

from slt.review.project import Project
from slt_gui.columns import TRANSLATION

MARKUP = "<b>bold</b> &amp; <img src=x>"


def test_a_missing_model_still_lets_one_edit(user, recording, tiny_model, tmp_path):
    model, path = shutil.copytree(tiny_model, tmp_path / "model"), tmp_path / "talk.sltreview"
    list(Project.create(path, recording, model))
    shutil.rmtree(model)
    user.open(path)
    assert f"no longer at {model}" in user.message()
    user.press("Ctrl+R")
    assert "choose the model's folder in the settings" in user.message()
    user.press("Return")
    assert user.project.rows[0].approved


def test_a_folder_that_is_no_model(user, recording, tmp_path):
    user.window.opener.offer(recording, tmp_path / "<b>none")
    user.settle()
    assert "<b>none" in user.message()
    assert user.window.opener.page.form.isVisible()


def test_moved_audio(reviewer, project_file, tmp_path):
    audio = tmp_path / "talk.wav"
    audio.touch()
    reviewer.open(audio)
    audio.unlink()
    reviewer.press("F5")
    assert f"no longer at {audio}" in reviewer.message()
    reviewer.open(project_file)
    assert f"no longer at {audio}" in reviewer.message()


def test_a_read_only_folder(user, project_file, recording, tiny_model, tmp_path):
    tmp_path.chmod(0o555)
    try:
        if os.access(tmp_path, os.W_OK):
            pytest.skip("this user may write anywhere")
        user.open(project_file)
        assert "read-only" in user.message()
        user.window.opener.offer(recording, tiny_model)
        user.settle()
        assert "a folder that you can write to" in user.message()
    finally:
        tmp_path.chmod(0o755)


def test_a_read_only_project(user, project_file):
    with project_file.open("r+b") as file:
        file.seek(18)  # SQLite's write version: an unknown one stops even root.
        file.write(b"\x03")
    user.open(project_file)
    assert "read-only" in user.message()


def test_a_damaged_project(user, project_file):
    project_file.write_bytes(project_file.read_bytes()[:5000])
    user.open(project_file)
    assert "is damaged" in user.message() and user.page is None


def test_a_newer_project(user, project_file):
    with closing(sqlite3.connect(project_file)) as database:
        database.execute("PRAGMA user_version = 99")
    user.open(project_file)
    assert "newer slt" in user.message()


def test_a_project_that_is_open_elsewhere(user, project_file):
    with Project(project_file):
        user.open(project_file)
        assert "already open" in user.message()


def test_an_export_onto_the_input(reviewer, recording):
    before = recording.read_bytes()
    reviewer.press("Ctrl+E")
    reviewer.dialog.destination.path = recording
    reviewer.click(reviewer.dialog.ok)
    assert "Nothing was exported" in reviewer.message() and recording.read_bytes() == before


def test_text_that_cannot_be_saved_is_kept_in_view(reviewer):
    database = reviewer.project._store
    database.query("PRAGMA query_only = ON")
    reviewer.type(" Mine")
    for key in ("Alt+Down", "Ctrl+W"):
        reviewer.press(key)
        assert "not saved" in reviewer.message()
        assert reviewer.page.editor.target.text.endswith("Mine")
    database.query("PRAGMA query_only = OFF")
    reviewer.press("Alt+Down")
    assert reviewer.project.rows[0].text.endswith("Mine")


def test_markup_stays_text(reviewer):
    reviewer.press("Ctrl+A")
    reviewer.type(MARKUP)
    reviewer.press("Shift+F2")
    reviewer.dialog.source.setText(MARKUP)
    reviewer.click(reviewer.dialog.ok)
    editor = reviewer.page.editor
    assert editor.source.text == editor.target.text == reviewer.column()[0] == MARKUP
    tip = reviewer.page.table.model.index(0, TRANSLATION).data(Qt.ItemDataRole.ToolTipRole)
    assert QTextDocumentFragment.fromHtml(tip).toPlainText() == MARKUP
    labels = [one for one in reviewer.window.findChildren(QLabel) if "<" in one.text()]
    assert labels and all(one.textFormat() == Qt.TextFormat.PlainText for one in labels)


def test_without_the_extra(slt, monkeypatch):
    monkeypatch.setitem(sys.modules, "PySide6", None)
    status, _, message = slt("review")
    assert status == 1 and 'pip install ".[gui]"' in message


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display(slt, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    status, _, message = slt("review")
    assert status == 1 and "needs a display" in message


def test_a_display_that_qt_cannot_use():
    done = subprocess.run(
        [sys.executable, "-m", "slt", "review"],
        env=os.environ | {"QT_QPA_PLATFORM": "absent"},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.returncode == 1 and "cannot use the display" in done.stderr


def test_the_start_page_needs_no_numba():
    check = "import sys, slt_gui.application; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], timeout=60).returncode == 0
