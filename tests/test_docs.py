"""The manual is true: its commands parse and run, and what it names exists."""

import io
import json
import os
import re
import shlex
import shutil
import tomllib
from dataclasses import fields, replace
from itertools import groupby
from pathlib import Path
from pkgutil import resolve_name

import pytest
from typer.main import get_command

from slt.asr_nbest.registry import READERS, read
from slt.cli.main import app
from slt.core.document import Flag
from slt.evaluation.scoring import score
from slt.export.conversion import write_lattices
from slt.export.registry import WRITERS
from slt.lm.arpa import write_arpa
from slt.model.model import Model
from slt.training.demo.starter import CORPUS, DATA
from slt.training.recipe import Recipe
from slt.training.recipes import RECIPES, load_recipe

ROOT = Path(__file__).parents[1]
FILES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = {file.stem: file.read_text(encoding="utf-8") for file in FILES}
COMMANDS = get_command(app).commands

FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
NOT_RUN = {"--opus", "add-neural", "demo"}  # Two download, and the demo has its own tests.
CORRECTION = "Guten Morgen und willkommen zu diesem Kolleg zu Schlaf und Erinnerung."

os.environ["QT_QPA_PLATFORM"] = "offscreen"

each_page = pytest.mark.parametrize("page", PAGES)


def blocks(page, language):
    return [text for kind, text in FENCED.findall(PAGES[page]) if kind == language]


def prose(page):
    return FENCED.sub("", PAGES[page])


def spans(page):
    return re.findall(r"`([^`]+)`", prose(page))


def pipelines(page):
    """For each line that calls slt, the arguments of each call."""
    for line in "".join(blocks(page, "sh")).splitlines():
        words = shlex.split(re.sub(r"^(\w+=\S+ )+", "", line), comments=True)
        if words[:1] == ["slt"]:
            yield [list(call)[1:] for bar, call in groupby(words, "|".__eq__) if not bar]


def flags_of(*commands):
    options = (one for command in commands for one in command.params)
    return {"--help", *(flag for one in options for flag in (*one.opts, *one.secondary_opts))}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def save_toml(page):
    """Each example begins with a comment that names its file."""
    for text in blocks(page, "toml"):
        Path(re.match(r"# (\S+\.toml)\n", text)[1]).write_text(text, encoding="utf-8")


@each_page
def test_commands_parse(page):
    for calls in pipelines(page):
        for name, *arguments in calls:
            with COMMANDS[name].make_context(name, arguments) as parsed:
                assert not parsed.args


@each_page
def test_commands_and_flags_in_the_text_exist(page):
    for words in map(str.split, spans(page)):
        flags = {word for word in words if re.match(r"--?[a-z]", word)}
        if words[0] == "slt" and words[1:]:
            command = get_command(app) if words[1] in flags else COMMANDS[words[1]]
            assert flags <= flags_of(command), words
        elif words[0] in flags and page != "benchmarks":  # Its scripts have their own.
            assert flags <= flags_of(*COMMANDS.values()), words


@each_page
def test_links_resolve(page):
    (file,) = (one for one in FILES if one.stem == page)
    for link in re.findall(r"\]\((?!https:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = file.parent / path if path else file
        assert target.is_file(), link
        assert not anchor or anchor in anchors(target.stem), link


@each_page
def test_named_files_functions_and_extras_exist(page):
    for path in re.findall(r"(?<![\w/.])(?:slt|benchmarks|tests)/[\w/.-]*[\w/]", PAGES[page]):
        assert (ROOT / path).exists(), path
    for name in re.findall(r"`(slt(?:\.\w+)+)`", PAGES[page]):
        assert resolve_name(name)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = re.findall(r'"\.\[(\w+)\]"', PAGES[page])
    assert set(extras) <= project["optional-dependencies"].keys()


def test_the_source_names_only_pages_that_exist():
    for file in (one for top in ("slt", "gui", "benchmarks") for one in (ROOT / top).rglob("*.py")):
        named = re.findall(r"docs/([\w-]+)\.md", file.read_text(encoding="utf-8"))
        assert set(named) <= PAGES.keys(), file


def test_every_page_command_format_and_flag_is_listed():
    assert all(f"(docs/{file.name})" in PAGES["README"] for file in FILES[2:])
    assert {f"slt {name}" for name in COMMANDS} <= set(spans("CHANGELOG"))
    assert {*READERS, *WRITERS} <= set(spans("formats"))
    assert set(Flag) <= set(spans("subtitles"))


def settings_in(lines):
    settings = tomllib.loads("\n".join(lines))
    return {key: tuple(value) if type(value) is list else value for key, value in settings.items()}


def test_every_setting_is_documented_with_its_default_and_choices():
    tables = "".join(re.findall(r"^\| Setting .*?\n\n", prose("recipes"), re.MULTILINE | re.DOTALL))
    rows = re.findall(r"^\| `(\w+)` \| `(.*?)` \|", tables, re.MULTILINE)
    assert settings_in(map(" = ".join, rows)) == vars(RECIPES["fast"])
    choices = {one for setting in fields(Recipe) for one in setting.metadata.get("choices", ())}
    assert {f'"{one}"' for one in choices} <= set(spans("recipes"))


def test_the_table_of_built_in_recipes_is_true():
    table = re.search(r"^\| Recipe .*?\n\n", prose("recipes"), re.MULTILINE | re.DOTALL)[0]
    described = {}
    for row in table.strip().splitlines()[2:]:
        (name,), base, changes = (re.findall("`(.*?)`", cell) for cell in row.split("|")[1:4])
        described[name] = replace(described[base[0]] if base else Recipe(), **settings_in(changes))
    assert described == RECIPES


def write_lines(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def text_of(name):
    return Path(name).read_text(encoding="utf-8")


def lay_out_the_users_files():
    pairs = [line.split("\t") for line in text_of(CORPUS).splitlines()]
    halves = {"dev": slice(12), "test": slice(12, None)}
    for side, language in enumerate(["en", "de"]):
        write_lines(f"talks.{language}", (pair[side] for pair in pairs[::2]))
        write_lines(f"news.{language}", (pair[side] for pair in pairs[1::10]))
        said = text_of(shutil.copy(DATA / f"lecture.{language}", ".")).splitlines()
        for name, half in halves.items():
            write_lines(f"{name}.{language}", said[half])
    for name, half in halves.items():
        write_lattices(read(DATA / "lecture.jsonl").segments[half], f"{name}.plf")
    Path("course/week1").mkdir(parents=True)
    for name in ("lecture", "whisper", "aws", "vosk", "course/week1/intro"):
        shutil.copy(DATA / "lecture.jsonl", f"{name}.json")
    write_lines("fixes.tsv", ["The flux capacitor is broken.\tDer Fluxkompensator ist kaputt."])
    for system, lost in {"a": 1, "b": 3, "c": 5}.items():  # Each loses another word of each line.
        for name, reference in ((f"{system}.de", "test.de"), (f"dev.{system}", "dev.de")):
            lines = map(str.split, text_of(reference).splitlines())
            write_lines(name, (" ".join(one[:lost] + one[lost + 1 :]) for one in lines))


@pytest.fixture
def window(qtbot, tmp_path, monkeypatch):
    """`slt review` gets a user, who corrects and approves the first segment of what is opened."""
    from PySide6.QtCore import QSettings

    from tests.gui.user import User

    def run(file, model, reading):
        user = User(qtbot)
        user.window.opener.offer(file, model, reading)
        user.settle()
        if file and user.column()[0] != CORRECTION:
            user.press("F2", "Ctrl+A")
            user.type(CORRECTION)
            user.press("Return")
            corrected.append(file)
        user.leave()
        return 0

    corrected = []
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "own"))
    monkeypatch.setattr("slt_gui.application.run", run)
    return corrected


@pytest.fixture
def follow(slt, tmp_path, monkeypatch):
    """Run a page's commands in order, in a folder of a user's files. Gives what they printed."""

    def run(page):
        save_toml(page)
        printed = []
        for calls in pipelines(page):
            out = ""
            for arguments in filter(NOT_RUN.isdisjoint, calls):
                monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(out.encode())))
                status, out, notes = slt(*arguments)
                assert status == 0, (arguments, notes)
            printed.append(out)
        return printed

    monkeypatch.chdir(tmp_path)
    lay_out_the_users_files()
    return run


def bleu_in(printed):
    return [float(found[1]) for out in printed if (found := re.match(r"BLEU +(\S+)  ", out))]


def made_by(model):
    return Model(model).components["translation"]["origin"]


def test_the_journeys(follow, window):
    """They share a folder, since each goes on with the model and project of those before it."""
    (bleu,) = bleu_in(follow("README"))
    assert bleu > 30 and "tuning" in made_by("en-de")
    assert window == [Path("lecture.json")]
    Path("lecture.sltreview").unlink()

    # A lecture to reviewed subtitles
    follow("subtitles")
    for subtitles in ("lecture.de.srt", "subtitles/week1/intro.de.srt"):
        assert re.match(r"1\n00:00:00,\d+ --> .*\nGuten Morgen", text_of(subtitles))
    follow("review")
    assert window == [Path("lecture.json")] * 2  # The project, opened again, had the correction.

    # A corpus to a tuned system
    write_arpa(Model("en-de").translation.system.language_models[0].ngrams, "medical.arpa.gz")
    assert any("phrase_pairs" in out for out in follow("training"))
    assert made_by("en-de")["corpora"] == ["talks", "news"]
    assert "fluxkompensator" in Model("en-de-adapted").translation.system.table.target_vocabulary
    assert Model("imported").enricher_languages == ["de"]
    follow("recipes")
    settings = vars(RECIPES["fast"]) | made_by("mine")["recipe"]
    assert json.dumps(settings) == json.dumps(vars(load_recipe("mine.toml")))

    # A test set to a scored submission
    scores = bleu_in(follow("evaluation"))
    assert len(scores) == 3 and min(scores) > 30
    assert f"{scores[1]:.2f}" in text_of("campaign.results/results.md")
    assert score("best.de", ["test.de"])[0].value > score("a.de", ["test.de"])[0].value
    assert "segments: 13" in follow("formats")[0]


def test_only_pages_that_are_followed_have_toml():
    assert [page for page in PAGES if blocks(page, "toml")] == ["evaluation", "recipes"]
