import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import pytest

from slt.core.errors import SltError
from slt.review.project import Project

EDITOR = """
import itertools, sys
from slt.review.project import Project
project = Project(sys.argv[1])
for n in itertools.count(int(sys.argv[2])):
    project.set_references([f"{n} " + "x" * 5000] * len(project.rows))
    print(n, flush=True)
"""


def python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


@pytest.fixture
def path(originals, tmp_path):
    folder = tmp_path / "Ünï #1?%"[: 6 if os.name == "nt" else None]
    folder.mkdir()
    return folder / shutil.copy(originals / "talk.sltreview", folder)


def test_killed_at_random_moments_it_keeps_every_confirmed_edit(path):
    random, saved = Random(0), 0
    for _ in range(6):
        with python(EDITOR, path, saved + 1) as editor:
            first = editor.stdout.readline()
            with pytest.raises(SltError, match="already open"):
                Project(path)
            time.sleep(random.uniform(0, 0.05))
            editor.kill()
            confirmed = int((first + editor.stdout.read()).split()[-1])
        with Project(path) as project:
            (saved,) = {int(row.reference.split()[0]) for row in project.rows}
        assert saved in (confirmed, confirmed + 1)
    with Project(path) as project:
        assert sum(1 for _ in iter(lambda: bool(project.undo()), False)) == saved


def test_the_lock_holds_without_an_edit_and_after_a_second_try(path, tiny_model):
    with Project(path) as project:
        with pytest.raises(SltError, match="already open"):
            Project(path)
        with pytest.raises(SltError, match="is a review project"):
            project.read_reference(path)
        with pytest.raises(SltError, match="is a review project"):
            list(Project.create(path.with_stem("other"), path, tiny_model))
        with python("import sys, slt.review.project as p; p.Project(sys.argv[1])", path) as other:
            assert "already open" in other.stdout.read()
    assert list(path.parent.iterdir()) == [path]
    with pytest.raises(SltError, match="has been closed"):
        project.set_text(0, "Late")


def test_reviewing_imports_no_compiler(path):
    code = """
import sys
from slt.review.project import Project
project = Project(sys.argv[1])
project.inspect(0), project.reading(0, "word " * 30), project.split(0), project.merge(0)
print([name for name in ("numba", "numpy", "slt.pipeline") if name in sys.modules])
"""
    with python(code, path) as process:
        assert process.stdout.read() == "[]\n"


def run_sql(path, sql):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(sql)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "no such project"),
        (lambda path: path.write_bytes(b""), "not a review project"),
        (lambda path: path.write_text("Some notes\n" * 99), "not a review project"),
        (lambda path: run_sql(path, "PRAGMA application_id = 0"), "not a review project"),
        (lambda path: run_sql(path, "PRAGMA user_version = 2"), "format 2.*newer slt"),
        (lambda path: os.truncate(path, path.stat().st_size // 2), "damaged"),
        (lambda path: run_sql(path, "UPDATE blocks SET json = '[1]'"), "damaged"),
        (lambda path: run_sql(path, "DELETE FROM facts"), "damaged"),
        (lambda path: run_sql(path, "DROP TABLE edits"), "damaged"),
    ],
)
def test_a_bad_file_gets_a_message_and_is_left_alone(path, spoil, message):
    spoil(path)
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    with pytest.raises(SltError, match=message):
        Project(path)
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == before


def test_a_damaged_lattice_spoils_only_its_segment(path):
    path.write_bytes(path.read_bytes().replace(b'"zorglub",', b'"zorglob",'))
    with Project(path) as project:
        with pytest.raises(SltError, match="damaged"):
            project.inspect(3)
        assert project.set_text(3, "Still mine")
        assert project.inspect(0).slots


@contextmanager
def as_an_ordinary_user():
    """Permissions do not bind root."""
    own = os.geteuid()
    os.seteuid(own or 65534)
    try:
        yield
    finally:
        os.seteuid(own)


@pytest.mark.skipif(os.name == "nt", reason="Windows has other permissions")
@pytest.mark.parametrize(("folder_mode", "file_mode"), [(0o555, 0o666), (0o777, 0o444)])
def test_a_read_only_place(originals, tiny_model, folder_mode, file_mode):
    with TemporaryDirectory() as folder:
        path = Path(shutil.copy(originals / "talk.sltreview", folder))
        path.chmod(file_mode)
        path.parent.chmod(folder_mode)
        with as_an_ordinary_user(), pytest.raises(SltError, match="read-only"):
            Project(path)
        path.parent.chmod(0o555)
        with as_an_ordinary_user(), pytest.raises(SltError, match="cannot be saved here"):
            list(Project.create(path.with_stem("new"), originals / "talk.json", tiny_model))


def test_an_edit_that_cannot_be_saved_changes_nothing(talk):
    before = talk.rows
    talk._store.query("PRAGMA max_page_count = 1")
    with pytest.raises(SltError, match="disk is full"):
        talk.set_text(0, "word " * 100_000)
    assert (talk.rows, talk.undo_label) == (before, None)
    talk._store.query("PRAGMA max_page_count = 1000")
    assert talk.set_text(0, "Saved")


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps an open file in place")
def test_a_project_that_is_deleted_while_open_says_so(talk):
    talk.set_text(0, "One")
    talk.path.unlink()
    with pytest.raises(SltError, match="moved or deleted"):
        talk.set_text(0, "Two")


def test_a_missing_model_can_be_pointed_to_anew(make, originals, tiny_model, tmp_path):
    model = shutil.copytree(tiny_model, tmp_path / "model")
    path = make(tmp_path / "a.sltreview", originals / "talk.json", model)
    other = model.rename(tmp_path / "other")
    manifest = json.loads((other / "manifest.json").read_text())
    manifest["components"]["translation"]["settings"]["target"]["language"] = "fr"
    (other / "manifest.json").write_text(json.dumps(manifest))
    with Project(path) as project:
        assert "no longer at" in project.model_problem()
        with pytest.raises(SltError, match="still edit and export"):
            project.set_source(0, "la casa").run()
        assert project.split(0)
        assert len(project.export(tmp_path / "a.srt").cues) == 5
        with pytest.raises(SltError, match="translates es into fr"):
            project.change_settings(replace(project.settings, model=str(other)))
        project.change_settings(replace(project.settings, model=str(tiny_model)))
        assert project.apply(project.set_source(0, "la casa").run())


def test_moved_audio(talk, tmp_path):
    assert talk.audio_path() is None
    talk.change_settings(replace(talk.settings, audio=str(tmp_path / "old" / "talk.flac")))
    with pytest.raises(SltError, match="no longer at"):
        talk.audio_path()
    (tmp_path / "talk.flac").touch()
    assert talk.audio_path() == tmp_path / "talk.flac"


def test_cancelled_at_any_step_creating_leaves_nothing(originals, tiny_model, tmp_path):
    arguments = tmp_path / "a.sltreview", originals / "talk.json", tiny_model
    steps = list(Project.create(*arguments))
    assert steps[-1] == ("Translating", 4, 4)
    arguments[0].unlink()
    for count in range(1, len(steps) + 1):
        with closing(Project.create(*arguments)) as creating:
            assert [next(creating) for _ in range(count)] == steps[:count]
        assert not list(tmp_path.iterdir())


def test_creating_never_overwrites(originals, tiny_model, tmp_path):
    arguments = (path := tmp_path / "a.sltreview"), originals / "talk.json", tiny_model
    begun = Project.create(*arguments)
    next(begun)
    path.write_text("mine")
    for creating in (begun, Project.create(*arguments)):
        with pytest.raises(SltError, match="already such a file"):
            list(creating)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
