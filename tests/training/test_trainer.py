import logging
import signal
import subprocess
import sys
from math import log

import pytest

import slt
from slt.core.errors import SltError
from slt.lattices.build import from_slots
from slt.training import trainer
from slt.training.recipe import Recipe
from slt.training.workspace import working_beside

BARE = {"tune": False, "enrichers": False}


def translated(model, text, **options):
    return slt.Translator(model, **options).translate(text).segments[0].translation


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def command(corpus, model):
    options = ["-s", "en", "-t", "de", "--no-tuning", "--no-enrichers"]
    return [sys.executable, "-m", "slt", "train", *options, "--corpus", corpus, "-o", model]


@pytest.fixture
def model(write, pairs, tmp_path):
    """A model that is there before the run under test."""
    return slt.train("en", "de", write("old", pairs[:20]), output=tmp_path / "model", **BARE).path


def test_text_becomes_a_tuned_model_that_writes_properly(write, pairs, tmp_path):
    lowered = [(english.lower(), german.lower().replace(".", " .")) for english, german in pairs]
    corpora = [write("cased", pairs[1:]), write("lowered", lowered[1:] * 2)]
    model = slt.train("en", "de", corpora, output=tmp_path / "model")
    assert translated(model.path, lowered[0][0].rstrip(".")) == pairs[0][1]
    assert sorted(model.enricher_languages) == ["de", "en"]
    assert model.components["translation"]["origin"]["tuning"]["sets"][0]["name"] == "held-out"
    assert not list(tmp_path.glob(".*"))


def test_four_sentences_train_with_notes(write, pairs, tmp_path, caplog):
    with caplog.at_level(logging.INFO, "slt"):
        model = slt.train("en", "de", write("c", pairs[:4]), output=tmp_path / "model")
    assert "too small" in caplog.text
    assert "not tuned" in caplog.text
    assert translated(model.path, pairs[0][0]) == pairs[0][1]


def test_bare_text_trains_without_enrichers(write, pairs, tmp_path):
    bare = [[side.lower().rstrip(".") for side in pair] for pair in pairs[:20]]
    model = slt.train("en", "de", write("c", bare), output=tmp_path / "model")
    assert list(model.components) == ["translation"]


def test_a_clearly_heard_unknown_word_beats_silence(model, pairs):
    first, *rest = pairs[0][0].split()
    scores = [0, log(0.9), log(0.1), *[0] * len(rest)]
    sizes = [1, 2, *[1] * len(rest)]
    network = from_slots([first, "Zyxwell", "", *rest], sizes, scores={"asr": scores})
    assert "Zyxwell" in translated(model, [network])


def test_long_pairs_are_learnt_from(write, pairs, tmp_path):
    long = [
        " ".join(side) for side in zip(*pairs[:10], ("Anna sings.", "Anna singt."), strict=True)
    ]
    corpus, recipe = write("c", [*pairs, long]), Recipe(max_words=10)
    model = slt.train("en", "de", corpus, output=tmp_path / "model", recipe=recipe, **BARE)
    assert translated(model.path, "anna sings", raw=True) == "anna singt"


@pytest.mark.parametrize(
    ("english", "german", "message"),
    [
        ("a\nb\nc\n", "a\nb\n", r"c\.en has 3 lines, but .*c\.de has 2"),
        ("", "", r"c\.en is empty"),
        ("\n...\n", "a\n\n", "no sentence pair is left"),
    ],
)
def test_a_bad_corpus_changes_nothing(model, tmp_path, english, german, message):
    (tmp_path / "c.en").write_text(english)
    (tmp_path / "c.de").write_text(german)
    before = contents(tmp_path)
    with pytest.raises(SltError, match=message):
        slt.train("en", "de", tmp_path / "c", output=model)
    assert contents(tmp_path) == before


def test_a_rerun_reuses_only_what_is_unchanged(write, pairs, tmp_path, monkeypatch, caplog):
    def interrupt(*_):
        raise KeyboardInterrupt

    def kept(**options):
        options.setdefault("recipe", "fast")
        caplog.clear()
        with caplog.at_level(logging.INFO, "slt"), pytest.raises(KeyboardInterrupt):
            slt.train("en", "de", tmp_path / "c", output=tmp_path / "m", enrichers=False, **options)
        return [message.split()[0] for message in caplog.messages if "earlier run" in message]

    monkeypatch.setattr(trainer, "save_model", interrupt)
    write("c", pairs[:30])
    assert kept() == []
    assert kept(threads=1) == ["Preparing", "Aligning", "Extracting", "Estimating"]
    assert kept(recipe=Recipe(lm_order=2)) == ["Preparing", "Aligning", "Extracting"]
    assert kept(recipe=Recipe(phrase_length=2)) == ["Preparing", "Aligning"]
    for damaged in tmp_path.glob(".m.training/*/*/source/marks.npy"):
        damaged.write_bytes(b"")
    assert kept() == ["Aligning", "Extracting", "Estimating"]
    write("c", pairs[1:31])
    assert kept() == []


def test_a_second_run_on_one_output_is_refused(model, tmp_path):
    with working_beside(model) as work:
        with pytest.raises(SltError, match="another run"):
            slt.train("en", "de", tmp_path / "old", output=model)
        assert work.scratch.is_dir()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_keeps_the_old_model_and_resumes(model, write, pairs):
    before, run = contents(model), command(write("c", pairs * 20), model)
    with subprocess.Popen(run, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Preparing"))
        process.send_signal(signal.SIGINT)
        notes = process.stderr.read()
    assert process.returncode == 130
    assert "resumes" in notes
    assert "Traceback" not in notes
    assert contents(model) == before
    assert "earlier run" in subprocess.run(run, capture_output=True, text=True, check=True).stderr
    assert translated(model, pairs[-1][0], raw=True) == pairs[-1][1].lower().rstrip(".")


def test_a_full_disk_keeps_the_old_model(model, write, pairs):
    resource = pytest.importorskip("resource")
    before = contents(model)
    done = subprocess.run(
        command(write("c", pairs * 5), model),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000)),
    )
    assert done.returncode == 1
    assert "no room on the disk" in done.stderr.splitlines()[-1]
    assert contents(model) == before


@pytest.mark.parametrize(
    ("language", "library", "split", "english"),
    [
        (
            "zh",
            "rjieba",
            ["我 喜 欢 音乐 。", "他 喜 欢 北京 。"],
            ["I like music.", "He likes Beijing."],
        ),
        (
            "ja",
            "sudachipy",
            ["音楽 を 聞 い た 。", "東京 に 行 っ た 。"],
            ["I heard music.", "I went to Tokyo."],
        ),
    ],
)
def test_input_is_split_as_the_corpus_was(write, tmp_path, language, library, split, english):
    pytest.importorskip(library)
    corpus = write("c", list(zip(split, english, strict=True)) * 3, (language, "en"))
    model = slt.train(language, "en", corpus, output=tmp_path / "model", **BARE)
    unsplit = split[0].replace(" ", "")
    for text in (split[0], unsplit, " ".join(unsplit)):
        assert translated(model.path, text, raw=True) == english[0].lower().rstrip(".")


def test_chinese_is_written_without_spaces_and_with_its_marks(write, tmp_path):
    pytest.importorskip("rjieba")
    pairs = [
        ("Well, I like music.", "好的，我喜欢音乐。"),
        ("Well, he likes Beijing.", "好的，他喜欢北京。"),
    ]
    model = slt.train("en", "zh", write("c", pairs * 30, ("en", "zh")), output=tmp_path / "model")
    assert translated(model.path, "well i like music") == pairs[0][1]
