"""Kills, full disks, closed pipes and runs at once."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from slt.core.drafts import draft_beside, drafting_folder
from slt.core.errors import ModelError
from slt.model.model import Model, save_model
from tests.tiny import write_model

ROOT = Path(__file__).parents[2]
ON_POSIX = pytest.mark.skipif(os.name != "posix", reason="needs fork, signals and resource limits")
SMALL_KERNELS = """
import logging, numpy
from slt.lm.parsing import parse_words
logging.basicConfig(level="INFO")
spans, lengths = numpy.zeros((4, 2), int), numpy.zeros(2, int)
print(parse_words(numpy.frombuffer(b"a b\\nc\\n", "u1"), numpy.zeros(4, "u8"), spans, lengths))
"""


def python(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)], cwd=ROOT, text=True, **pipes | options
    )


def contents(folder):
    files = (path for path in folder.rglob("*") if path.name != ".lock")
    return {path: path.is_file() and path.read_bytes() for path in files}


@ON_POSIX
@pytest.mark.parametrize(
    ("start", "by"),
    [("nothing", "SIGKILL"), ("empty", "SIGKILL"), ("model", "SIGKILL"), ("model", "SIGINT")],
)
def test_a_save_that_is_stopped_at_any_step_loses_and_leaves_nothing(tmp_path, start, by):
    environment = os.environ | {"SLT_CACHE": str(tmp_path / "cache")}
    child = python("-m", "tests.stress.killing", tmp_path, start, by, env=environment)
    steps, errors = child.communicate()
    assert child.returncode == 0, errors
    assert int(steps) > 10


def test_a_draft_that_is_in_use_stays(tmp_path):
    with drafting_folder(tmp_path / "out") as first, drafting_folder(tmp_path / "out") as second:
        assert first.is_dir() and second.is_dir()
    assert not any(tmp_path.iterdir())


def test_only_idle_drafts_of_the_same_file_are_removed(tmp_path):
    names = [".0123456789ab.out", ".ba9876543210.out", ".0123456789ab.other", ".old.out", "out"]
    for name in names:
        (tmp_path / name).touch()
        if name != ".ba9876543210.out":
            os.utime(tmp_path / name, (0, 0))
    draft_beside(tmp_path / "out")
    assert {path.name for path in tmp_path.iterdir()} == set(names[1:])


@contextmanager
def files_limited_to(size):
    import resource

    old = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, old[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, old)


@ON_POSIX
@pytest.mark.parametrize("output", ["model", "new"])
@pytest.mark.parametrize("size", [0, 200, 6000])
def test_a_full_disk_is_named_and_changes_no_model(tiny_model, tmp_path, output, size):
    model = Model(shutil.copytree(tiny_model, tmp_path / "model"))
    parts, before = (model.translation, [model.enricher("en")]), contents(tmp_path)
    with pytest.raises(OSError, match="too large") as failure, files_limited_to(size):
        save_model(tmp_path / output, {}, *parts)
    assert failure.value.filename.startswith(str(tmp_path / output))
    assert contents(tmp_path) == before


@ON_POSIX
def test_a_closed_pipe_ends_a_command_quietly(tmp_path):
    (tmp_path / "talk.txt").write_text("yes\n")
    reading, writing = os.pipe()
    os.close(reading)
    child = python("-m", "slt", "convert", tmp_path / "talk.txt", stdout=writing)
    os.close(writing)
    assert (child.communicate()[1], child.returncode) == ("", 1)


def test_two_runs_share_a_cold_cache_and_a_damaged_kernel_is_compiled_again(tmp_path):
    def compiled(runs):
        environment = os.environ | {"SLT_CACHE": str(tmp_path)}
        children = [python("-c", SMALL_KERNELS, env=environment) for _ in range(runs)]
        results = [child.communicate() for child in children]
        assert [out for out, _ in results] == ["3\n"] * runs, results
        return any("Compiling" in errors for _, errors in results)

    assert compiled(2)
    assert not compiled(1)
    (file,) = tmp_path.glob("kernels/*/*")
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)
    assert compiled(1)


@ON_POSIX
def test_a_model_that_is_replaced_keeps_what_is_open_and_says_so_of_the_rest(tiny_model, tmp_path):
    model, new = Model(shutil.copytree(tiny_model, tmp_path / "model")), Model(tiny_model)
    table = model.translation.system.table
    save_model(model.path, {}, new.translation, [new.enricher("en")])
    assert table.rows.scores.tolist() == new.translation.system.table.rows.scores.tolist()
    with pytest.raises(ModelError, match="replaced while it was in use"):
        model.enricher("en")


@ON_POSIX
def test_a_translation_finds_a_source_enricher_that_was_replaced_meanwhile(tmp_path):
    model = Model(write_model(tmp_path / "model", languages=("en", "en")))
    translation = model.translation
    save_model(model.path, {}, enrichers=[model.enricher("en")])
    assert translation.source_enricher().language == "en"


def test_ctrl_c_before_a_command_starts_is_quiet(slt, monkeypatch):
    monkeypatch.setattr("slt.cli.main.app", lambda **_: signal.raise_signal(signal.SIGINT))
    old = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert slt("--help") == (130, "", "")
    finally:
        signal.signal(signal.SIGINT, old)
