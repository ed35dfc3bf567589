from dataclasses import replace

import numpy as np
import pytest

from slt.core.arrays import Ragged
from slt.core.executor import Executor
from slt.core.lattice import Lattice
from slt.core.vocabulary import Vocabulary
from slt.decoder.system import PhraseSystem
from slt.lm.estimate import estimate
from slt.training.language_models import LanguageModelSettings, train_language_models
from slt.training.material import Material
from slt.training.target_text import Corpora
from tests.tiny import table_of

TALKS = 20 * ["we can see it", "a tin can fell in 1984", "we see a can", "we can"]
LAWS = 40 * ["the council shall see it", "the law fell in 2001"]
TAGS = {"we": "P", "it": "P", "can": "M", "see": "V", "fell": "V", "a": "D", "the": "D"}
TABLE = table_of({"podemos": ["we can"], "una lata": ["a can"], "ver": ["see"], "en": ["in"]})


def train(settings, threads=1, mono=(), development=None):
    words = Vocabulary()
    rows = words.add_sentences([line.split() for line in TALKS + LAWS])
    material = Material(rows, rows, rows, words, words, np.repeat([0, 1], 80))
    more = Vocabulary(words.words)
    mono, development = (
        lines and more.add_sentences([line.split() for line in lines])
        for lines in (mono, development)
    )
    texts = [mono] if mono else [], development, more
    models, weights = train_language_models(
        material, TABLE, "en", settings, Executor(threads), *texts
    )
    return {model.name: model for model in models}, weights


def score(model, line):
    return model.ngrams.score(model.ngrams.vocabulary.decode(model.encode(line.split())))


def test_the_default_is_one_model_of_all_text():
    models, weights = train(LanguageModelSettings(), mono=["we fell"], development=["it fell"])
    words = Vocabulary()
    text = words.add_sentences([line.split() for line in [*TALKS, *LAWS, "we fell"]])
    assert (list(models), weights) == (["lm"], {})
    for line in ("we fell", "it fell in 2001"):
        assert score(models["lm"], line) == estimate(text, words, 5, (0, 0, 1)).score(line.split())


@pytest.mark.parametrize(("development", "near", "far"), [(None, TALKS, LAWS), (LAWS, LAWS, TALKS)])
def test_interpolation_leans_to_the_development_text_or_the_first_corpus(development, near, far):
    plain = train(LanguageModelSettings())[0]["lm"]
    mixed = train(LanguageModelSettings(interpolate=True), development=development)[0]["lm"]
    assert score(mixed, near[0]) > score(plain, near[0])
    assert score(mixed, far[0]) < score(plain, far[0])


def test_corpora_like_the_first_are_in_domain():
    random = np.random.default_rng(0)
    spans = [(0, 20)] * 40 + [(15, 40)] * 200 + [(0, 20)] * 40
    rows = Ragged.from_rows([random.integers(*span, 8) for span in spans])
    text = Corpora(rows, Vocabulary(map(str, range(40))), np.repeat([0, 1, 2], [40, 200, 40]))
    assert text.in_domain() == [0, 2]


def test_further_text_is_selected():
    mono = 5 * ["we can see a tin can today", "xylophones shall law council"]
    known = train(LanguageModelSettings(mono_share=0.5), mono=mono)[0]["lm"].ngrams.vocabulary
    assert "today" in known
    assert "xylophones" not in known


def test_the_search_scores_each_kind_of_model_after_storing(tmp_path):
    def tagged(line):
        text = " ".join(f"{word}|{TAGS.get(word, 'N')}" for word in line.split())
        return text.replace("a|D can|M", "a|D can|N")

    (tmp_path / "tagged").write_text("\n".join(map(tagged, TALKS + LAWS)))
    settings = LanguageModelSettings(
        interpolate=True,
        digits=True,
        in_domain=True,
        classes=(6,),
        factors=("pos",),
        factor_files=(tmp_path / "tagged",),
    )
    models, weights = train(settings)
    assert list(models) == ["lm", "lm_in_domain", "lm_classes_6", "lm_pos"]
    assert weights.keys() == {*models, "word_penalty"}
    assert "council" not in models["lm_in_domain"].ngrams.vocabulary
    assert score(models["lm"], "in 1066") == score(models["lm"], "in 1984")
    for name, again in train(settings, threads=2)[0].items():
        assert again.steps.tobytes() == models[name].steps.tobytes()

    source, words = "podemos ver una lata en 1066", "we can see a can in 1066"
    for name, model in models.items():  # One at a time, so that the search is compiled once.
        system = PhraseSystem.restore(PhraseSystem.build(TABLE, [model], None, 0).store())
        system = replace(system, language_models=[system.language_models[0].for_table(TABLE)])
        [[best]] = system.engine().decode([Lattice.from_words(source.split())])
        assert " ".join(best.words) == words
        # The second `can` is a noun, as the table's phrase `a can` tells.
        read = words.replace("a can", "a tin") if name == "lm_pos" else words
        assert best.features[name] == pytest.approx(score(model, read), abs=1e-4)


def test_factor_files_are_read_in_their_encoding(tmp_path):
    (tmp_path / "tagged").write_bytes("we|P can|M see|V café|N\n".encode("cp1252"))
    files = {"factor_files": (tmp_path / "tagged",), "factor_encoding": "cp1252"}
    model = train(LanguageModelSettings(factors=("pos",), **files))[0]["lm_pos"]
    assert len(set(model.encode(["we", "can", "see"]))) == 3
