import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

TESTS = Path(__file__).parent
ALONE = {"training/test_recipes.py"}
SLOWEST = ["training", "decoder", "training/test_recipes.py", "neural", "test_docs.py"]


def group_of(item):
    """Its folder, whose tests share kernels and fixtures, or else its file."""
    path = item.path.relative_to(TESTS)
    return path.as_posix() if path.as_posix() in ALONE else path.parts[0]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """In parallel, a group stays on one worker, and the slowest start first."""
    if hasattr(config, "workerinput"):
        places = {group: place for place, group in enumerate(SLOWEST)}
        items.sort(key=lambda item: places.get(group_of(item), len(places)))
        for item in items:
            item.add_marker(pytest.mark.xdist_group(group_of(item)))


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora and peers' outputs, which may not be redistributed."""
    folder = Path(os.environ.get("SLT_SHARED") or Path(__file__).parents[2] / "shared")
    if not (folder / "data").is_dir():
        pytest.skip(f"no real data at {folder}; set SLT_SHARED to its place")
    return folder


def _imported(folder, ini, source, target):
    from slt.model.model import save_model
    from slt.model.moses_import import import_moses

    save_model(folder, {}, import_moses(ini, source, target))
    return folder


@pytest.fixture(scope="session")
def lectures_model(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lectures")
    return _imported(folder, shared / "moses/lectures/moses.ini", "en", "de")


@pytest.fixture(scope="session")
def calls_model(shared, tmp_path_factory):
    return _imported(tmp_path_factory.mktemp("calls"), shared / "moses/calls/moses.ini", "es", "en")


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A Spanish-English model of a dozen words, with an English enricher. Do not change it."""
    from tests.tiny import write_model

    return write_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture
def slt(monkeypatch, capsys):
    """Run the command in this process. Gives its exit status, output and messages."""
    from slt.cli.main import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["slt", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        code = stop.value.code
        return (1, out, err + code) if isinstance(code, str) else (code or 0, out, err)

    return run


@pytest.fixture(scope="module")
def cluster():
    """Two Dask worker processes on this machine."""
    with pytest.importorskip("distributed").LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as local:
        yield local
