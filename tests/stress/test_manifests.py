"""What may be edited in a manifest is checked before any component sees it."""

import json
import shutil
from math import inf, nan

import pytest

from slt.core.errors import ModelError
from slt.core.stored import Stored
from slt.model import folder
from slt.model.description import describe_model
from slt.model.model import Model
from tests.model.test_folder import read, settings_in


@pytest.fixture
def model(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "model")


def edit(model, has, change):
    """Change the first settings that `has` accepts."""
    manifest = folder.read_manifest(model)
    entries = manifest["components"].values()
    change(next(one for entry in entries for one in settings_in(entry) if has(one)))
    (model / folder.MANIFEST).write_text(json.dumps(manifest))


def is_system(settings):
    return "table_limit" in settings


def refusal(model):
    with pytest.raises(ModelError) as error:
        describe_model(model)
    assert "\n" not in str(error.value)
    return str(error.value)


@pytest.mark.parametrize("weight", [nan, inf, 1e300, 10**40, "0.5", None, True, [1], {"a": 1}])
def test_a_weight_must_be_a_number(model, weight):
    edit(model, is_system, lambda settings: settings["weights"].update(lm=weight))
    assert 'the weight of "lm" must be a finite number' in refusal(model)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda settings: settings["weights"].pop("lm"), '"lm" is missing'),
        (lambda settings: settings["weights"].update(ln=1), 'no feature "ln"'),
        (lambda settings: settings.update(weights=[1, 2]), "a number for each name"),
        (lambda settings: settings.pop("weights"), "is missing"),
        (lambda settings: settings.pop("table_limit"), "table_limit"),
        (lambda settings: settings.update(table_limit=0), "from 1 to"),
        (lambda settings: settings.update(table_limit=True), "not true"),
        (lambda settings: settings.update(distortion_limit="6"), 'not "6"'),
        (lambda settings: settings.update(distortion_limit=2**63), "from 0 to"),
    ],
)
def test_a_bad_edit_is_named(model, change, message):
    edit(model, is_system, change)
    assert message in refusal(model)


def test_the_weights_of_marks_are_fixed(model):
    edit(model, lambda one: isinstance(one.get("weights"), list), lambda one: one["weights"].pop())
    assert "may not be edited" in refusal(model)


def test_a_sound_edit_takes_effect(model):
    edit(model, is_system, lambda settings: settings["weights"].update(lm=2))
    edit(model, is_system, lambda settings: settings.update(distortion_limit=None))
    system = Model(model).translation.system
    assert (system.weights["lm"], system.distortion_limit) == (2.0, None)


def test_a_network_may_gain_weights_for_an_engine(tmp_path):
    folder.write_components(tmp_path, {"network": Stored({"weights": {"neural": {"a": 1}}})}, {})
    edit(tmp_path, bool, lambda settings: settings["weights"].update(both={"b": 2}))
    assert read(tmp_path, "network").settings["weights"]["both"] == {"b": 2}
    edit(tmp_path, bool, lambda settings: settings["weights"].update(both={"b": nan}))
    with pytest.raises(ModelError, match="not NaN"):
        read(tmp_path, "network")


def test_files_that_are_swapped_or_deleted_are_found(model):
    contents = {file: file.read_bytes() for file in sorted(model.rglob("*.npy"))}
    for file, own in contents.items():
        file.unlink()
        assert f"{file} is missing" in refusal(model)
        others = (other for other in contents.values() if other != own)
        file.write_bytes(min(others, key=lambda other: abs(len(other) - len(own))))
        assert str(file) in refusal(model)
        file.write_bytes(own)
