import tracemalloc

import numpy as np
import pytest

from slt.alignment.anchors import find_anchors
from slt.alignment.splitting import best_cut, split_long_pairs
from slt.core.arrays import Ragged, offsets_of
from tests.alignment.oracles import best_cuts, crossings, synthetic_corpus, to_alignment, to_sets


def random_links(random, n, m):
    count = random.integers(30) if n and m else 0
    return {(int(random.integers(n)), int(random.integers(m))) for _ in range(count)}


def corpus_links(source, target, links):
    """Links as indices of the two sides' values."""
    rows = zip(source.offsets.tolist(), target.offsets.tolist(), to_sets(links), strict=False)
    return {(a + i, b + j) for a, b, row in rows for i, j in row}


def starts(source, target):
    return list(zip(source.offsets.tolist(), target.offsets.tolist(), strict=True))


def no_breaks(*sides):
    return [np.zeros(len(side.values), bool) for side in sides]


def test_best_cut_equals_the_oracle():
    random = np.random.default_rng(0)
    for _ in range(200):
        n, m = random.integers(2, 25, 2).tolist()
        breaks, links = (random.random(n) < 0.3, random.random(m) < 0.3), random_links(random, n, m)
        positions = np.array(sorted(links), np.int64).reshape(-1, 2).T
        assert best_cut(*breaks, positions) in best_cuts(*breaks, links)


@pytest.mark.parametrize("max_words", [1, 2, 7, 40])
def test_only_links_across_a_cut_are_lost(max_words):
    random = np.random.default_rng(max_words)
    lengths = random.choice([0, 1, 2, 9, 30], (2, 25))
    sides = [Ragged(offsets_of(row), np.arange(row.sum(), dtype=np.int32)) for row in lengths]
    breaks = [random.random(len(side.values)) < 0.2 for side in sides]
    links = to_alignment([random_links(random, n, m) for n, m in lengths.T])
    source, target, kept = split_long_pairs(*sides, *breaks, max_words, links)
    assert source.n_rows == target.n_rows == kept.n_rows
    for old, new in zip(sides, (source, target), strict=True):
        assert new.values.tolist() == old.values.tolist()
        assert 0 <= new.lengths.min() <= new.lengths.max() <= max_words
    cuts = starts(source, target)
    assert set(starts(*sides)) <= set(cuts)
    whole = corpus_links(*sides, links)
    expected = {link for link in whole if not any(crossings([link], cut) for cut in cuts)}
    assert corpus_links(source, target, kept) == expected


def test_without_links_a_lexicon_finds_the_cuts():
    source, target, true = synthetic_corpus(1500)
    rows = np.r_[0:1000, 1000:1501:250]  # The last two pairs have about 2,700 words a side.
    sides = [side._replace(offsets=side.offsets[rows]) for side in (source, target)]
    *pieces, links = split_long_pairs(*sides, *no_breaks(*sides), 80)
    assert links is None
    assert max(piece.lengths.max() for piece in pieces) <= 80
    cuts, known = starts(*pieces)[1001:-1], corpus_links(source, target, true)
    assert np.mean([crossings(known, cut) for cut in cuts]) < 1.5


def test_a_huge_pair_takes_little_memory():
    side = Ragged.from_rows([range(30_000)])
    links = to_alignment([{(i, i) for i in range(30_000)}])
    tracemalloc.start()
    *_, kept = split_long_pairs(side, side, *no_breaks(side, side), 100, links)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(kept.values) == 30_000
    assert peak < 60e6  # The middle thirds' square alone would take 400 MB.


def test_anchors_are_words_that_both_sides_have_equally_often():
    anchors = find_anchors(np.array([7, -1, 3, 7, 5, 9]), np.array([3, 7, 5, 5, 7]))
    assert sorted(anchors.T.tolist()) == [[0, 1], [2, 0], [3, 4]]
