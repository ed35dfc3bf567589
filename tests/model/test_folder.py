import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from slt.core.errors import ModelError
from slt.core.stored import Stored
from slt.model import folder
from slt.model.description import describe_model


@pytest.fixture
def model(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "model")


def component(value):
    return Stored({"n": value}, {"a": np.full(3, value)}, {"inner": Stored({}, {"b": np.zeros(0)})})


def read(path, name):
    return folder.read_component(path, folder.read_manifest(path)["components"][name])


def test_components_are_added_and_replaced(tmp_path):
    path = tmp_path / "new" / "model"
    folder.write_components(path, {"one": component(1), "two": component(2)}, {})
    folder.write_components(path, {"two": component(3)}, {})
    assert read(path, "one").settings == {"n": 1}
    assert read(path, "two").arrays["a"].tolist() == [3, 3, 3]
    assert read(path, "two").parts["inner"].arrays["b"].size == 0
    assert len(list(path.glob("[!.]*"))) == 3
    assert list(path.parent.iterdir()) == [path]


def test_writers_at_once_lose_no_component(tmp_path):
    def add(number):
        folder.write_components(tmp_path, {f"part{number}": component(number)}, {})

    add(0)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, range(1, 17)))
    assert [read(tmp_path, f"part{n}").settings["n"] for n in range(17)] == list(range(17))


@pytest.mark.parametrize("existing", [False, True])
def test_a_failed_write_leaves_everything_as_it_was(tmp_path, existing):
    if existing:
        folder.write_components(tmp_path / "model", {"one": component(1)}, {})
    before = sorted(tmp_path.rglob("*"))
    unsavable = Stored(arrays={"a": np.array([object()])})
    with pytest.raises(ValueError, match="pickle"):
        folder.write_components(tmp_path / "model", {"one": component(2), "two": unsavable}, {})
    assert sorted(tmp_path.rglob("*")) == before


def test_a_folder_of_other_things_is_not_written_to(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(ModelError, match="is not a model"):
        folder.write_components(tmp_path, {"one": component(1)}, {})


def test_damage_to_any_file_is_found(model):
    describe_model(model)
    for file in model.rglob("*.npy"):
        whole = file.read_bytes()
        for damaged in (whole[:-1], whole[:-1] + bytes([whole[-1] ^ 1])):
            file.unlink()
            file.write_bytes(damaged)
            with pytest.raises(ModelError, match=file.name):
                describe_model(model)
        file.write_bytes(whole)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda m: m.update(format_version=99), "format 99.*upgrade slt"),
        (lambda m: m.update(format="other"), "another program's"),
        (lambda m: m["components"]["translation"].update(folder=".."), "names no subfolder"),
        (lambda m: m["components"]["translation"].pop("parts"), "damaged"),
        (
            lambda m: m["components"]["translation"]["parts"]["phrases"]["settings"].update(
                table_limit=-3
            ),
            "damaged",
        ),
        (
            lambda m: m["components"]["translation"]["parts"]["phrases"]["parts"]["table"][
                "settings"
            ].update(scores=["x"]),
            "damaged",
        ),
    ],
)
def test_a_bad_manifest_gets_one_clear_line(model, edit, message):
    manifest = folder.read_manifest(model)
    edit(manifest)
    (model / folder.MANIFEST).write_text(json.dumps(manifest))
    with pytest.raises(ModelError, match=message):
        describe_model(model)


def settings_in(entry):
    yield entry["settings"]
    for part in entry["parts"].values():
        yield from settings_in(part)


def test_no_setting_can_be_altered_but_the_limits(model):
    manifest, altered = folder.read_manifest(model), set()
    for entry in manifest["components"].values():
        for settings in settings_in(entry):
            for name, value in list(settings.items()):
                settings[name] = 7
                try:
                    folder.read_component(model, entry)
                    altered.add(name)
                except ModelError as error:
                    assert "damaged" in str(error)
                settings[name] = value
    assert altered == {"distortion_limit", "table_limit"}


def test_a_missing_model_says_how_to_make_one(tmp_path):
    with pytest.raises(ModelError, match="make one with slt train or slt add-neural"):
        folder.read_manifest(tmp_path / "nowhere")


def test_a_copy_keeps_the_origins_of_what_is_unchanged(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    folder.write_components(old, {"a": component(1), "b": component(2)}, {"command": "first"})
    changed = {"b": (component(3), {"command": "second"})}
    folder.write_copy(new, old, folder.read_manifest(old)["components"], changed)
    entries = folder.read_manifest(new)["components"].values()
    assert [entry["origin"]["command"] for entry in entries] == ["first", "second"]
