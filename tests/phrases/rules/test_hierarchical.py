from collections import defaultdict
from math import exp
from random import Random

import numpy as np
import pytest

from slt.core.errors import SltError
from slt.core.executor import Executor
from slt.phrases.rules import occurrences
from slt.phrases.rules.hierarchical import extract_hierarchical
from slt.phrases.rules.settings import HierarchicalSettings
from slt.phrases.table import MOSES_SCORES
from tests.phrases.rules.oracle import (
    assert_is_scored,
    encoded,
    entries,
    hierarchical_occurrences,
    random_corpus,
)

PLAIN = {"prune": False, "good_turing": False}
X = "\tX"


def extract(corpus, scratch, threads=1, **settings):
    settings = HierarchicalSettings(**settings)
    return extract_hierarchical(*encoded(corpus), settings, Executor(threads), scratch)


def test_a_phrase_pair_shares_its_count_among_its_rules(tmp_path):
    possessive = ["a", "de", "b"], ["B", "of", "A"], {(0, 2), (1, 1), (2, 0)}
    other = ["a", "de", "b"], ["AB"], {(0, 0), (1, 0), (2, 0)}
    rules = entries(extract([possessive, other], tmp_path, min_gap_words=1, **PLAIN))
    swap = rules["X", (X, "de", X), (X, "of", X), ((0, 2), (2, 0))]
    assert (swap["has_gaps"], swap["moves_gaps"], swap["seen_once"]) == (1, 1, 1)
    assert exp(swap["lexical_direct"]) == pytest.approx(1 / 2)
    # The whole first pair has seven rules: itself, five with one gap, and one with two.
    whole = rules["X", ("a", "de", "b"), ("B", "of", "A"), ()]
    assert exp(whole["phrase_direct"]) == pytest.approx((1 / 7) / (1 / 7 + 1))


@pytest.mark.parametrize(
    "limits",
    [
        {},
        {"min_gap_words": 1, "max_span": 6},
        {"min_gap_words": 1, "max_span": 5, "max_symbols": 3},
        {"max_gaps": 1, "max_symbols": 2},
        {"max_gaps": 0},
    ],
)
def test_rules_and_scores_follow_their_definition(tmp_path, monkeypatch, limits):
    monkeypatch.setattr(occurrences, "_BATCH_WORDS", 40)
    corpus, settings = random_corpus(Random(len(limits)), 30, 9), HierarchicalSettings(**limits)
    expected = [hierarchical_occurrences(pair, settings) for pair in corpus]
    assert_is_scored(extract(corpus, tmp_path, **PLAIN, **limits), corpus, expected)


def test_good_turing_discounts_by_the_sentences_that_have_a_rule(tmp_path):
    corpus = [([word], [word.upper()], {(0, 0)}) for word in "aabcdefghi"]
    rules = entries(extract(corpus, tmp_path))
    assert exp(rules["X", ("b",), ("B",), ()]["phrase_direct"]) == pytest.approx(2 * 1.1 / 8.1)


def test_pruning_keeps_the_best_of_the_common_rules_unchanged(tmp_path):
    corpus = random_corpus(Random(1), 80, 8)
    full = entries(extract(corpus, tmp_path, prune=False))
    pruned = entries(extract(corpus, tmp_path, max_translations=3, max_singleton_length=5))
    assert all(scores == full[rule] for rule, scores in pruned.items())

    def totals(rules):
        by_source = defaultdict(list)
        for rule, scores in rules.items():
            by_source[rule[1]].append(sum(scores[name] for name in MOSES_SCORES))
        return {source: sorted(own)[-3:] for source, own in by_source.items()}

    common = {rule: own for rule, own in full.items() if not (own["has_gaps"] and own["seen_once"])}
    assert totals(pruned) == totals(common)
    assert len(pruned) == sum(map(len, totals(common).values())) < len(common) < len(full)


def test_a_long_phrase_stays_only_if_its_source_recurs(tmp_path):
    links = {(0, 0), (1, 0)}
    corpus = [(["a", "b"], ["x"], links), (["a", "b"], ["y"], links), (["a", "c"], ["x"], links)]
    rules = entries(extract(corpus, tmp_path, max_singleton_length=1))
    assert {rule[1:3] for rule in rules if len(rule[1]) > 1} == {
        (("a", "b"), ("x",)),
        (("a", "b"), ("y",)),
    }


def test_a_word_that_is_never_a_phrase_takes_its_links(tmp_path):
    corpus = [(["a", "b", "c"], ["x", "y"], {(0, 0), (0, 1), (1, 1)}), (["b"], ["z"], {(0, 0)})]
    alone = {rule[1] + rule[2] for rule in entries(extract(corpus, tmp_path)) if len(rule[1]) == 1}
    assert alone == {("a", "x"), ("a", "y"), ("b", "z")}


def test_threads_and_memory_do_not_change_the_grammar(tmp_path, monkeypatch):
    monkeypatch.setattr(occurrences, "_BATCH_WORDS", 500)
    corpus = random_corpus(Random(2), 600, 10)
    one = extract(corpus, tmp_path / "one").store()
    other = extract(corpus, tmp_path / "other", threads=3, memory_mb=1).store()
    assert (tmp_path / "other").exists()  # It went to disk.
    assert all(np.array_equal(array, other.arrays[name]) for name, array in one.arrays.items())


@pytest.mark.parametrize("corpus", [[], [(["a"], ["x"], set())]])
def test_a_corpus_without_links_is_refused(tmp_path, corpus):
    with pytest.raises(SltError, match="no rules"):
        extract(corpus, tmp_path)


def test_a_bad_setting_is_named():
    with pytest.raises(SltError, match="max_gaps must be from 0 to 2, not 3"):
        HierarchicalSettings(max_gaps=3)
