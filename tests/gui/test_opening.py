"""Files that need an option to be read."""

from dataclasses import fields

import pytest

from slt.asr_nbest.source import ReadOptions


@pytest.fixture
def latin(tmp_path):
    path = tmp_path / "talk.txt"
    path.write_bytes("dónde está la casa\n".encode("latin-1"))
    return path


def test_a_refused_file_is_opened_with_reading_options(user, latin, recording, tiny_model):
    form = user.window.opener.page.form
    user.open(latin)
    form.model.path = tiny_model
    user.click(form.translate)
    message = user.message()
    assert "Reading options" in message and "--encoding" in message

    user.click(form.options)
    dialog = user.dialog
    dialog.encoding.setCurrentText("latin-one")
    user.click(dialog.ok)
    assert "no text encoding named 'latin-one'" in dialog.message.text()
    dialog.encoding.setCurrentText("latin-1")
    dialog.format.setCurrentText("text")
    user.click(dialog.ok)
    assert "2 set" in form.options.text()
    user.click(form.translate)
    assert user.column() == ["Where is the house?"]

    user.open(recording)
    assert form.reading == ReadOptions()


def test_the_dialog_shows_and_keeps_every_option(user, latin, tmp_path):
    files = [tmp_path / name for name in ("words", "times", "text")]
    given = ReadOptions("cn", "koi8-r", "logs", *files, 0.0833, 0.03, 4, True, "es", False)
    assert all(getattr(given, field.name) != field.default for field in fields(given))
    form = user.window.opener.page.form
    user.window.opener.offer(latin, None, given)
    user.click(form.options)
    form.reading = ReadOptions()
    user.click(user.dialog.ok)
    assert form.reading == given


def test_the_command_s_flags_reach_the_window(slt, user, latin, tiny_model, monkeypatch):
    monkeypatch.setattr("slt_gui.application.run", user.window.opener.offer)
    assert slt("review", latin, "-m", tiny_model, "--encoding", "latin-1")[0] == 0
    user.settle()
    assert user.column() == ["Where is the house?"]


def test_replace_has_a_key_that_macos_leaves_free(user, project_file, monkeypatch):
    monkeypatch.setattr("slt_gui.menus.sys", type("System", (), {"platform": "darwin"}))
    user.open(project_file)
    user.press("Ctrl+Alt+F")
    assert user.page.table.search.replacing.isVisible()
