import random
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from slt.core.arrays import Ragged
from slt.core.errors import SltError
from slt.core.executor import Executor
from slt.core.lattice import Lattice
from slt.core.vocabulary import Vocabulary
from slt.decoder.chart.system import ChartSystem
from slt.decoder.system import PhraseSystem
from slt.evaluation.formulas import BLEU, Formula
from slt.evaluation.metrics import METRICS, References
from slt.lm.classes import WordClasses
from slt.lm.estimate import estimate
from slt.model.text_form import TextForm
from slt.model.translation import TranslationModel
from slt.phrases.extraction import ExtractionSettings, extract_table
from slt.phrases.rules.grammar import gap_word
from slt.phrases.rules.hierarchical import HierarchicalSettings, extract_hierarchical
from slt.phrases.table import PhraseTable, Rows
from slt.rescoring.sparse.features import GROUPS, FeatureSet, Words
from slt.training.material import Material
from slt.training.sparse import folds_of, learn_sparse
from slt.tuning.decoding import Segments
from slt.tuning.expectation import Lists
from slt.tuning.sparse.expected_bleu import gradient
from slt.tuning.sparse.numbering import Numbering
from slt.tuning.sparse.ranking import learn_epoch, mixed
from slt.tuning.sparse.settings import ExpectedBleuSettings, RankingSettings
from slt.tuning.sparse.shards import decode_shard
from slt.tuning.tuner import DevSet

ONE = Executor(1)


def made_up(count, seed, liked):
    """`sN` is `tN` or `uN`; `liked` gives the chance of `tN`. Some neighbours change places."""
    rng, pairs = random.Random(seed), []
    for _ in range(count):
        numbers, order = rng.choices(range(8), k=6), list(range(6))
        if rng.random() < 0.3:
            at = rng.randrange(5)
            order[at : at + 2] = at + 1, at
        target = [f"{'tu'[rng.random() > liked(numbers[at])]}{numbers[at]}" for at in order]
        links = sorted(at << 16 | place for place, at in enumerate(order) if rng.random() < 0.95)
        pairs.append(([f"s{number}" for number in numbers], target, links))
    return pairs


def in_domain(number):
    return number % 2


@pytest.fixture(scope="module")
def material():
    """The domain has its own choice of words, which the larger corpus contradicts."""
    pairs = made_up(120, 0, in_domain) + made_up(900, 1, lambda n: 0.6 - 0.2 * in_domain(n))
    source, target, links = zip(*pairs, strict=True)
    words = Vocabulary(), Vocabulary()
    rows = words[0].add_sentences(source), words[1].add_sentences(target), Ragged.from_rows(links)
    return Material(*rows, *words, np.repeat(np.int32([0, 1]), [120, 900]))


def system_of(material, folder, kind="plain", length=2, order=2):
    rows = material.source, material.target, material.links
    words = material.source_vocabulary, material.target_vocabulary
    models = {"lm": estimate(material.target, words[1], order, quiet=True)}
    if kind == "chart":
        grammar = extract_hierarchical(*rows, *words, HierarchicalSettings(), ONE, folder)
        return ChartSystem.build(grammar, models)
    settings = ExtractionSettings(max_length=length, hierarchical=kind == "hierarchical")
    return PhraseSystem.build(extract_table(*rows, *words, settings, ONE, folder), models)


def all_features(material):
    def known(vocabulary):
        classes = np.arange(len(vocabulary) + 1, dtype=np.int32) % 3
        return Words(vocabulary.words[:5], WordClasses(vocabulary, classes))

    return FeatureSet(GROUPS, known(material.source_vocabulary), known(material.target_vocabulary))


class Lesson:
    """A shard of a few lists, and random weights for its features."""

    def __init__(self, material, system):
        pairs = made_up(6, 2, in_domain)
        self.lattices = [Lattice.from_words([*source, "unheard"]) for source, _, _ in pairs]
        references = References(METRICS["bleu"], [[" ".join(target)] for _, target, _ in pairs])
        segments = Segments([[lattice] for lattice in self.lattices], references)
        self.decoded = decode_shard(system.engine(), system.table, segments, Formula(BLEU), 30, ONE)
        self.lists, self.system = system.engine().decode(self.lattices, 30), system
        features = all_features(material)
        self.numbering = Numbering(features, 2 * len(system.table.orientations), 1)
        self.numbering.add(self.decoded, features.of_table(system.table))
        (self.shard,), size = self.numbering.shards()
        self.weights = np.random.default_rng(0).normal(0, 0.1, size).astype(np.float32)

    def scores(self, weights):
        return self.decoded.scores + self.numbering.model(weights).score(self.lists, self.system)


def names_of(source, target, links, groups):
    """The features of a table's only row. `a`, `b` and `x` are frequent, and `a` has a class."""
    words = Vocabulary(), Vocabulary()
    sources, targets = words[0].add_sentences([source]), words[1].add_sentences([target])
    packed = Ragged.from_rows([[one << 8 | other for one, other in links]], np.uint16)
    first = np.zeros(1, np.int32)
    rows = Rows(targets, np.float32([[0]]), first, packed, first, np.zeros((1, 6), np.float32))
    table = PhraseTable.build(*words, ["score"], sources, rows)
    classes = WordClasses(Vocabulary(["a"]), np.int32([1, 0]))
    features = FeatureSet(groups, Words({"a", "b"}, classes), Words({"x"}, classes))
    return Counter(
        name
        for _, found, keys in features.of_table(table).find(np.arange(1))
        for name in features.names(found, np.arange(len(keys)))
    )


@pytest.mark.parametrize(
    ("group", "expected"),
    [
        ("length", "lengths | 3 | 2; source_length | 3; target_length | 2"),
        ("unlinked", "deleted | b; deleted_class | C0; inserted_class | C0"),
        ("pairs", "pair | a | x"),
        ("words", "word_pair | a | x; word_pair | c | x; deleted_word | b; inserted_word | y"),
        ("class_pairs", "class_pair | C1 | C0; class_pair | C0 | C0"),
        ("identity", "rule | a b c | x y"),
        ("word_orientation", "first_source_word | a; first_target_word | x"),
        (
            "class_orientation",
            "first_source_class | C1; last_source_class | C0; "
            "first_target_class | C0; last_target_class | C0",
        ),
    ],
)
def test_the_features_of_a_phrase_pair(group, expected):
    found = names_of(["a", "b", "c"], ["x", "y"], [(0, 0), (2, 0)], [group])
    assert found == Counter(expected.split("; "))


def test_the_features_of_a_rule_with_gaps():
    gap, groups = gap_word("X"), ["shape", "identity", "bigrams"]
    found = names_of([gap, "a", "b", gap], [gap, gap, "x"], [(0, 1), (1, 2), (3, 0)], groups)
    bigrams = [
        f"{side}_bigram | {one} | {other}"
        for side, words in (("source", "<s> X a b X </s>"), ("target", "<s> X X x </s>"))
        for one, other in pairwise(words.split())
    ]
    assert found == Counter(["shape | X1 w X2 | X2 X1 w", "rule | X a b X | X2 X1 x", *bigrams])


@pytest.mark.parametrize("kind", ["plain", "hierarchical", "chart"])
def test_the_search_gives_folded_features_the_value_of_the_dot_product(material, tmp_path, kind):
    system = system_of(material, tmp_path, kind)
    if kind != "chart":  # Wild orders show every orientation.
        calm = dict.fromkeys(["distortion", *system.table.reordering_names], 0.0)
        system = system.with_weights(calm)
    lesson = Lesson(material, system)
    model = lesson.numbering.model(lesson.weights)
    folded, listing = model.fold(system, "learnt", 0.1, ONE)
    lists = folded.engine().decode(lesson.lattices, 100)
    new = [name.startswith("learnt") for name in lists.feature_names]
    assert sum(new) == {"plain": 7, "hierarchical": 9, "chart": 1}[kind]
    assert lists.features[:, new].any(axis=0).all()
    assert lists.features[:, new].sum(axis=1) == pytest.approx(model.score(lists, system), abs=1e-4)
    assert len(set(listing.names)) == len(lesson.weights)
    assert abs(listing.strongest(1)[0][1]) == abs(lesson.weights).max()


def test_the_gradient_is_that_of_the_expected_reward(material, tmp_path):
    lesson = Lesson(material, system_of(material, tmp_path))

    def expected(weights):
        shares = Lists(lesson.decoded.lists).softmax(lesson.scores(weights))
        return shares @ lesson.decoded.rewards

    found = gradient(lesson.weights, lesson.shard)
    for step in np.random.default_rng(1).normal(0, 1e-3, (3, len(found))).astype(np.float32):
        rise = expected(lesson.weights + step) - expected(lesson.weights - step)
        assert 2 * found @ step == pytest.approx(rise, rel=0.02, abs=1e-5)


def test_a_visit_ranks_each_pair_as_a_perceptron_does(material, tmp_path):
    lesson = Lesson(material, system_of(material, tmp_path))
    settings, rewards = RankingSettings(rate=0.5, margin=1.0), lesson.decoded.rewards
    learnt = learn_epoch(lesson.weights, settings, (lesson.shard, np.array([0])))
    probe = np.random.default_rng(1).normal(size=len(learnt)).astype(np.float32)
    scores, along = lesson.scores(lesson.weights), lesson.scores(probe) - lesson.decoded.scores
    size = lesson.decoded.lists[1]
    moved = sum(
        (rewards[better] - rewards[worse]) * (along[better] - along[worse])
        for better in range(size)
        for worse in range(size)
        if rewards[better] > rewards[worse] and scores[better] - scores[worse] < 1.0
    )
    assert moved != 0
    assert (learnt - lesson.weights) @ probe == pytest.approx(0.5 * moved / size**2, rel=1e-3)


def test_mixing_keeps_the_features_with_the_greatest_norm_across_shards():
    learnt = np.float32([[3, 2, 1, 0], [-2, 2, 1, 2.5]])
    assert mixed(learnt, 4, 2).tolist() == [0.5, 2, 0, 0]


def test_no_fold_is_seen_by_its_own_system(material, tmp_path):
    settings = ExpectedBleuSettings(pairs=100, folds=2)
    folds = list(folds_of(material, settings, lambda rest, folder: rest, tmp_path))
    sources = [material.source_vocabulary.decode(material.source.row(n)) for n in range(1020)]
    for fold, first in zip(folds, (0, 50), strict=True):
        assert [source for source, _ in fold.pairs] == sources[first : first + 50]
        assert fold.system.tolist() == [*range(first), *range(first + 50, 1020)]


def dev_set(seed):
    sources, targets, _ = zip(*made_up(40, seed, in_domain), strict=True)
    return DevSet("dev", list(map(Lattice.from_words, sources)), [list(map(" ".join, targets))])


def learnt_from(material, model, settings, folder, stand_in=(), threads=1, corpora=(0, 1)):
    """The stand-ins have these further arguments of `system_of`, and know only `corpora`."""

    def build(pairs, scratch):
        own = material.take(pairs[np.isin(material.corpus_of[pairs], corpora)])
        return system_of(own, scratch, *stand_in)

    executor = Executor(threads)
    return learn_sparse(model, [dev_set(3)], material, settings, executor, folder, None, build)


def bleu(system, dev):
    references = References(METRICS["bleu"], [[line] for line in dev.references[0]])
    found = [" ".join(own[0].words) for own in system.engine().decode(dev.lattices)]
    return references.metric.score(references.of_texts(found).sum(axis=0))


@pytest.mark.parametrize(
    "settings",
    [
        ExpectedBleuSettings(folds=2, shard_size=30),
        RankingSettings(folds=2, shard_size=30, features=200),
        RankingSettings(pairs=0, development=True, shard_size=20),
    ],
)
def test_learning_helps_on_other_text_whatever_the_threads(material, tmp_path, settings):
    general = material.take(np.flatnonzero(material.corpus_of == 1))
    model = TranslationModel(TextForm("es"), TextForm("en"), system_of(general, tmp_path))
    one, other = (
        learnt_from(material, model, settings, tmp_path, threads=threads, corpora=[1])
        for threads in (1, 3)
    )
    assert bleu(one.system, dev_set(4)) > bleu(model.system, dev_set(4)) + 10
    assert one.listing.strongest() == other.listing.strongest()
    assert len(one.listing.names) <= getattr(settings, "features", np.inf)


def test_without_lessons_the_system_stays_as_it_is(material, tmp_path, caplog):
    model = TranslationModel(TextForm("es"), TextForm("en"), system_of(material, tmp_path))
    for own in (material.take(np.arange(1)), replace(material, corpus_of=material.corpus_of + 1)):
        learnt = learnt_from(own, model, ExpectedBleuSettings(), tmp_path)
        assert learnt.system is model.system
    assert "too little text" in caplog.text


def test_hierarchical_orientations_are_learnt(material, tmp_path):
    system = system_of(material, tmp_path, "hierarchical")
    model = TranslationModel(TextForm("es"), TextForm("en"), system)
    settings = ExpectedBleuSettings(folds=1)
    learnt = learnt_from(material, model, settings, tmp_path, ("hierarchical", 5, 4))
    assert any(name.endswith("| backward_right") for name in learnt.listing.names)
    assert learnt.system.weights["expected_bleu_forward_left"] > 0
    assert learnt.system.weight_scale < 1.05 * system.weight_scale


@pytest.mark.parametrize(
    ("wrong", "message"), [({"groups": ["pair"]}, "choose from"), ({"folds": 0}, "1 or more")]
)
def test_wrong_settings_are_named(wrong, message):
    with pytest.raises(SltError, match=message):
        RankingSettings(**wrong)
