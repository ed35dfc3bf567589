import csv
import json
import shutil
import signal
import subprocess
import sys
import time
from hashlib import sha256
from pathlib import Path
from xml.etree import ElementTree

import pytest
import sacrebleu

from slt.decoder.engine import PhraseDecoder

# The recogniser prefers a word that the model lacks.
LATTICE = "((('la',0,1),),(('cosa',-0.6,1),('casa',-0.8,1),),(('es',0,1),),(('grande',0,1),),)\n"
SYSTEM = '[systems.tiny]\nmodel = "model"\n'
SET = """
[sets.calls]
references = "ref.en"
[sets.calls.inputs]
1-best = { from = "lattice", nbest = 1 }
lattice = "in.plf"
"""
RECIPE = SYSTEM + SET


@pytest.fixture
def run(slt, tiny_model, tmp_path, monkeypatch):
    """Runs a recipe, in a folder that has a model, twenty lattices and their references."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny_model, "model")
    write_set(20)

    def run(recipe, *options):
        Path("r.toml").write_text(recipe, "utf-8")
        return slt("run", "r.toml", *options)

    return run


def write_set(count):
    Path("in.plf").write_text(LATTICE * count)
    Path("ref.en").write_text("The house is big.\n" * count)
    Path("said.es").write_text("la casa es grande\n" * count)


def published(folder="r.results"):
    files = (p for p in Path(folder).rglob("*") if p.is_file() and ".slt-work" not in p.parts)
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in files}


def rows():
    with Path("r.results/results.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_every_condition_is_scored_plotted_and_submitted(run):
    status, table, _ = run(
        RECIPE
        + """
        network = { from = "lattice", network = true }
        oracle = { from = "lattice", oracle = "said.es" }
        [plot]
        asr_weights = [0.1, 5000]
        [submission]
        participant = "lab"
        primary = { system = "tiny", input = "lattice" }
        contrastive = [{ system = "tiny", input = "1-best" }]
        """
    )
    files, (first, *others) = published(), rows()[:4]
    lines = files["outputs/calls/tiny/1-best.txt"].decode().splitlines()
    expected = sacrebleu.corpus_bleu(lines, [["The house is big."] * 20]).score
    assert status == 0 and "cosa" in lines[0].lower()
    assert (float(first["score"]), first["p"]) == (round(expected, 4), "")
    assert [(float(row["score"]), float(row["p"])) for row in others] == [(100, 0.001)] * 3
    assert f"{expected:.2f} (baseline)  100.00†" in table
    name = "submission/lab/calls.es-en.OfflineTask.lab"
    assert files[f"{name}.primary.txt"] == b"The house is big.\n" * 20
    assert files[f"{name}.contrastive1.txt"] == files["outputs/calls/tiny/1-best.txt"]
    points = {title.text for title in ElementTree.parse("r.results/plots/calls.svg").iter()}
    assert {"tiny, network: 100.00 at 0.1", f"tiny, lattice: {expected:.2f} at 5000"} <= points
    record = json.loads(files["run.json"])
    assert record["versions"]["sacrebleu"] == sacrebleu.__version__
    assert record["files"]["calls"][0]["sha256"] == sha256(Path("ref.en").read_bytes()).hexdigest()


def test_whole_talks_are_combined_and_cut_to_the_references_by_id(run):
    big, red = "La casa es grande.", "La casa roja está en Madrid."
    Path("ids").write_text("b\na\n")
    Path("one.es").write_text(f"{red}\n{big} {big}\n", "utf-8")
    Path("two.es").write_text(f"{red}\n{big} La cosa es grande.\n", "utf-8")
    Path("a.txt").write_text(f"{big} {big}\n")
    Path("b.txt").write_text(red, "utf-8")
    Path("ref.ids").write_text("a\na\nb\n")
    Path("ref.en").write_text("The house is big.\n" * 2 + "The red house is in Madrid.\n")
    status, _, notes = run(
        SYSTEM
        + """
        [sets.talks]
        references = "ref.en"
        talks = "ref.ids"
        resegment = true
        [sets.talks.inputs]
        one = { file = "one.es", talks = "ids" }
        two = { file = "two.es", talks = "ids" }
        three = ["b.txt", "a.txt"]
        all = { from = ["one", "two", "three"] }
        """
    )
    assert status == 0, notes
    files = published()
    assert files["outputs/talks/tiny/one.talks"] == b"b\na\na\n"
    cut = {name: files[f"resegmented/talks/tiny/{name}.txt"] for name in ("one", "three", "all")}
    assert len(set(cut.values())) == 1 and cut["all"].startswith(b"The house is big.\n" * 2)
    assert files["resegmented/talks/tiny/two.txt"] != cut["all"]


def test_only_what_changed_is_done_again(run):
    def translations(recipe):
        status, _, notes = run(recipe)
        assert status == 0
        return notes.count("Translating")

    Path("terms.tsv").write_text("cosa\tthing\n")
    second = '[systems.terms]\nmodel = "model"\nglossary = "terms.tsv"\n'
    assert translations(RECIPE) == 2
    before = published()
    assert translations(RECIPE) == 0 and published() == before
    assert translations(RECIPE + second) == 2
    Path("terms.tsv").write_text("cosa\tmatter\n")
    assert translations(RECIPE + second) == 2
    assert translations(RECIPE) == 0 and published() == before
    Path("ref.en").write_text("The house is red.\n" * 20)
    assert translations(RECIPE) == 0 and float(rows()[1]["score"]) < 100
    assert translations(SYSTEM + "beam = 3\n" + SET) == 2
    Path("in.plf").write_text(LATTICE.replace("-0.8", "-0.9") * 20)
    assert translations(RECIPE) == 2
    manifest = Path("model/manifest.json")
    manifest.write_text(manifest.read_text().replace('"table_limit": 20', '"table_limit": 19'))
    assert translations(RECIPE) == 2


def test_a_killed_run_resumes_to_the_same_bytes(run):
    write_set(2000)
    recipe = 'metrics = ["bleu"]\n' + RECIPE
    assert run(recipe, "-o", "whole", "--threads", 2)[0] == 0
    command = [sys.executable, "-m", "slt", "run", "r.toml", "--threads", "1"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            if any(p.stat().st_size > 10_000 for p in Path().glob("r.results/.slt-work/*.jsonl")):
                process.kill()
            time.sleep(0.005)
    assert process.returncode == -signal.SIGKILL and not published()
    status, _, notes = run(recipe)
    assert status == 0 and "from segment" in notes
    assert published() == published("whole")


def test_a_cluster_gives_the_same_bytes(run, cluster):
    write_set(300)
    assert run(RECIPE, "-o", "here", "--threads", 1)[0] == 0
    assert run(RECIPE, "--scheduler", cluster.scheduler_address)[0] == 0
    assert published() == published("here")


def test_a_failed_segment_is_shown_and_tried_again(run, monkeypatch):
    decode = PhraseDecoder.decode

    def faulty(self, lattices, *rest):
        if any(lattice.id == "7" for lattice in lattices):
            raise MemoryError
        return decode(self, lattices, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(PhraseDecoder, "decode", faulty)
        status, table, _ = run(RECIPE)
    assert status == 1 and "(1 failed)" in table
    assert published()["outputs/calls/tiny/lattice.txt"].splitlines().index(b"") == 7
    status, table, _ = run(RECIPE)
    assert status == 0 and "100.00" in table


def test_a_system_that_changes_meanwhile_stops_the_run(run, monkeypatch):
    decode = PhraseDecoder.decode

    def editing(*arguments):
        Path("terms.tsv").write_text("cosa\tmatter\n")
        return decode(*arguments)

    Path("terms.tsv").write_text("cosa\tthing\n")
    monkeypatch.setattr(PhraseDecoder, "decode", editing)
    status, _, notes = run(SYSTEM + 'glossary = "terms.tsv"' + SET)
    assert status == 1 and "changed during the run" in notes


def test_a_warning_about_a_model_comes_once(run):
    manifest = json.loads(Path("model/manifest.json").read_bytes())
    del manifest["components"]["enricher-en"]
    Path("model/manifest.json").write_text(json.dumps(manifest))
    assert run(RECIPE)[2].count("cannot restore punctuation") == 1


def test_names_stay_text(run):
    assert run(RECIPE.replace("systems.tiny", 'systems."=SUM(A1)_[x]"'))[0] == 0
    assert rows()[0]["system"] == "'=SUM(A1)_[x]"
    assert r"=SUM(A1)\_\[x\]" in published()["results.md"].decode()


def test_a_set_without_references_is_only_translated(run):
    status, table, _ = run(RECIPE.replace('references = "ref.en"', ""))
    assert status == 0 and "nothing was scored" in table
    assert published()["outputs/calls/tiny/lattice.txt"] == b"The house is big.\n" * 20


def test_other_files_are_never_replaced(run):
    Path("mine").mkdir()
    Path("mine/results.csv").write_text("mine")
    status, _, notes = run(RECIPE, "-o", "mine")
    assert status == 1 and "holds other files" in notes
    assert published("mine") == {"results.csv": b"mine"}


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ("[systems", "not valid TOML"),
        (SYSTEM, "missing required field `sets`"),
        ('metrics = ["blue"]\n' + RECIPE, "did you mean 'bleu'?"),
        ('baseline = "tin"\n' + RECIPE, "no system 'tin'"),
        (SYSTEM + "beem = 3" + SET, "[systems.tiny]: there is no setting 'beem'; did you mean"),
        (SYSTEM + 'beam = "3"' + SET, "beam: Expected `int`, got `str`"),
        (SYSTEM + "beam = 0" + SET, "beam must be 1 or more"),
        (SYSTEM + "glossary = 3" + SET, "expected a file's name"),
        (SYSTEM + "weights = { nope = 1 }" + SET, "no feature 'nope'"),
        (SYSTEM + "threads = 2" + SET, "pass --threads"),
        (SYSTEM + "sentences = true" + SET, "set resegment = true"),
        (RECIPE.replace('"model"', '"$NO_SUCH_PLACE/m"'), "variable NO_SUCH_PLACE"),
        (RECIPE.replace("systems.tiny", 'systems."../x"'), "cannot name a file"),
        (RECIPE + 'x = "absent.plf"', "absent.plf does not exist"),
        (RECIPE + 'x = { from = "x" }', "made from itself"),
        (RECIPE + 'x = { from = "latice" }', "did you mean 'lattice'?"),
        (RECIPE + 'x = { file = "in.plf", format = "pfl" }', "no input format named 'pfl'"),
        (RECIPE + 'x = "short.es"', "the input x has 2 segments, but ref.en has 20"),
        (RECIPE + 'x = { from = "lattice", oracle = "short.es" }', "short.es has 2 lines"),
        (RECIPE + '[plot]\ninputs = ["x"]', "[plot]: there is no input 'x'"),
        (
            RECIPE + '[submission]\nparticipant = "a"\nprimary = { system = "b", input = "c" }',
            "no system 'b'",
        ),
    ],
)
def test_a_mistake_is_named_before_any_work(run, recipe, message):
    Path("short.es").write_text("la casa\nla casa\n")
    status, _, notes = run(recipe)
    assert status == 1 and "r.toml: " in notes and message in notes
    assert not Path("r.results").exists()
