import random
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest

from slt.core.arrays import Ragged
from slt.core.executor import Executor
from slt.core.lattice import Lattice
from slt.core.trees import Tree
from slt.core.vocabulary import Vocabulary
from slt.decoder.order.engine import STARTING_WEIGHTS, _warn_of_missing_trees
from slt.decoder.order.moves import Moves, Sentences
from slt.decoder.order.patterns import Learner, compile_patterns, log_odds
from slt.decoder.order.word_order import WordOrder
from slt.decoder.system import PhraseSystem
from slt.lm.classes import WordClasses
from slt.lm.estimate import estimate
from slt.model.fitting import Fitter
from slt.model.text_form import TextForm
from slt.model.translation import TranslationModel
from slt.phrases.extraction import ExtractionSettings, extract_table
from slt.training.crossings import best_moves, true_swaps
from slt.training.material import Material
from slt.training.ordering import (
    learn_tag_rules,
    learn_tree_rules,
    preordered_material,
    realigned,
    reversed_material,
)

WORDS = [kind + letter for kind in "svn" for letter in "abcde"]
TAGS = WordClasses(Vocabulary(WORDS), np.array([*[1] * 5, *[2] * 5, *[3] * 5, 0], np.int32))
LONG = ["sa", "vb", *["na", "nb", "nc"] * 3, "sb", "va", "ne"]
VERBS_LAST = ["sa", *["na", "nb", "nc"] * 3, "vb", "sb", "ne", "va"]


def clauses(words):
    starts = [at for at, word in enumerate(words) if word[0] == "s"]
    return [range(*bounds) for bounds in pairwise([*starts, len(words)])]


def parse(words):
    leaves = [Tree(word[0].upper(), (), word) for word in words]
    objects = [(c, Tree("NP", tuple(leaves[c.start + 2 : c.stop]))) for c in clauses(words)]
    return Tree("TOP", tuple(Tree("C", (*leaves[c.start : c.start + 2], o)) for c, o in objects))


@pytest.fixture(scope="module")
def material():
    """In the target, the verb ends its clause."""
    rng, sources, targets, links = random.Random(0), [], [], []
    for _ in range(600):
        kinds = "".join("sv" + "n" * rng.randint(1, 10) for _ in range(rng.randint(1, 2)))
        words = [kind + rng.choice("abcde") for kind in kinds]
        order = [at for c in clauses(words) for at in (c[0], *c[2:], c[1])]
        sources.append(words)
        targets.append([words[at] for at in order])
        links.append(sorted(i << 16 | j for j, i in enumerate(order)))
    words = Vocabulary()
    sides = map(words.add_sentences, (sources, targets))
    return Material(*sides, Ragged.from_rows(links, np.uint32), words, words, np.zeros(600, int))


def linked_words(material):
    return [
        sorted((source[link >> 16], target[link & 0xFFFF]) for link in links)
        for source, target, links in zip(
            *(rows.to_lists() for rows in (material.source, material.target, material.links)),
            strict=True,
        )
    ]


def trees_of(material):
    return [parse(material.source_vocabulary.decode(material.source.row(n))) for n in range(600)]


def translate(material, order, lattice, tmp_path):
    sides, words = (material.source, material.target, material.links), material.source_vocabulary
    table = extract_table(*sides, words, words, ExtractionSettings(), Executor(1), tmp_path)
    models = {"lm": estimate(material.target, words, 3, quiet=True)}
    system = PhraseSystem.build(table, models, STARTING_WEIGHTS, 0, arc_scores=[*STARTING_WEIGHTS])
    (piece,) = Fitter(TranslationModel(TextForm("en"), TextForm("de"), system)).fit(lattice)
    ((best,),) = WordOrder.restore(order.store()).around(system.engine()).decode([piece])
    assert all(piece.words[i] == best.words[j] for i, j in best.alignment)
    return best.words


@pytest.mark.parametrize("reverse", [False, True])
def test_tag_rules_move_verbs_further_than_the_search_could(material, tmp_path, reverse):
    rules = learn_tag_rules(material, [TAGS])
    ordered = preordered_material(material, rules, Executor(2))
    assert not rules.leftwards
    assert ordered.source.to_lists() == material.target.to_lists()
    assert linked_words(ordered) == linked_words(material)
    ordered = reversed_material(ordered) if reverse else ordered
    found = translate(ordered, WordOrder(rules, reverse), Lattice.from_words(LONG), tmp_path)
    assert found == VERBS_LAST


def test_tag_rules_also_move_to_the_left(material):
    mirrored = reversed_material(material)
    assert mirrored.source.row(0).tolist() == material.source.row(0).tolist()[::-1]
    assert linked_words(mirrored) == linked_words(material)
    rules = learn_tag_rules(mirrored, [TAGS])
    assert rules.leftwards
    ordered = preordered_material(mirrored, rules, Executor(1))
    assert ordered.source.to_lists() == mirrored.target.to_lists()


def test_moves_are_bounded_and_independent_of_the_batch(material):
    rules = replace(learn_tag_rules(material, [TAGS]), least_probability=1e-9)
    words = Vocabulary()
    alone = rules.moves(Sentences(words.add_sentences([LONG]), words.words))
    among = rules.moves(Sentences(words.add_sentences([LONG, [], ["x"], LONG]), words.words))
    assert len(LONG) < len(alone.orders.values) <= 4 * len(LONG)
    assert among.log_odds.tolist() == 2 * alone.log_odds.tolist()


def test_tree_rules_need_the_tree_that_came_with_the_input(material, tmp_path, caplog):
    trees = [None, *trees_of(material)[1:]]
    rules = learn_tree_rules(material, trees)
    ordered = preordered_material(material, rules, Executor(1), trees)
    assert ordered.source.to_lists()[1:] == material.target.to_lists()[1:]
    written = ["Sa", *LONG[1:-1], "ne."]
    parsed = Lattice.from_words(written, tree=parse(LONG))
    assert translate(ordered, WordOrder(rules), parsed, tmp_path) == VERBS_LAST
    _warn_of_missing_trees.cache_clear()
    assert translate(ordered, WordOrder(rules), Lattice.from_words(written), tmp_path) == LONG
    assert "this input has none" in caplog.text


def test_realigning_finds_the_links_of_a_reversed_corpus(material):
    few = reversed_material(material.take(np.arange(100)))
    blank = replace(few, links=Ragged.from_rows([[]] * 100, np.uint32))
    found = realigned(blank, ["en", "de"], "words", Executor(1), seed=1)
    assert np.mean([one == other for row in linked_words(found) for one, other in row]) > 0.8


def test_realigning_leaves_marks_linked_to_marks_alone():
    words = Vocabulary(["a", "b", ",", "."])
    source = Ragged.from_rows([[3, 0, 2, 1], [3, 0], [3, 1]] * 20)
    target = Ragged.from_rows([[3, 0, 1], [3, 0], [3, 1]] * 20)
    links = Ragged.from_rows([[0]] * 60, np.uint32)
    marked = Material(source, target, links, words, words, np.zeros(60, np.int32))
    found = realigned(marked, ["en", "de"], "words", Executor(1), seed=1)
    assert found.links.to_lists()[:2] == [[0, 1 << 16 | 1, 3 << 16 | 2], [0, 1 << 16 | 1]]


def crossings(places):
    return sum(int(a > b) - int(a < b) for a, b in combinations(places, 2)) / 2


def test_the_chosen_moves_uncross_the_most_links():
    rng = np.random.default_rng(0)
    for _ in range(50):
        places = rng.choice([np.nan, *range(6)], 8)
        bounds = np.sort([rng.choice(9, 3, replace=False) for _ in range(5)]).T
        moves = Moves.of_swaps(*bounds, np.zeros(5))
        sets = (moves.take(n >> np.arange(5) & 1 == 1) for n in range(32))
        apart = (one for one in sets if len(set(one.orders.values)) == len(one.orders.values))
        fewest = min(crossings(places[one.order(8)]) for one in apart)
        assert crossings(places[moves.take(best_moves(moves, places)).order(8)]) == fewest


def test_the_swaps_of_a_worked_example():
    places = np.array([0, 5, np.nan, 1, 2, 3, np.nan, 0, 2, 1])
    source = Ragged(np.array([0, 7, 10]), np.zeros(10, np.int32))
    assert true_swaps(source, places).T.tolist() == [[1, 2, 6], [8, 9, 10]]


def test_a_rule_learns_the_odds_of_its_outcome():
    patterns = compile_patterns(["tag@at+1"], ["word", "tag"], ["at"])
    table, rng = np.array([[0, 0], [0, 1], [0, 2]], np.int32), np.random.default_rng(0)
    places, learner = rng.integers(2, size=(100_000, 1)), Learner(patterns, 64)
    outcomes = rng.random(len(places)) < np.array([0.2, 0.7])[places[:, 0]]
    learner.learn(table, places, outcomes)
    odds = log_odds(learner.weights, patterns, table, np.array([[0], [1]]))
    assert odds == pytest.approx(np.log([2 / 8, 7 / 3]), abs=0.1)
