from pathlib import Path

import pytest
from typer.testing import CliRunner

from slt.cli.main import app
from slt.core.errors import ModelError, SltError
from slt.model.model import Model, save_model, save_weights
from slt.tuning import loop


@pytest.fixture(autouse=True)
def files(tmp_path, sentences, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, part in (("a", sentences), ("b", sentences[:9])):
        for ending, lines in zip(("es", "en"), zip(*part, strict=True), strict=True):
            Path(f"{name}.{ending}").write_text("\n".join(lines) + "\n")


def run(arguments):
    return CliRunner().invoke(app, ["tune", "model", *arguments.split()])


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("[!.]*") if file.is_file()}


def test_tuning_changes_only_the_manifest_and_says_how(folder):
    before, weights = contents(folder), Model(folder).translation.system.weights
    Path("stray.en").write_bytes(Path("a.en").read_bytes().replace(b", ", b"\r", 3))
    assert run("--input a.es --ref a.en stray.en --input=b.es --ref b.en --seed 4").exit_code == 0
    changed = [file.name for file, data in contents(folder).items() if before.get(file) != data]
    assert changed == ["manifest.json"]
    assert Model(folder).translation.system.weights != weights
    record = Model(folder).components["translation"]["origin"]["tuning"]
    assert (record["seed"], record["after"]) == (4, 100)
    assert [one["name"] for one in record["sets"]] == ["a.es", "b.es"]


def test_unequal_counts_name_both_files(folder):
    error = run("--input a.es --ref a.en b.en").exception
    assert isinstance(error, SltError)
    assert "a.es has 80 segments, but b.en has 9 lines" in str(error)


@pytest.mark.parametrize(
    "arguments", ["--input a.es b.es --ref a.en b.en", "--input a.es --ref a.en --input b.es"]
)
def test_references_whose_input_is_unclear_are_refused(folder, arguments):
    result = run(arguments)
    assert result.exit_code == 2
    assert "follow each input" in result.output


def test_an_interruption_leaves_the_model_as_it_was(folder, monkeypatch):
    def interrupted(problem):
        raise KeyboardInterrupt

    before = contents(folder)
    monkeypatch.setattr(loop, "_OPTIMISERS", dict.fromkeys(loop._OPTIMISERS, interrupted))
    assert run("--input a.es --ref a.en").exit_code == 130
    assert contents(folder) == before


def test_weights_are_not_given_to_a_model_that_replaced_the_tuned_one(folder):
    opened = Model(folder)
    save_model(folder, {}, opened.translation)
    with pytest.raises(ModelError, match="meanwhile"):
        save_weights(opened, {"lm": 1.0}, {})
