"""What Windows and macOS do differently, simulated."""

import errno
import gzip
import io
import os
import shutil
import sqlite3
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from slt.campaign import store
from slt.campaign.entries import check_names
from slt.cli.main import main
from slt.core.errors import SltError
from slt.core.files import read_lines, writing_text
from slt.export.destinations import check_no_input_among
from slt.review.project import Project


@pytest.fixture
def held_open(monkeypatch):
    """Make so many renames fail, as on Windows while another program has the file open."""

    def hold(times):
        left, rename = iter(range(times)), Path.replace

        def refusing(draft, path):
            if next(left, None) is None:
                return rename(draft, path)
            error = PermissionError(errno.EACCES, "Access is denied", str(draft))
            error.winerror = 5
            raise error

        monkeypatch.setattr(Path, "replace", refusing)
        monkeypatch.setattr("slt.core.files.time.sleep", lambda _: None)

    return hold


@pytest.fixture
def speech(tmp_path):
    path = tmp_path / "talk.txt"
    path.write_text("dónde está la casa\n", encoding="utf-8")
    return path


@pytest.fixture
def project_file(speech, tiny_model):
    path = speech.with_name("a #1 100%20.sltreview")
    list(Project.create(path, speech, tiny_model))
    return path


def test_a_virus_scanner_only_delays_an_output(held_open, tmp_path):
    held_open(3)
    with writing_text(tmp_path / "out") as file:
        file.write("text")
    assert (tmp_path / "out").read_text() == "text"


def test_an_output_that_is_open_in_another_program_is_named_and_kept(slt, held_open, speech):
    output = speech.with_name("out.txt")
    output.write_text("old")
    held_open(100)
    status, _, message = slt("convert", speech, "-o", output)
    assert status == 1 and f"{output}: it is protected, or open in another program" in message
    assert (output.read_text(), set(speech.parent.iterdir())) == ("old", {speech, output})


def test_a_project_that_cannot_be_named_leaves_no_empty_file(held_open, speech, tiny_model):
    steps = Project.create(speech.with_suffix(".sltreview"), speech, tiny_model)
    next(step for step in steps if step.title == "Translating" and step.done)
    held_open(100)
    with pytest.raises(SltError, match="cannot be saved here"):
        list(steps)
    assert list(speech.parent.iterdir()) == [speech]


def test_output_is_utf_8_with_line_feeds_in_any_code_page(monkeypatch, tmp_path):
    (tmp_path / "in.txt").write_bytes("你好\r\n".encode())
    out, err = (io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\r\n") for _ in range(2))
    monkeypatch.setattr(sys, "stdout", out)
    monkeypatch.setattr(sys, "stderr", err)
    monkeypatch.setattr(sys, "argv", ["slt", "convert", str(tmp_path / "in.txt"), "无.txt"])
    with pytest.raises(SystemExit):
        main()
    err.flush()
    assert out.buffer.getvalue() == "你好\n".encode()
    assert "无.txt".encode() in err.buffer.getvalue()


def test_a_program_without_a_console_has_no_streams(monkeypatch, speech):
    for name in ("stdin", "stdout", "stderr"):
        monkeypatch.setattr(sys, name, None)
    monkeypatch.setattr(sys, "argv", ["slt", "convert", str(speech), "-o", f"{speech}.plf"])
    with pytest.raises(SystemExit) as stop:
        main()
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        stream.close()
    assert not stop.value.code and Path(f"{speech}.plf").exists()


def test_windows_reports_a_closed_pipe_as_an_invalid_argument(slt, monkeypatch):
    def write(**_):
        monkeypatch.setattr(sys, "platform", "win32")
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr("slt.cli.main.app", write)
    monkeypatch.setattr("slt.cli.main._abandon_output", lambda: None)
    assert slt() == (1, "", "")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_what_powershell_redirects_is_read(tmp_path, encoding, pack):
    content = "\ufeffStraße\r\n\r\n你好\r\n".encode(encoding)
    (tmp_path / "out").write_bytes(pack(content))
    assert list(read_lines(tmp_path / "out")) == ["Straße", "", "你好"]
    (tmp_path / "out").write_bytes(pack(content[:-1]))
    with pytest.raises(SltError, match="not utf-16 text"):
        list(read_lines(tmp_path / "out"))


def test_a_drive_that_does_not_number_its_files(monkeypatch, speech):
    other, stat = speech.with_name("other.txt"), os.stat
    other.touch()

    def unnumbered(*given, **named):
        status = stat(*given, **named)
        return os.stat_result((status[0], 0, *status[2:]))

    monkeypatch.setattr(os, "stat", unnumbered)
    check_no_input_among([other], [speech])
    with pytest.raises(SltError, match="overwrite an input"):
        check_no_input_among([speech.parent / "." / speech.name], [speech])


def test_a_project_is_not_opened_by_a_uri_which_a_windows_share_lacks(project_file, monkeypatch):
    given, connect = [], sqlite3.connect
    monkeypatch.setattr(
        sqlite3, "connect", lambda to, **how: given.append(to) or connect(to, **how)
    )
    with Project(project_file) as project:
        assert (project.rows[0].text, given) == ("Where is the house?", [project_file])


@pytest.mark.skipif(os.name != "posix", reason="Windows does not let an open file be replaced")
def test_no_edit_goes_to_a_project_that_a_sync_client_has_replaced(project_file):
    theirs = Path(shutil.copy(project_file, project_file.with_name("download")))
    with Project(project_file) as project:
        theirs.replace(project_file)
        with pytest.raises(SltError, match="syncs its folder"):
            project.set_text(0, "lost")


@pytest.mark.skipif(os.name != "posix", reason="the path must be another system's")
def test_audio_that_came_along_from_windows_is_found_and_protected(project_file):
    audio = project_file.with_name("talk.wav")
    audio.touch()
    with Project(project_file) as project:
        project.settings = replace(project.settings, audio=r"C:\Talks\talk.wav")
        assert project.audio_path() == audio
        with pytest.raises(SltError, match="overwrite an input"):
            project.export(audio, "text")


@pytest.mark.parametrize("name", ["aux", "CON", "nul.2013", "com1"])
def test_a_campaign_s_names_are_no_devices(name):
    check_names([f"{name[:3]}x", "control", "com10"])
    with pytest.raises(SltError, match="on Windows it is a device"):
        check_names([name])


def test_a_folder_that_finder_has_shown_is_still_empty_and_unchanged(tmp_path):
    before = store.digest_of(tmp_path)
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    assert store.digest_of(tmp_path) == before
    with store.opened(tmp_path, "salt") as opened:
        assert opened.folder == tmp_path
