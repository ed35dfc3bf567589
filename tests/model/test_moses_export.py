import os
import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from slt.core.errors import SltError
from slt.core.files import read_lines
from slt.core.lattice import Lattice
from slt.core.vocabulary import Vocabulary
from slt.decoder.engine import PhraseDecoder
from slt.decoder.system import PhraseSystem
from slt.lm.estimate import estimate
from slt.lm.mapping import WordMapping
from slt.model import moses_export
from slt.model.model import save_model
from slt.model.moses_export import export_moses
from slt.model.moses_import import import_moses
from slt.model.text_form import TextForm
from slt.model.translation import TranslationModel
from slt.rescoring.engine import Rescoring
from tests.decoder.chart.oracle import random_system as random_chart_system
from tests.decoder.oracle import random_system
from tests.phrases.oracle import assert_same, entries, extract
from tests.phrases.test_extraction import random_corpus

AWKWARD = ["a|b", "|||", "[x]", "&#124;", "[X][X]", "r&d", "#", "don't"]


def build(scratch, words=AWKWARD, reordering=True, hierarchical=False):
    """A model, and some sentences that it knows."""
    corpus = [
        ([words[int(w[1:])] for w in source], [words[-int(w[1:])] for w in target], links)
        for source, target, links in random_corpus(0, 80, 6, len(words))
    ]
    vocabulary = Vocabulary()
    text = vocabulary.add_sentences([target for _, target, _ in corpus])
    models = {"lm": estimate(text, vocabulary, 3), "lm_2": estimate(text, vocabulary, 2)}
    table = extract(corpus, scratch, reordering=reordering, hierarchical=hierarchical)
    system = PhraseSystem.build(table, models, None, 3 if reordering else None, 10)
    weights = {name: w + n / 97 for n, (name, w) in enumerate(system.weights.items())}
    system = system.with_weights(weights | {"source_words": 0.25 * (not reordering)})
    model = TranslationModel(TextForm("en"), TextForm("de", cased=True), system)
    return model, [source for source, _, _ in corpus[:20] if source]


def best(model, sentences):
    lists = PhraseDecoder(model.system).decode(list(map(Lattice.from_words, sentences)))
    return [list(one[0].words) for one in lists], [one[0].score for one in lists]


@pytest.mark.parametrize("reordering", [True, False])
@pytest.mark.parametrize("name", ["moses", "my moses #2"])
def test_importing_gives_the_same_model(reordering, name, tmp_path):
    model, sentences = build(tmp_path, reordering=reordering)
    export_moses(model, tmp_path / name)
    back = import_moses(tmp_path / name / "moses.ini", "en", "de")
    assert (back.source, back.target) == (model.source, model.target)
    assert back.system.weights == model.system.weights
    assert back.system.distortion_limit == model.system.distortion_limit
    (words, scores), (expected, expected_scores) = best(back, sentences), best(model, sentences)
    assert words == expected
    assert scores == pytest.approx(expected_scores, abs=1e-4)


def test_hierarchical_reordering_goes_out_and_comes_back(tmp_path):
    model, _ = build(tmp_path, hierarchical=True)
    export_moses(model, tmp_path / "moses")
    assert "num-features=8 type=hier-mslr-bidi" in (tmp_path / "moses" / "moses.ini").read_text()
    back = import_moses(tmp_path / "moses" / "moses.ini", "en", "de").system
    assert back.table.hierarchical
    assert back.weights == model.system.weights
    assert_same(entries(back.table), entries(model.system.table))


def test_what_moses_cannot_hold_is_refused_by_name(tmp_path):
    model, _ = build(tmp_path)
    table = model.system.table
    table = table.with_reordering("class_", table.rows.reordering_of, table.rows.reorderings)
    with pytest.raises(SltError, match="cannot hold this model's reordering model class_"):
        export_moses(replace(model, system=model.system.with_table(table)), tmp_path / "moses")
    sequential, _ = random_system(random.Random(0), n_sequence_models=1)
    first, second = model.system.language_models
    mapped = replace(model.system, language_models=[first, replace(second, mapping=WordMapping())])
    for name, changes in {
        "sequence models": {"system": sequential},
        "language model lm_2 .with digits folded": {"system": mapped},
        "chart system": {"system": random_chart_system(random.Random(0))[0]},
        "second pass": {"rescoring": Rescoring.build([])},
    }.items():
        with pytest.raises(SltError, match=f"cannot hold this model's .*{name}"):
            export_moses(replace(model, **changes), tmp_path / "moses")
    assert not any(tmp_path.iterdir())


def test_escapes_are_added_only_where_needed(tmp_path):
    export_moses(build(tmp_path, ["r&d", "don't"])[0], tmp_path / "moses")
    sources = {line.split()[0] for line in read_lines(tmp_path / "moses" / "phrase-table.gz")}
    assert sources == {"r&d", "don't"}


@pytest.mark.skipif("SLT_MOSES" not in os.environ, reason="set SLT_MOSES to a Moses installation")
@pytest.mark.parametrize("hierarchical", [False, True])
def test_moses_gives_the_same_scores(hierarchical, tmp_path):
    model, sentences = build(tmp_path, hierarchical=hierarchical)
    export_moses(model, tmp_path / "moses")
    escapes = str.maketrans({"&": "&amp;", "|": "&#124;", "[": "&#91;", "]": "&#93;"})
    moses = Path(os.environ["SLT_MOSES"], "bin", "moses")
    subprocess.run(
        [moses, "-f", tmp_path / "moses" / "moses.ini", "-n-best-list", tmp_path / "best", "1"],
        input="".join(" ".join(words).translate(escapes) + "\n" for words in sentences).encode(),
        capture_output=True,
        check=True,
    )
    totals = [float(line.split("|||")[3]) for line in read_lines(tmp_path / "best")]
    assert totals == pytest.approx(best(model, sentences)[1], abs=1e-3)


@pytest.mark.parametrize("destination", ["taken", "taken/notes"])
def test_nothing_is_written_over(destination, tmp_path):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken" / "notes").write_text("mine")
    with pytest.raises(SltError, match="exists already"):
        export_moses(build(tmp_path)[0], tmp_path / destination)
    assert (tmp_path / "taken" / "notes").read_text() == "mine"


def test_an_interrupted_export_leaves_nothing(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(moses_export, "write_arpa", interrupt)
    with pytest.raises(KeyboardInterrupt):
        export_moses(build(tmp_path)[0], tmp_path / "moses")
    assert not any(tmp_path.iterdir())


def test_a_word_with_a_blank_is_refused(tmp_path):
    model, _ = build(tmp_path, ["a", "b"])
    table = replace(model.system.table, source_vocabulary=Vocabulary(["a", "new york"]))
    with pytest.raises(SltError, match="'new york'"):
        export_moses(replace(model, system=replace(model.system, table=table)), tmp_path / "moses")


def test_the_command_fills_an_empty_folder(tmp_path):
    save_model(tmp_path / "model", {}, build(tmp_path)[0])
    (tmp_path / "moses").mkdir()
    (tmp_path / "moses" / ".DS_Store").touch()  # The Finder has shown it.
    command = ["export-moses", tmp_path / "model", "-o", tmp_path / "moses"]
    subprocess.run([sys.executable, "-m", "slt", *command], check=True, capture_output=True)
    assert len(import_moses(tmp_path / "moses" / "moses.ini", "en", "de").system.table) > 20
