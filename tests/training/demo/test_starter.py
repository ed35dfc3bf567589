import shutil

import pytest
from sacrebleu import corpus_bleu

from slt.core.errors import SltError
from slt.core.files import read_lines
from slt.training.demo import starter
from slt.training.demo.lecture import REFERENCE, differences, translate_lecture


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        cache = tmp_path_factory.mktemp("cache")
        patch.setattr(starter, "cache_folder", lambda: cache)
        return starter.starter_model()


@pytest.fixture
def trainings(trained, tmp_path, monkeypatch):
    """The folders that get trained, in an empty cache. Copying stands in for training."""
    folders = []
    monkeypatch.setattr(starter, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(starter, "_train", lambda to: folders.append(shutil.copytree(trained, to)))
    return folders


def test_the_lecture_is_readable_and_gains_from_the_alternatives(trained):
    sentences = translate_lecture(trained)
    translations = [sentence.translation for sentence in sentences]
    assert corpus_bleu(translations, [list(read_lines(REFERENCE))]).score > 60
    heard = sum(sentence.one_best == sentence.spoken for sentence in sentences)
    assert sum(sentence.chosen == sentence.spoken for sentence in sentences) >= heard + 3


def test_the_model_is_trained_once(trainings):
    assert [starter.starter_model(), starter.starter_model()] == trainings * 2


@pytest.mark.parametrize(
    "pattern", ["manifest.json", "translation.*/**/*.npy", "enricher-de*/**/*.npy"]
)
@pytest.mark.parametrize("damage", [lambda file: file.unlink(), lambda file: file.write_text("x")])
def test_a_damaged_model_is_trained_again(trainings, pattern, damage):
    damage(next(starter.starter_model().glob(pattern)))
    assert [starter.starter_model()] * 2 == trainings


@pytest.mark.parametrize("changed", ["corpus.tsv", "code.py"])
def test_another_corpus_or_other_code_gets_its_own_model(trainings, tmp_path, monkeypatch, changed):
    monkeypatch.setattr(starter, "CORPUS", tmp_path / "corpus.tsv")
    monkeypatch.setattr(starter, "_PACKAGE", tmp_path)
    for name in ("corpus.tsv", "code.py"):
        (tmp_path / name).write_text("old")
    before = starter.starter_model()
    (tmp_path / changed).write_text("new")
    assert starter.starter_model() != before


def test_a_cache_that_cannot_be_written_is_explained(trainings, tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(SltError, match="set SLT_CACHE"):
        starter.starter_model()


def test_differences_show_a_missing_word_on_both_sides():
    first, second = differences(
        ["learn", "list", "of", "wars"], ["learn", "a", "list", "of", "words"]
    )
    assert first == [("learn", False), ("", True), ("list of", False), ("wars", True)]
    assert second == [("learn", False), ("a", True), ("list of", False), ("words", True)]
