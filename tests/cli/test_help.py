"""What all commands have in common: flags, examples and completion."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections import defaultdict

import pytest
from typer.main import get_command

from slt.cli.main import app

COMMANDS = get_command(app).commands

# Flags whose value is of another kind in some command, such as a model folder or a text for -o.
OWN_METAVAR = {"--output", "--dev", "--only", "--weight", "--weights"}
# Flags whose help says what that command does with the value.
OWN_HELP = OWN_METAVAR | {"--model", "--language", "--ref", "--output-format", "--metrics"}
OWN_HELP |= {"--k-best"}


def options():
    for name, command in COMMANDS.items():
        for one in command.params:
            if one.param_type_name == "option":
                yield name, max(one.opts, key=len), one


def differing(describe):
    found = defaultdict(lambda: defaultdict(list))
    for name, flag, option in options():
        found[flag][describe(option)].append(name)
    return {flag: dict(kinds) for flag, kinds in found.items() if len(kinds) > 1}


def test_a_flag_is_the_same_in_every_command():
    assert differing(lambda option: option.metavar).keys() <= OWN_METAVAR
    assert differing(lambda option: option.help).keys() <= OWN_HELP
    assert not differing(lambda option: tuple(sorted(option.opts)))
    short = {(one, flag) for _, flag, option in options() for one in option.opts if len(one) == 2}
    assert len(short) == len(dict(short))


def test_every_parameter_is_explained():
    for name, command in COMMANDS.items():
        for one in command.params:
            assert one.help.endswith("."), (name, one.name)
            assert one.metavar or one.param_type_name == "option", (name, one.name)


@pytest.mark.parametrize("name", COMMANDS)
def test_the_example_in_the_help_is_a_valid_command(slt, name):
    status, text, _ = slt(name, "--help")
    (example,) = re.findall(r"^  Example: (.*)\n\n", text, re.MULTILINE)  # on one line
    program, command, *arguments = shlex.split(example)
    assert (status, program, command) == (0, "slt", name)
    with COMMANDS[name].make_context(name, arguments) as parsed:
        assert not parsed.args
    assert not re.search(r"<(str|path|list)|[{}]", text.partition("Options:")[0])


def test_the_commands_are_listed_in_groups_and_in_whole_sentences(slt):
    text = slt("--help")[1]
    assert re.findall(r"^(\w+):$", text, re.MULTILINE)[1:] == ["Translate", "Train", "Evaluate"]
    listed = re.findall(r"^  ([a-z-]+)  ", text.partition("Translate:")[2], re.MULTILINE)
    assert listed == list(COMMANDS) and listed[:2] == ["demo", "translate"]
    assert "..." not in text.partition("Translate:")[2]


@pytest.mark.parametrize("command", ["translate", "enrich", "convert"])
def test_several_inputs_are_treated_alike(slt, tiny_model, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "talk.m4a").write_bytes(b"\0\0\0 ftyp")
    (tmp_path / "good.txt").write_text("la casa\n")
    given = {"translate": ["-m", tiny_model], "enrich": ["-m", tiny_model, "-l", "en"]}
    given = [command, "talk.m4a", "good.txt", *given.get(command, [])]
    assert "all.txt is one file" in slt(*given, "-o", "all.txt")[2]
    status, _, notes = slt(*given, "-o", "out")
    assert "talk.m4a: slt does not recognise speech" in notes
    assert (status, "1 of 2 inputs failed" in notes) == (1, True)
    assert [path.name[:5] for path in (tmp_path / "out").iterdir()] == ["good."]


@pytest.fixture(params=["bash", "zsh"])
def complete(request, slt, monkeypatch):
    """What is offered at the end of a line, asked as each shell asks. Nothing means file names."""

    def offers(line):
        words = line.split(" ")
        monkeypatch.setenv("_SLT_COMPLETE", f"complete_{request.param}")
        monkeypatch.setenv("COMP_WORDS", "\n".join(words))
        monkeypatch.setenv("COMP_CWORD", str(len(words) - 1))
        monkeypatch.setenv("_TYPER_COMPLETE_ARGS", line)
        status, out, err = slt()
        assert (status, err) == (0, "")
        if request.param == "bash":
            return out.split()
        found = re.findall(r'(?:\(\(|^)"([^"]+)"', out, re.MULTILINE)
        assert found or out == "_files\n"
        return found

    return offers


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("slt tr", "translate train train-enricher"),
        ("slt translate a.json --gloss", "--glossary --glossary-encoding"),
        ("slt tune model --input a --ref b c --opt", "--optimiser"),
        ("slt translate a.json --format kaldi-l", "kaldi-lattice"),
        ("slt translate a.json --output-format bil", "bilingual-srt bilingual-vtt"),
        ("slt convert a.json --output-format p", "plf"),
        ("slt enrich a.json --output-format ", "text jsonl"),
        ("slt translate --engine n", "neural"),
        ("slt train --recipe hier", "hierarchical"),
        ("slt review --encoding lat", "latin-1"),
        ("slt score a --metrics ch", "chrf"),
        ("slt score a --tokeniser i", "intl"),
        ("slt score a --ref-format sr", "srt srilm-mesh srilm-nbest"),
        ("slt translate ", ""),
        ("slt translate a.json -m mod", ""),
        ("slt score a --ref b ", ""),
    ],
)
def test_completion(complete, line, expected):
    assert complete(line) == expected.split()


DRIVERS = {
    "bash": """
        eval "$(_SLT_COMPLETE=source_bash slt)"; complete -p slt
        COMP_WORDS=(slt convert --output-format pl); COMP_CWORD=3
        _slt_completion slt; echo "${COMPREPLY[@]}"
    """,
    "zsh": """
        compdef() { echo "$@"; }; _arguments() { echo "$@"; }; _files() { echo files; }
        eval "$(_SLT_COMPLETE=source_zsh slt)"
        words=(slt convert ""); CURRENT=3; _slt_completion
        words=(slt convert --output-format pl); CURRENT=4; _slt_completion
    """,
}


@pytest.mark.parametrize(("shell", "files"), [("bash", "-o default"), ("zsh", "files")])
def test_the_shells_own_script_completes(shell, files, tmp_path):
    if os.name != "posix" or not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    (tmp_path / "slt").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m slt "$@"\n')
    (tmp_path / "slt").chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    out = subprocess.check_output([shell, "-c", DRIVERS[shell]], env=environment, text=True)
    assert "_slt_completion slt" in out and files in out
    assert "plf" in out.splitlines()[-1]
