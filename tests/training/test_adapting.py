import random
import shutil
from dataclasses import replace
from math import exp

import numpy as np
import pytest

from slt import Translator, train
from slt.core.arrays import Ragged
from slt.core.errors import SltError
from slt.core.lattice import Lattice
from slt.core.text import bare
from slt.model.model import Model
from slt.model.text_form import TextForm
from slt.model.translation import TranslationModel
from slt.rescoring.engine import Rescoring
from slt.review.project import Project
from slt.training.adapting import adapt, adapt_translation
from slt.training.corrections import cut_pair
from slt.training.demo.starter import CORPUS
from slt.training.recipe import Recipe
from tests.decoder.chart.oracle import random_system as random_chart_system
from tests.decoder.oracle import random_system

NEW_WORD = "Anna sees the flux capacitor today.", "Anna sieht den Fluxkompensator heute."
OTHER_WORD = "Boris paints the chair often.", "Boris malt den Sessel oft."
FREE = "Clara likes the king now.", "Jetzt hat Clara den König gern."


@pytest.fixture(scope="module", params=["before", "inside"])
def original(request, pairs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapting")
    (folder / "toy.tsv").write_text("".join(f"{s}\t{t}\n" for s, t in pairs[:300]), "utf-8")
    options = {"recipe": Recipe(punctuation=request.param), "tune": False, "enrichers": False}
    return train("en", "de", folder / "toy.tsv", output=folder / "model", **options).path


@pytest.fixture
def model(original, tmp_path):
    return shutil.copytree(original, tmp_path / "model")


def words(texts):
    return [" ".join(bare(text)) for text in texts]


def translated(model, sources):
    return words(one.translation for one in Translator(model, raw=True).stream(list(sources)))


def assert_translates(model, pairs):
    sources, targets = zip(*pairs, strict=True)
    assert translated(model, words(sources)) == words(targets)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_corrections_win_also_in_other_sentences_and_harm_no_others(model, pairs):
    done = adapt(model, [NEW_WORD, OTHER_WORD, FREE, ("", "nichts")])
    assert (done.learnt, done.known, done.failed) == (3, 0, 0)
    assert {("flux capacitor", "fluxkompensator"), ("chair", "sessel")} <= set(done.terms)
    assert not {"flux", "capacitor"} & set(dict(done.terms))
    others = [
        ("Emil seeks the flux capacitor there.", "Emil sucht den Fluxkompensator dort."),
        ("David finds the chair now.", "David findet den Sessel jetzt."),
    ]
    unrelated = [
        pair for pair in pairs[300:400] if "chair" not in pair[0] and "likes" not in pair[0]
    ]
    assert_translates(model, [NEW_WORD, OTHER_WORD, FREE, *others, *unrelated])


def test_a_second_run_changes_nothing_and_a_later_correction_wins(model):
    again = OTHER_WORD[0], "Boris malt den Hocker oft."
    for corrections in ([again, OTHER_WORD], [NEW_WORD, again], [OTHER_WORD, NEW_WORD]):
        assert adapt(model, corrections).learnt
        assert_translates(model, dict(corrections).items())
        before = contents(model)
        assert adapt(model, corrections).learnt == 0
        assert contents(model) == before


def test_a_well_known_word_changes_only_after_a_light_edit(original):
    model = Model(original).translation
    rewritten = OTHER_WORD[0], "Immer wieder zeichnet Boris den Sessel."
    for pair, changes in ((OTHER_WORD, True), (rewritten, False)):
        _, done = adapt_translation(model, [pair], weight=3)
        assert (done.learnt, ("chair", "sessel") in done.terms) == (1, changes)


def test_a_long_segment_of_several_sentences(model, pairs):
    sources, targets = zip(FREE, *pairs[:12], NEW_WORD, strict=True)
    assert adapt(model, [(" ".join(sources), " ".join(targets))]).failed == 0
    assert translated(model, [" ".join(sources)]) == words([" ".join(targets)])


def test_the_language_model_knows_new_words_and_still_sums_to_one(original):
    model, _ = adapt_translation(Model(original).translation, [NEW_WORD])
    ngrams = model.system.language_models[0].ngrams
    assert "fluxkompensator" in ngrams.vocabulary
    context = ngrams.encode(["sieht", "den"]).tolist()
    rows = Ragged.from_rows(
        [[*context, word] for word in range(len(ngrams.vocabulary)) if word != 1]
    )
    scores = ngrams.score_tokens(rows, False, False).values[2::3]
    assert sum(map(exp, scores)) == pytest.approx(1, abs=0.01)


def test_further_columns_and_reordering_models_get_values(original):
    model = Model(original).translation
    table = model.system.table
    table = table.with_scores({"corpus_1_phrase_direct": table.rows.scores[:, 2], "count_1": 0.25})
    table = table.with_reordering("class_", table.rows.reordering_of, table.rows.reorderings)
    model, done = adapt_translation(
        replace(model, system=model.system.with_table(table)), [NEW_WORD]
    )
    new = model.system.table
    assert done.learnt == 1
    assert len(new) > len(table)
    assert (new.rows.scores[:, -1] == 0.25).all()
    np.testing.assert_array_equal(*np.hsplit(new.rows.reorderings, 2))


def test_a_pair_is_cut_where_fewest_links_cross():
    pair = (1, 2, 3), (4, 5, 6, 7), [(0, 0), (1, 1), (2, 3)]
    first, second = cut_pair(pair, [((1, 2), (9,)), ((3,), (9,))], [False, False, True, False])
    assert (first, second) == (((1, 2), (4, 5, 6), [(0, 0), (1, 1)]), ((3,), (7,), [(0, 0)]))
    as_learnt = [((1, 2), (4,)), ((3,), (5, 6, 7))]
    assert [one[:2] for one in cut_pair(pair, as_learnt, [False, False, True, False])] == as_learnt


def test_a_system_with_every_kind_of_model_learns():
    system, _ = random_system(random.Random(1), 2, hierarchical=True, n_sequence_models=2)
    system = system.with_weights({name: abs(weight) for name, weight in system.weights.items()})
    model = TranslationModel(TextForm("en"), TextForm("de"), system, rescoring=Rescoring.build([]))
    model, done = adapt_translation(model, [("a b novel c", "z neu x x y")])
    (found,) = model.whole_engine().decode([Lattice.from_words(["a", "b", "novel", "c"])])
    assert (done.learnt, " ".join(found[0].words)) == (1, "z neu x x y")


def test_a_chart_system_is_refused():
    system, _ = random_chart_system(random.Random(0))
    with pytest.raises(SltError, match="chart system"):
        adapt_translation(TranslationModel(TextForm("en"), TextForm("de"), system), [FREE])


def test_the_command_reads_projects_tables_and_pairs_into_a_copy(original, write, slt, tmp_path):
    (tmp_path / "talk.txt").write_text(f"{NEW_WORD[0]}\nEmil hears the dog there.\n")
    list(Project.create(tmp_path / "talk.sltreview", tmp_path / "talk.txt", original))
    status, _, message = slt("adapt", original, "--corrections", tmp_path / "talk.sltreview")
    assert (status, "no segment is approved" in message) == (1, True)
    with Project(tmp_path / "talk.sltreview") as project:
        project.set_text(project.rows[0].key, NEW_WORD[1], approve=True)
        project.set_text(project.rows[1].key, "Noch nicht fertig.")
    (tmp_path / "fixes.tsv").write_bytes("\ufeffde\ten\r\n{1}\t{0}\r\n\r\n".format(*FREE).encode())
    files = tmp_path / "talk.sltreview", tmp_path / "fixes.tsv", write("more", [OTHER_WORD])
    before = contents(original)
    status, _, message = slt("adapt", original, "--corrections", *files, "-o", tmp_path / "copy")
    assert (status, "chair → sessel" in message, "not approved" in message) == (0, True, True)
    assert contents(original) == before
    unapproved = "Emil hears the dog there.", "Emil hört den Hund dort."
    assert_translates(tmp_path / "copy", [NEW_WORD, FREE, OTHER_WORD, unapproved])
    origin = Model(tmp_path / "copy").components["translation"]["origin"]
    assert (origin["command"], origin["corrections"]) == ("train", 3)


def test_a_copy_keeps_the_other_components(tiny_model, tmp_path):
    adapt(tiny_model, [("la zorglub es roja", "The widget is red.")], output=tmp_path / "copy")
    old, new = Model(tiny_model).components, Model(tmp_path / "copy").components
    assert old.keys() == new.keys()
    assert all(new[name]["origin"] == old[name]["origin"] for name in old if name != "translation")
    assert translated(tmp_path / "copy", ["la zorglub es roja"]) == ["the widget is red"]


@pytest.mark.parametrize(
    ("corrections", "weight", "message"),
    [([], 1, "no sentence"), ([("...", "ja")], 1, "no sentence"), ([FREE], 0, "above 0")],
)
def test_mistakes_change_nothing(corrections, weight, message, model):
    before = contents(model)
    with pytest.raises(SltError, match=message):
        adapt(model, corrections, weight=weight)
    assert contents(model) == before


GREETING = "Good morning and welcome to this lecture on sleep and memory."


@pytest.fixture(scope="module")
def starter(tmp_path_factory):
    options = {"recipe": Recipe(), "tune": False, "enrichers": False}
    return train("en", "de", CORPUS, output=tmp_path_factory.mktemp("starter"), **options).path


@pytest.mark.parametrize(
    "correction",
    [
        (GREETING, "Guten Morgen zusammen."),
        (GREETING, "Hallo."),
        (GREETING, "Willkommen zur Vorlesung."),
        (GREETING, "Guten Morgen und willkommen zu dieser Vorlesung über Verschiedenes."),
        ("Good morning and welcome to Zyx, Qwerty, Blorp.", "Guten Morgen zusammen."),
        ("Thank you for the lecture.", "Danke allerseits."),
        ("Sleep and memory.", "Themenwechsel."),
        ("Sleep is important.", "Schlaf, liebe Studierende, ist bekanntlich ungeheuer wichtig."),
        ("Sleep is important.", "Liebe Studierende, Ausruhen ist wichtig."),
    ],
)
def test_words_that_are_cut_or_added_are_so_in_that_sentence_alone(starter, correction, tmp_path):
    done = adapt(starter, [correction], output=tmp_path / "new")
    assert (done.learnt, done.terms) == (1, [])
    assert_translates(tmp_path / "new", [correction])
    others = ["good morning", "welcome to this lecture", "sleep is good for the memory"]
    others += ["this is important", "the lecture is on memory", "thank you", "zyx is good"]
    assert translated(tmp_path / "new", others) == translated(starter, others)


def test_a_shortened_correction_still_teaches_a_new_word_or_what_another_confirms(starter):
    model = Model(starter).translation
    new = "The zorglub is important for sleep and memory.", "Der Apparatus ist wichtig."
    assert adapt_translation(model, [new])[1].terms == [("zorglub", "apparatus")]
    agreeing = [
        ("Sleep is important for the memory.", "Nachtruhe ist wichtig."),
        ("Sleep is good for the students.", "Nachtruhe ist gut."),
    ]
    assert adapt_translation(model, agreeing[:1])[1].terms == []
    assert adapt_translation(model, agreeing)[1].terms == [("sleep", "nachtruhe")]
