from collections import Counter
from itertools import islice
from math import exp, log

import pytest

from slt.asr_nbest.registry import read_segments
from slt.core.lattice import ASR, Lattice
from slt.lattices.build import from_paths
from slt.lattices.matching import distance
from slt.lattices.network import is_network, to_network
from slt.lattices.oracle import oracle_path
from slt.lattices.paths import best_path
from tests.lattices.oracle import all_paths, check_valid, random_lattices, score_of, words_of


def slots(network):
    found = [{} for _ in range(network.final)]
    for word, tail, score in zip(network.words, network.tails, network.scores[ASR], strict=True):
        found[tail][word] = round(exp(score), 6)
    return found


def test_every_sentence_and_expected_count_is_kept():
    for lattice in random_lattices():
        network = to_network(lattice)
        check_valid(network)
        assert is_network(network)
        paths = all_paths(lattice)
        whole = sum(exp(score_of(lattice, path)) for path in paths)
        expected, found = Counter(), Counter()
        for path in paths:
            for word in words_of(lattice, path):
                expected[word] += exp(score_of(lattice, path)) / whole
        for words in {words_of(lattice, path) for path in paths}:
            assert oracle_path(network, " ".join(words)).edits == 0
        for slot in slots(network):
            assert sum(slot.values()) == pytest.approx(1, abs=1e-5)
            found.update(slot)
        del found[""]
        assert dict(found) == pytest.approx(dict(expected), abs=1e-5)


def test_a_list_is_aligned_word_by_word():
    texts = {"the cat sat": 0.4, "oh the hat sat": 0.35, "the hat": 0.25}
    network = to_network(from_paths((text.split(), log(p)) for text, p in texts.items()))
    assert slots(network) == [
        {"": 0.65, "oh": 0.35},
        {"the": 1},
        {"hat": 0.6, "cat": 0.4},
        {"sat": 0.75, "": 0.25},
    ]


def test_the_likeliest_arc_gives_the_details():
    lattice = Lattice(
        ["paris", "Paris", "pairs"],
        [0, 0, 0],
        [1, 1, 1],
        {ASR: [log(0.3), log(0.3001), log(0.3999)]},
        written=["paris", "Paris,", "pairs"],
        starts=[1.0, 1.1, 1.2],
        confidences=[0.1, 0.7, None],
        id="x",
    )
    network = to_network(lattice)
    assert (network.written, network.starts, network.id) == (["Paris,", "pairs"], [1.1, 1.2], "x")
    assert network.confidences == pytest.approx([0.7, 0.3999])


def test_real_lattices_give_networks_like_the_corpus_own(shared):
    folder = shared / "data/calls-es-en"
    ours = list(map(to_network, islice(read_segments(folder / "dev.plf"), 500)))
    theirs = list(islice(read_segments(folder / "dev.cn"), 500))
    best = [[words_of(one, best_path(one)) for one in side] for side in (ours, theirs)]
    assert sum(map(distance, *best)) < 0.05 * sum(map(len, best[1]))
    assert sum(one.final for one in ours) < 1.2 * sum(one.final for one in theirs)
