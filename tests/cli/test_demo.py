import shlex

import pytest
from typer.testing import CliRunner

from slt.cli.main import app
from slt.training.demo import starter


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    """What the demo prints at a width, with a cache whose name needs quoting."""
    cache = tmp_path_factory.mktemp("cache") / "my [red] cache"

    def run(width):
        result = CliRunner().invoke(app, ["demo"], env={"COLUMNS": str(width)})
        assert result.exit_code == 0, result.exception
        return result.stdout

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(starter, "cache_folder", lambda: cache)
        yield run


def commands(output):
    lines = output.splitlines()
    return [line for line in lines if " -m " in line or " -o " in line]


def test_differences_are_marked_without_colour(shown):
    output = shown(250)
    (row,) = [line for line in output.splitlines() if "[line to]" in line]
    assert row.index("[line to]") < row.index("[slide you]") < row.index("Auf dieser Folie")
    assert "only a starter" in output


@pytest.mark.parametrize("width", [30, 60, 80])
def test_all_but_the_commands_fits_the_terminal(shown, width):
    output = shown(width)
    assert max(map(len, set(output.splitlines()) - set(commands(output)))) <= width
    assert "…" not in output


def test_the_commands_can_be_pasted(shown):
    translate, *making = (shlex.split(line)[1:] for line in commands(shown(40)))
    result = CliRunner().invoke(app, translate)
    assert result.stdout.startswith("Guten Morgen")
    assert len(result.stdout.splitlines()) == 25
    # An unknown option is refused even beside --help.
    assert [command[0] for command in making] == ["train", "add-neural"]
    assert all(CliRunner().invoke(app, [*one, "--help"]).exit_code == 0 for one in making)
