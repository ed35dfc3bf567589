"""Counts, corpora and classes, each against plain counting."""

from collections import Counter, defaultdict
from math import exp, log

import numpy as np
import pytest

from slt.core.errors import SltError
from slt.phrases import bitext, extraction, held_out
from slt.phrases.corpora import MAX_CORPORA
from slt.phrases.extraction import ExtractionSettings
from slt.phrases.table import MOSES_SCORES
from tests.phrases.oracle import discounts, entries, extract, occurrences, textbook, word_pairs
from tests.phrases.test_extraction import random_corpus

PLAIN = {"max_length": 3, "prune": False}
CORPORA = [random_corpus(seed, size, n_words=4 + seed) for seed, size in enumerate((60, 15, 25))]
WHOLE = [pair for corpus in CORPORA for pair in corpus]
CORPUS_OF = [number for number, corpus in enumerate(CORPORA) for _ in corpus]
PRIOR = 1.5


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(bitext, "_CHUNK_TOKENS", 64)
    monkeypatch.setattr(extraction, "_SHARD_INSTANCES", 200)


def columns(table):
    return {
        pair: dict(zip(table.score_names, scores, strict=True))
        for pair, (scores, _, _) in entries(table).items()
    }


def counted(corpus):
    """Of pairs, of target phrases and of source phrases."""
    pairs = [tuple(map(" ".join, pair)) for one in corpus for pair, *_ in occurrences(*one, 3)]
    return Counter(pairs), Counter(t for _, t in pairs), Counter(s for s, _ in pairs)


def word_probabilities(corpus, side, towards=None):
    counts, totals = word_pairs(corpus), Counter()
    for words, count in counts.items():
        totals[words[1 - side]] += count

    def probability(words):
        if not towards:
            return counts[words] / totals[words[1 - side]]
        return (counts[words] + PRIOR * towards(words)) / (totals[words[1 - side]] + PRIOR)

    return probability


def lexical(pair, links, side, probability):
    words, total = [phrase.split() for phrase in pair], 0
    for position, word in enumerate(words[side]):
        partners = [words[1 - side][link[1 - side]] for link in links if link[side] == position]
        given = [(other, word) if side else (word, other) for other in partners or [None]]
        total += log(np.mean(list(map(probability, given))))
    return total


@pytest.fixture(scope="module")
def expected():
    """The pooled scores of each pair, and its scores by each corpus."""
    pooled, own, everywhere = textbook(WHOLE, 3, True), defaultdict(list), counted(WHOLE)[0]
    factors = discounts(everywhere.values())
    for corpus in CORPORA:
        pairs, targets, sources = counted(corpus)
        words = [word_probabilities(corpus, n, word_probabilities(WHOLE, n)) for n in (0, 1)]
        for pair, (scores, links, _) in pooled.items():
            joint = pairs[pair] * factors.get(everywhere[pair], 1)
            inverse = (joint + PRIOR * exp(scores[0])) / (targets[pair[1]] + PRIOR)
            direct = (joint + PRIOR * exp(scores[2])) / (sources[pair[0]] + PRIOR)
            weights = [lexical(pair, links, side, words[side]) for side in (0, 1)]
            own[pair].append([log(inverse), weights[0], log(direct), weights[1]])
    return {pair: entry[0] for pair, entry in pooled.items()}, own


def adapted(scratch, **settings):
    return columns(extract(WHOLE, scratch, 1, CORPUS_OF, corpus_prior=PRIOR, **PLAIN, **settings))


def usual(row, prefix=""):
    return pytest.approx([row[prefix + name] for name in MOSES_SCORES], abs=1e-4)


def test_indicators(tmp_path, expected):
    found, counts = adapted(tmp_path, count_classes=True, corpus_indicators=True), counted(WHOLE)[0]
    names = ["1", "2", "3", *["4_6"] * 3, *["7_10"] * 4, "more"]
    seen = [counted(corpus)[0] for corpus in CORPORA]
    assert {min(count, 11) for count in counts.values()} >= {1, 2, 3, 4, 6, 7, 11}
    for pair, count in counts.items():
        firing = {f"corpus_{n}": 1 for n, own in enumerate(seen, 1) if pair in own}
        firing[f"count_{names[min(count, 11) - 1]}"] = 1
        assert {name: value for name, value in list(found[pair].items())[4:] if value} == firing
        assert expected[0][pair] == usual(found[pair])


def test_corpora_are_merged_at_both_ends(tmp_path):
    corpus = [([f"s{n}"], ["t"], {(0, 0)}) for n in range(12)]
    table = extract(corpus, tmp_path, 1, list(range(12)), corpus_indicators=True, in_domain=2)
    assert len(table.score_names) == 4 + MAX_CORPORA
    assert table.rows.scores[:, 4:].argmax(axis=1).tolist() == [0, 0, 1, 2, 3, 4, 5, 6, 7, 7, 7, 7]


def test_one_corpus_gives_the_plain_table(tmp_path):
    settings = {"adaptation": "interpolate", "corpus_indicators": True, "separate_tables": 2}
    table = extract(WHOLE, tmp_path, 1, [0] * len(WHOLE), **settings)
    assert entries(table) == entries(extract(WHOLE, tmp_path))


@pytest.mark.parametrize("corpus_of", [[1, 1, 3], [0, 2, 2], [0, 1, 2]])
def test_corpora_may_be_empty(corpus_of, tmp_path):
    corpus = [("", "", set()), ("ab", "x", {(0, 0), (1, 0)}), ("", "y", set())]
    table = extract(corpus, tmp_path, 1, corpus_of, adaptation="interpolate", separate_tables=9)
    assert len(table) == 3
    assert (table.rows.scores[:, :4] <= 1e-6).all()
    assert np.isfinite(table.rows.scores).all()


def test_several_tables(tmp_path, expected):
    found, (pooled, own) = adapted(tmp_path, separate_tables=2), expected
    assert found.keys() == pooled.keys()
    for pair, row in found.items():
        assert len(row) == 4 + 2 * 5
        assert pooled[pair] == usual(row)
        assert own[pair][:2] == [usual(row, "corpus_1_"), usual(row, "corpus_2_")]


def test_fill_up(tmp_path, expected):
    (pooled, own), first = expected, counted(CORPORA[0])[0]
    for pair, row in adapted(tmp_path, adaptation="fill-up").items():
        assert row["background"] == (pair not in first)
        assert (own[pair][0] if pair in first else pooled[pair]) == usual(row)


def test_interpolation_has_the_likeliest_weights(tmp_path, expected, monkeypatch):
    monkeypatch.setattr(held_out, "_MOST_TOKENS", sum(len(t) + 1 for _, t, _ in CORPORA[0][-10:]))
    monkeypatch.setattr(held_out, "_MOST_SHARE", 1)
    kept = [CORPORA[0][:-10], *CORPORA[1:]]
    counts, everywhere = list(map(counted, kept)), counted([one for own in kept for one in own])
    held = [pair for pair in counted(CORPORA[0][-10:])[0].elements() if pair in everywhere[0]]
    weights = []
    for side in (1, 2):
        mixture = np.full(3, 1 / 3)
        for _ in range(100):
            shares = np.ones(3)
            for pair in held:
                prior = PRIOR * everywhere[0][pair] / everywhere[side][pair[2 - side]]
                own = mixture * [
                    (c[0][pair] + prior) / (c[side][pair[2 - side]] + PRIOR) for c in counts
                ]
                shares += own / own.sum()
            mixture = shares / shares.sum()
        weights += [mixture, mixture]
    for pair, row in adapted(tmp_path, adaptation="interpolate").items():
        assert np.log((np.exp(expected[1][pair]).T * weights).sum(axis=1)).tolist() == usual(row)


def test_interpolation_trusts_the_corpus_that_agrees_with_the_first(tmp_path):
    words = [f"w{n}" for n in range(400)]
    # The first corpus sees each word once, so only the others can foretell its last pairs.
    parts = [(words, "right"), (words * 3, "wrong"), (words * 2, "right")]
    corpus = [([word], [word + kind], {(0, 0)}) for own, kind in parts for word in own]
    corpus_of = [number for number, (own, _) in enumerate(parts) for _ in own]
    found = columns(extract(corpus, tmp_path, 1, corpus_of, adaptation="interpolate"))
    assert found["w0", "w0right"]["phrase_direct"] > found["w0", "w0wrong"]["phrase_direct"] + 0.7


def test_without_singletons_scores_stay_and_no_word_is_lost(tmp_path):
    corpus = [*WHOLE, (["rare"], ["selten"], {(0, 0)})]
    settings = PLAIN | {"corpus_of": [*CORPUS_OF, 2], "separate_tables": 1}
    full, counts = entries(extract(corpus, tmp_path, **settings)), counted(corpus)[0]
    recurring = {source for (source, _), count in counts.items() if count > 1}
    assert "rare" not in recurring
    assert entries(extract(corpus, tmp_path, singletons=False, **settings)) == {
        pair: entry
        for pair, entry in full.items()
        if counts[pair] > 1 or (" " not in pair[0] and pair[0] not in recurring)
    }


def class_of(word):
    return int(word[1:]) % 3


@pytest.mark.parametrize("hierarchical", [False, True])
def test_class_scores_are_those_of_a_table_of_classes(hierarchical, tmp_path):
    def classes(words):
        return [str(class_of(word)) for word in words]

    settings = PLAIN | {"hierarchical": hierarchical}
    wanted = {"class_of": class_of, "class_scores": True, "class_reordering": True}
    table, plain = (
        extract(WHOLE, tmp_path, **wanted, **settings),
        extract(WHOLE, tmp_path, **settings),
    )
    corpus = [(classes(source), classes(target), links) for source, target, links in WHOLE]
    of_classes, of_words = textbook(corpus, 3, False, hierarchical=hierarchical), entries(plain)
    assert table.score_names[4:] == ("class_inverse", "class_direct")
    assert table.reordering_models == ("", "class_")
    for pair, (scores, _, reordering) in entries(table).items():
        theirs = of_classes[tuple(" ".join(classes(phrase.split())) for phrase in pair)]
        assert scores == pytest.approx(of_words[pair][0] + theirs[0][::2], abs=1e-4)
        assert reordering == pytest.approx(of_words[pair][2] + theirs[2], abs=1e-4)


def test_threads_and_memory_change_nothing(tmp_path, monkeypatch):
    monkeypatch.undo()
    corpus, corpus_of = random_corpus(1, 800, 12, 600), [n // 300 for n in range(800)]
    flags = (
        "hierarchical",
        "count_classes",
        "corpus_indicators",
        "class_scores",
        "class_reordering",
    )
    settings = dict.fromkeys(flags, True) | {"adaptation": "interpolate", "separate_tables": 1}
    roomy = extract(corpus, tmp_path / "roomy", 1, corpus_of, class_of, **settings).store()
    tight = extract(corpus, tmp_path, 3, corpus_of, class_of, memory_mb=1, **settings).store()
    assert any(tmp_path.iterdir())
    for name, array in roomy.arrays.items():
        np.testing.assert_array_equal(tight.arrays[name], array, name, strict=True)


@pytest.mark.parametrize(
    "bad", [{"adaptation": "mix"}, {"corpus_prior": 0}, {"separate_tables": -1}, {"in_domain": 0}]
)
def test_bad_settings(bad):
    with pytest.raises(SltError, match=next(iter(bad))):
        ExtractionSettings(**bad)
