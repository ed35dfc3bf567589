"""Every kind of model, from `slt.train` to each command and the window.

Each new count of language and sequence models compiles the search, so few recipes share all the
settings.
"""

import json
import re
import shutil
from dataclasses import fields, replace
from functools import cache

import pytest

from slt import Translator, train
from slt.core.text import bare
from slt.lm.arpa import write_arpa
from slt.model.model import Model
from slt.review.project import Project
from slt.training import stages
from slt.training.adapting import adapt
from slt.training.corrections import tokenise
from slt.training.lesson import Lesson
from slt.training.recipe import Recipe
from slt.training.recipes import RECIPES
from tests.gui.conftest import user  # noqa: F401

SECOND_PASS = {"word_lexicon": True, "skip_ngrams": True, "backward_lm": True, "mbr": True}
KINDS = {
    "default": replace(
        RECIPES["default"],
        **SECOND_PASS,
        rescoring_depth=20,
        split_compounds=True,
        sparse="expected-bleu",
        sparse_pairs=40,
        sparse_folds=1,
    ),
    "reverse": replace(
        RECIPES["reverse"],
        preordering="tags",
        classes=12,
        lm_classes=(12,),
        walls_at_marks=True,
        hierarchical_reordering=True,
        align_on="words",
    ),
    "factored": Recipe(
        punctuation="before",
        in_domain=2,
        select="bilingual",
        select_share=0.8,
        count_classes=True,
        corpus_indicators=True,
        class_scores=True,
        class_reordering=True,
        adaptation="fill-up",
        separate_tables=2,
        lm_digits=True,
        lm_in_domain=True,
        lm_factors=("pos",),
        class_order=4,
        class_prune=(),
        mono_share=0.5,
        sequence_models=("in-domain-classes", "pos"),
        sequence_order=3,
        preordering="trees",
    ),
    "rules": Recipe(
        punctuation="before",
        max_words=20,
        max_ratio=3,
        language_filter=False,
        held_out=50,
        phrase_length=3,
        good_turing=False,
        lexical_prior=0,
        prune_phrases=False,
        singletons=False,
        table_limit=5,
        lm_order=3,
        lm_prune=(),
        reordering=False,
        distortion_limit=0,
        preordering="rules",
        preordering_rules="toy.rules",
    ),
    "hierarchical": replace(
        RECIPES["hierarchical"],
        punctuation="monolingual",
        span_limit=12,
        rule_span=8,
        rule_min_count=3,
        preordering="classes",
        reverse=True,
        backward_lm=True,
        sparse="ranking",
        sparse_features=("shape", "identity", "bigrams"),
        sparse_pairs=40,
        sparse_folds=2,
    ),
    "string-to-tree": replace(
        RECIPES["string-to-tree"], binarise="left", rule_depth=4, rule_nodes=20, rule_size=4
    ),
}
FILES = {
    "reverse": {"source_factors": "tags.en"},
    "factored": {
        "source_factors": "tags.en",
        "target_factors": "tags.de",
        "source_trees": "trees.en",
        "mono": "general.de",
    },
    "rules": {"source_trees": "trees.en"},
    "string-to-tree": {"target_trees": "trees.de"},
}
CORPORA = "talks", "more", "general"
SELF_ALIGNED = "default", "reverse"
PHRASE_KINDS = [kind for kind, recipe in KINDS.items() if recipe.grammar == "phrases"]

OPENINGS = "(ITJ Yes) (, ,)", "(ITJ Ja) (, ,)"
CLAUSES = (
    "(S {opening} (NE {0}) (VP (V {1}) (NP (ART {2}) (NN {3})) {time}) (. .))",
    "(S {opening} (NE {0}) (VP (V {1}) {time} (NP (ART {2}) (NN {3}))) (. .))",
)
COMPOUND = "Anna sees the gardenchair.", "Anna sieht den Garten Stuhl."
REPEATS = {"talks": 3}  # of `COMPOUND`, so that pruning leaves its n-grams


def leaves(tree):
    """Each word's tag, and the word."""
    return re.findall(r"\(([^() ]+) ([^() ]+)\)", tree)


def text_of(tree):
    return " ".join(word for _, word in leaves(tree)).replace(" ,", ",").replace(" .", ".")


def links_of(pair):
    """The true alignment. The aligner leaves `never` unlinked, which tuning may not make up for."""
    order = list(range(len(text_of(pair[0]).split())))
    if "ADV" in pair[0]:
        order[-3:] = order[-2], order[-1], order[-3]
    return " ".join(f"{source}-{target}" for source, target in enumerate(order))


def heard(text):
    return " ".join(bare(text))


def write_lines(path, lines):
    path.write_text("".join(line + "\n" for line in lines), "utf-8")
    return path


@pytest.fixture(scope="module")
def trees(pairs):
    """Pairs of trees. Every other sentence has a time, which German puts before the object."""

    def tree(number, side):
        *words, time = pairs[number][side].rstrip(".").split()
        opening, time = OPENINGS[side] * (number % 3 == 1), f"(ADV {time})" * (number % 2)
        return CLAUSES[side].format(*words, opening=opening, time=time)

    return [(tree(number, 0), tree(number, 1)) for number in range(340)]


@pytest.fixture(scope="module")
def unseen(trees):
    return [tuple(map(text_of, pair)) for pair in trees[320:]]


@pytest.fixture(scope="module")
def data(trees, tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes")
    parts = {"talks": trees[:120], "more": trees[120:200], "general": trees[200:300]}
    for side, language in enumerate(("en", "de")):
        for name, own in (parts | {"dev": trees[300:320]}).items():
            lines = [text_of(pair[side]) for pair in own] + [COMPOUND[side]] * REPEATS.get(name, 0)
            write_lines(folder / f"{name}.{language}", lines)
        write_lines(folder / f"trees.{language}", (pair[side] for pair in trees[:300]))
        tagged = (" ".join(f"{w}|{tag}" for tag, w in leaves(pair[side])) for pair in trees[:300])
        write_lines(folder / f"tags.{language}", tagged)
    for name, own in parts.items():
        write_lines(
            folder / f"{name}.links",
            [*map(links_of, own), *["0-0 1-1 2-2 3-3 3-4"] * REPEATS.get(name, 0)],
        )
    write_lines(folder / "dev.penn", (pair[0] for pair in trees[300:320]))
    write_lines(folder / "unseen.penn", (pair[0] for pair in trees[320:]))
    write_lines(folder / "toy.rules", ["move ADV before NP in VP"])
    return folder


@pytest.fixture(scope="module")
def trained(data):
    """A kind's folder, which must not be changed. All share the first one's enrichers."""

    @cache
    def trained(kind):
        recipe = KINDS[kind]
        if recipe.preordering == "rules":
            recipe = replace(recipe, preordering_rules=str(data / recipe.preordering_rules))
        with pytest.MonkeyPatch.context() as patch:
            if kind != "default":
                shared = Model(trained("default"))
                patch.setattr(stages, "enricher_stage", lambda code, *_: shared.enricher(code))
            return train(
                "en",
                "de",
                [data / name for name in CORPORA],
                alignments=[data / f"{name}.links" for name in CORPORA if kind not in SELF_ALIGNED],
                output=data / kind,
                dev=data / ("dev.penn" if recipe.needs_source_trees else "dev"),
                recipe=recipe,
                threads=1,
                **{option: data / name for option, name in FILES.get(kind, {}).items()},
            ).path

    return trained


@pytest.fixture(params=KINDS)
def kind(request):
    return request.param


@pytest.fixture
def model(kind, trained):
    return trained(kind)


@pytest.fixture
def speech(kind, data, unseen, tmp_path):
    """The unseen sentences, as the model likes them."""
    if KINDS[kind].needs_source_trees:
        return data / "unseen.penn"
    return write_lines(tmp_path / "speech.txt", (heard(source) for source, _ in unseen))


@pytest.fixture
def plain(kind, unseen):
    """The unseen sentences that the model should get right without their trees."""
    return unseen[::2] if KINDS[kind].needs_source_trees else unseen[:10]


@pytest.fixture
def output(slt):
    def output(*arguments):
        status, out, messages = slt(*arguments)
        assert status == 0, messages
        return out.splitlines()

    return output


@pytest.fixture
def lattices(tmp_path):
    doubt = "(('anna',0,1),),(('seas',-0.6,1),('sees',-0.8,1),),(('the',0,1),),"
    ending = "(('dog',-0.1,1),('dig',-2.4,2),),(('uh',-9,1),('*EPS*',-0.01,1),),"
    return write_lines(tmp_path / "heard.plf", [f"({doubt}{ending})", "()"])


def test_every_setting_is_tried():
    untried = [
        setting.name
        for setting in fields(Recipe)
        if all(getattr(recipe, setting.name) == setting.default for recipe in KINDS.values())
    ]
    assert untried == []


def test_unseen_sentences_are_translated_rightly(model, speech, unseen, output):
    targets = [target for _, target in unseen]
    assert output("translate", speech, "-m", model) == targets
    assert output("translate", speech, "-m", model, "--raw") == list(map(heard, targets))


def test_lattices_lists_and_weights(model, lattices, output):
    assert output("translate", lattices, "-m", model) == ["Anna sieht den Hund.", ""]
    options = "--k-best", 5, "--output-format", "jsonl", "--weights", "asr=1000"
    segment = json.loads(output("translate", lattices, "-m", model, *options)[0])
    assert "seas" in segment["source_words"]
    ranked = [segment, *segment["alternatives"]]
    assert 1 < len(ranked) <= 5
    weights = Translator(model, weights={"asr": 1000}).engine.weights
    for one in ranked:
        total = sum(weights[name] * value for name, value in one["features"].items())
        assert total == pytest.approx(one["score"], abs=0.01)
    assert [one["score"] for one in ranked] == sorted(
        (one["score"] for one in ranked), reverse=True
    )


def test_terms_unknown_words_silence_and_a_very_long_line(model, plain, output, tmp_path):
    sources, targets = zip(*plain * 6, strict=True)
    lines = ["Anna sees the flux capacitor.", "", "Zyxwell likes the dog.", "..."]
    lines += [" ".join(sources), heard(" ".join(sources))]
    glossary = write_lines(tmp_path / "terms.tsv", ["flux capacitor\tgroßen Fluxkompensator"])
    text = write_lines(tmp_path / "text.txt", lines)
    *short, written, spoken = output("translate", text, "-m", model, "--glossary", glossary)
    assert short == [
        "Anna sieht den großen Fluxkompensator.",
        "",
        "Zyxwell mag den Hund.",
        "",
    ]
    assert written == " ".join(targets)
    assert sorted(bare(spoken)) == sorted(bare(written))


def test_a_timed_transcript_becomes_subtitles(model, plain, output, tmp_path):
    rows = [
        f"talk 1 {6 * number + at / 2} 0.4 {word}"
        for number, (source, _) in enumerate(plain[:3])
        for at, word in enumerate(bare(source))
    ]
    transcript = write_lines(tmp_path / "talk.ctm", rows)
    lines = output("translate", transcript, "-m", model, "--sentences", "--output-format", "srt")
    assert lines[2::4] == [target for _, target in plain[:3]]
    assert [line[:8] for line in lines[1::4]] == ["00:00:00", "00:00:06", "00:00:12"]


def test_info_shows_what_was_trained(kind, model, output):
    recipe = KINDS[kind]
    facts = json.loads("".join(output("info", model, "--json")))["translation"]
    assert ("rules" in facts) == (recipe.grammar != "phrases")
    assert len(facts.get("sequence_models", ())) == len(recipe.sequence_models)
    order = facts.get("word_order", {"rules_over": None, "reverse": False})
    assert (bool(order["rules_over"]), order["reverse"]) == (
        recipe.preordering != "none",
        recipe.reverse,
    )
    assert ("second_pass" in facts) == recipe.has_second_pass
    assert facts.get("split_compounds", 0) == recipe.split_compounds
    assert ("rules" in facts.get("punctuating_system", ())) == (kind == "hierarchical")
    shown = output("info", model)
    assert "  weights:" in shown
    assert [line.strip() for line in shown].count("recipe:") == 1
    changes = facts["made_by"]["recipe"]
    assert changes.keys() == {n for n, value in vars(recipe).items() if value != vars(Recipe())[n]}


def test_tuning_changes_the_choice(model, output, tmp_path):
    copy = shutil.copytree(model, tmp_path / "copy")
    doubt = "((('anna',0,1),),(('sees',0,1),),(('the',0,1),),(('dog',-0.3,1),('king',-1.4,1),),)"
    lattice = write_lines(tmp_path / "dev.plf", [doubt])
    reference = write_lines(tmp_path / "dev.de", ["Anna sieht den König."])
    assert output("translate", lattice, "-m", copy) == ["Anna sieht den Hund."]
    output("tune", copy, "--input", lattice, "--ref", reference, "--optimiser", "mert")
    assert output("translate", lattice, "-m", copy) == ["Anna sieht den König."]


def test_a_review_project(model, speech, unseen, tmp_path):
    list(Project.create(tmp_path / "talk.sltreview", speech, model))
    with Project(tmp_path / "talk.sltreview") as project:
        assert [row.text for row in project.rows] == [target for _, target in unseen]
        seen = project.inspect(1)
        assert sum(one.added for one in seen.contributions) == pytest.approx(seen.score, abs=1e-4)
        for side, text in enumerate(unseen[1]):
            covered = " ".join(phrase[side] for phrase in seen.phrases)
            assert sorted(bare(covered)) == sorted(bare(text))
        assert project.alternatives(1)[0].text == unseen[1][1]
        for number, phrase in enumerate(seen.phrases):
            assert phrase.target not in project.phrase_options(1, number)
        assert not project.translate_again([1])[0].run().rows
        source, target = (text.split() for text in unseen[1])
        source[0] = target[0] = "Emil" if source[0] != "Emil" else "Anna"
        project.apply(project.set_source(1, heard(" ".join(source))).run())
        assert project.rows[1].text == " ".join(target)


@pytest.mark.parametrize("kind", ["string-to-tree"])
def test_the_window_shows_a_chart_model(model, speech, unseen, request, tmp_path):
    pytest.importorskip("PySide6.QtWidgets")
    list(Project.create(tmp_path / "talk.sltreview", speech, model))
    reviewer = request.getfixturevalue("user")
    reviewer.open(tmp_path / "talk.sltreview")
    reviewer.press("Down")
    assert reviewer.column() == [target for _, target in unseen]


@pytest.mark.parametrize("kind", PHRASE_KINDS)
def test_a_filtered_model_gives_the_same_lists(model, speech, lattices, output, tmp_path):
    few = write_lines(tmp_path / f"few{speech.suffix}", speech.read_text("utf-8").splitlines()[:2])
    output("filter", model, few, lattices, "-o", tmp_path / "small")
    for path in (few, lattices):
        options = "translate", path, "--output-format", "nbest", "--k-best", 20, "-m"
        assert output(*options, tmp_path / "small") == output(*options, model)
    small, whole = (Model(one).translation.system.table for one in (tmp_path / "small", model))
    assert len(small) < len(whole) * 0.8


@pytest.mark.parametrize("kind", PHRASE_KINDS)
def test_corrections_are_learnt(kind, model, unseen, tmp_path):
    corrections = [
        ("Anna sees the flux capacitor.", "Anna sieht den Fluxkompensator."),
        ("Yes, Boris paints the chair often.", "Ja, oft malt Boris den Stuhl."),
        ("Clara likes the king now.", "Jetzt hat Clara den König gern."),
    ]
    right = [unseen[0], *[COMPOUND] * KINDS[kind].split_compounds]
    done = adapt(model, corrections + right, output=tmp_path / "new")
    assert (done.learnt, done.known, done.failed) == (3, len(right), 0)
    assert ("flux capacitor", "fluxkompensator") in done.terms
    corrections.append(("Emil seeks the flux capacitor.", "Emil sucht den Fluxkompensator."))
    sources, targets = zip(*corrections, *right, strict=True)
    found = Translator(tmp_path / "new", raw=True).stream(sources)
    assert [one.translation for one in found] == list(map(heard, targets))


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("default", ["word order", "compounds", "second pass", "sequence models", "over classes"]),
        ("factored", ["lm (with digits folded)", "lm_pos (over classes)"]),
        ("hierarchical", ["chart system"]),
    ],
)
def test_what_moses_cannot_hold_is_named(model, names, slt, tmp_path):
    status, _, message = slt("export-moses", model, "-o", tmp_path / "moses")
    assert (status, [name for name in names if name not in message]) == (1, [])


@pytest.mark.parametrize("kind", ["default", "reverse"])
def test_a_lesson_has_the_phrases_that_only_a_move_reaches(model):
    opened = Model(model).translation
    pair = "Anna sees the dog today.", "Heute sieht Anna den Hund."
    lesson = Lesson(opened, tokenise(opened, [pair]), 30)
    assert "today the" in {lesson.written((source, ()))[0] for source in lesson.merger.entries}


@pytest.mark.parametrize("kind", ["string-to-tree"])
def test_a_grammars_gaps_are_not_missed_in_an_added_language_model(model, slt, caplog, tmp_path):
    copy = shutil.copytree(model, tmp_path / "copy")
    write_arpa(Model(copy).translation.system.language_models[0].ngrams, tmp_path / "own.arpa")
    status, _, message = slt("add-lm", copy, tmp_path / "own.arpa", "--weight", 0.1)
    assert (status, "knows only" in message + caplog.text) == (0, False)
    assert Translator(copy).translate("anna sees the dog").text == "Anna sieht den Hund."


def test_outputs_are_combined_with_any_forward_model(kind, model, unseen, slt, tmp_path):
    targets = [target for _, target in unseen[:4]]
    wrong = [target.replace(" den ", " der ") for target in targets]
    paths = write_lines(tmp_path / "a.de", wrong), write_lines(tmp_path / "b.de", targets)
    status, out, message = slt("combine", *paths, paths[1], "-m", model)
    if KINDS[kind].reverse:
        assert (status, "right to left" in message) == (1, True)
    else:
        assert out.splitlines() == targets
