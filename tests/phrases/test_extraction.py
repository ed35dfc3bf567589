import random
import signal
from collections import Counter

import numpy as np
import pytest

from slt.core.errors import SltError
from slt.core.files import read_lines
from slt.phrases import bitext, extraction, shards
from slt.phrases.extraction import ExtractionSettings
from slt.phrases.moses_text import read_phrase_table
from slt.phrases.spill import Spill
from slt.phrases.table import MOSES_SCORES
from tests.phrases.oracle import assert_same, entries, extract, textbook


def random_corpus(seed, n_pairs=25, longest=8, n_words=4):
    rng = random.Random(seed)
    corpus = []
    for _ in range(n_pairs):
        source, target = (
            [f"{side}{int(rng.random() ** 2 * n_words)}" for _ in range(rng.randint(0, longest))]
            for side in "st"
        )
        near, far = rng.choice([(0.6, 0.02), (0.2, 0.05), (0.9, 0.0)])
        links = {
            (s, t)
            for s in range(len(source))
            for t in range(len(target))
            if rng.random() < (near if s == t else near / 4 if abs(s - t) == 1 else far)
        }
        corpus.append((source, target, links))
    return corpus


@pytest.fixture
def tiny_pieces(monkeypatch):
    monkeypatch.setattr(bitext, "_CHUNK_TOKENS", 16)
    monkeypatch.setattr(shards, "_STEP", 7)
    monkeypatch.setattr(extraction, "_SHARD_INSTANCES", 40)


@pytest.mark.parametrize("seed", range(15))
def test_equals_the_textbook(seed, tmp_path, tiny_pieces):
    max_length, good_turing = (1, 2, 3, 5, 12)[seed % 5], seed % 2 == 0
    corpus = random_corpus(seed, *((6, 14) if max_length == 12 else (25, 8)))
    table = extract(corpus, tmp_path, max_length=max_length, good_turing=good_turing, prune=False)
    assert_same(entries(table), textbook(corpus, max_length, good_turing))


@pytest.mark.parametrize("seed", range(4))
def test_hierarchical_reordering_equals_the_textbook(seed, tmp_path, tiny_pieces):
    corpus = random_corpus(seed, 20)
    rng = random.Random(seed)
    for source, target, _ in corpus[:]:  # and pairs whose words move far
        moved = enumerate(rng.sample(range(len(target)), len(target)))
        corpus.append((source, target, {(s, t) for s, t in moved if s < len(source)}))
    table = extract(corpus, tmp_path, max_length=3, hierarchical=True, prune=False)
    assert table.hierarchical
    assert_same(entries(table), textbook(corpus, 3, True, hierarchical=True))


def test_a_lexical_prior_equals_the_textbook(tmp_path):
    corpus = random_corpus(0)
    table = extract(corpus, tmp_path, max_length=3, lexical_prior=2.5, prune=False)
    assert_same(entries(table), textbook(corpus, 3, good_turing=True, prior=2.5))


@pytest.mark.parametrize("prune", [False, True])
def test_threads_and_memory_change_nothing(prune, tmp_path):
    corpus = random_corpus(1, 3000, 12, 2000)
    roomy = extract(corpus, tmp_path / "roomy", prune=prune).store().arrays
    tight = extract(corpus, tmp_path / "tight", 3, prune=prune, memory_mb=1).store().arrays
    assert not (tmp_path / "roomy").exists()
    assert any((tmp_path / "tight").iterdir())
    for name, array in roomy.items():
        np.testing.assert_array_equal(tight[name], array, name, strict=True)


@pytest.mark.parametrize("seed", range(4))
def test_pruning_keeps_the_best_with_their_scores(seed, tmp_path, tiny_pieces):
    corpus = random_corpus(seed, 60, n_words=40)
    full = entries(extract(corpus, tmp_path, prune=False))
    kept = entries(extract(corpus, tmp_path, max_translations=2, max_singleton_length=2))
    sources = {source for source, _ in full}
    texts = [f" {' '.join(source)} " for source, _, _ in corpus]
    assert all(full[pair] == entry for pair, entry in kept.items() if pair[0] in sources)
    for source in sources:
        ours, all_of = (
            sorted((sum(table[pair][0]) for pair in table if pair[0] == source), reverse=True)
            for table in (kept, full)
        )
        if source.count(" ") < 2 or ours:
            assert ours == pytest.approx(all_of[:2], abs=1e-4)
        if source.count(" ") >= 2 and ours:
            assert sum(text.count(f" {source.split()[0]} ") for text in texts) > 1
    linked = {source[s] for source, _, links in corpus for s, _ in links}
    assert linked <= {source for source, _ in kept}
    assert max(Counter(source for source, _ in kept).values()) == 2


def test_long_phrases_stay_only_if_they_recur(tmp_path):
    diagonal = {(0, 0), (1, 1)}
    corpus = [("ab", "xy", diagonal), ("ab", "xz", diagonal), ("cd", "uvw", diagonal)]
    sources = {pair[0] for pair in entries(extract(corpus, tmp_path, max_singleton_length=1))}
    assert sources == {"a", "b", "c", "d", "a b"}


def test_a_word_seen_only_inside_a_phrase_gets_its_partner(tmp_path):
    corpus = [(["ice", "cream", "well"], ["eis"], {(0, 0), (1, 0)})]
    found = entries(extract(corpus, tmp_path))
    assert {pair for pair in found if " " not in pair[0]} == {("ice", "eis"), ("cream", "eis")}
    assert found["ice", "eis"][1] == [(0, 0)]
    assert max(found["ice", "eis"][0]) <= 0


def test_without_reordering(tmp_path):
    table = extract(random_corpus(0), tmp_path, reordering=False)
    assert not table.has_reordering
    assert table.rows.reorderings.shape == (0, 6)


@pytest.mark.parametrize("corpus", [[], [("ab", "xy", set())], [("", "", set())]])
def test_nothing_to_extract(corpus, tmp_path):
    with pytest.raises(SltError, match="no phrase pairs"):
        extract(corpus, tmp_path)


def test_a_link_outside_its_sentence(tmp_path):
    with pytest.raises(ValueError, match="outside"):
        extract([("ab", "x", {(0, 1)})], tmp_path)


@pytest.mark.parametrize("name", ["max_length", "max_translations", "memory_mb"])
def test_bad_settings(name):
    with pytest.raises(SltError, match=name):
        ExtractionSettings(**{name: 13 if name == "max_length" else 0})


def test_a_disk_that_takes_no_more_is_an_os_error(tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            Spill(tmp_path, 0).put("a", np.zeros(1 << 18))
        with pytest.raises(OSError, match="too large"):
            Spill(tmp_path, 0).join([np.zeros(1 << 18)])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.parametrize("model", ["wbe-msd", "hier-mslr"])
def test_equals_moses(model, shared, tmp_path):
    folder = shared / "moses" / "training"
    names = ("corpus.en", "corpus.de", "alignment.grow-diag-final-and")
    corpus = [
        (source.split(), target.split(), [map(int, link.split("-")) for link in links.split()])
        for source, target, links in zip(*(read_lines(folder / n) for n in names), strict=True)
    ]
    hierarchical = model == "hier-mslr"
    ours = extract(corpus, tmp_path, 2, good_turing=False, prune=False, hierarchical=hierarchical)
    moses = read_phrase_table(
        folder / "phrase-table.gz", MOSES_SCORES, folder / f"reordering.{model}.gz", hierarchical
    )
    # Moses rounds word translation probabilities to seven decimals.
    assert_same(entries(ours), entries(moses), tolerance=2e-3)
