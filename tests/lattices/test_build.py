import random
from math import exp, log

import pytest

from slt.core.lattice import ASR
from slt.lattices.build import LatticeError, from_arcs, from_paths, from_slots
from tests.lattices.oracle import all_paths, check_valid, score_of, sentences, words_of


def test_loose_arcs_keep_exactly_their_paths():
    refused = 0
    for seed in range(400):
        rng = random.Random(seed)
        nodes = rng.sample("pqrstu", 6)
        ends = [sorted(rng.sample(range(6), 2)) for _ in range(rng.randint(0, 10))]
        arcs = [(nodes[t], nodes[h], f"w{i}", rng.random()) for i, (t, h) in enumerate(ends)]
        finals = {n: {ASR: rng.choice((0, -1.5))} for n in rng.sample(nodes, rng.randint(1, 3))}
        start = rng.choice(nodes[:2])
        expected, walks = {}, [(start, (), 0.0)]
        for node, said, score in walks:
            if node in finals:
                expected[said] = score + finals[node][ASR]
            walks += [(h, (*said, w), score + s) for t, h, w, s in arcs if t == node]
        tails, heads, words, scores = ([arc[i] for arc in arcs] for i in range(4))
        fields = {"scores": {ASR: scores}, "written": words}
        if expected:
            lattice = from_arcs(words, tails, heads, start, finals, **fields)
            check_valid(lattice)
            assert sentences(lattice) == pytest.approx(expected)
        else:
            refused += 1
            with pytest.raises(LatticeError, match="disconnected"):
                from_arcs(words, tails, heads, start, finals, **fields)
    assert 0 < refused < 200


def test_a_cycle_is_refused_by_a_node_on_it():
    with pytest.raises(LatticeError, match=r"cyclic.*node [12]$"):
        from_arcs("abcde", [3, 0, 1, 2, 2], [4, 1, 2, 1, 3], 0, [4])


def test_merged_paths_are_the_list_with_its_posteriors():
    for seed in range(500):
        rng = random.Random(seed)
        hypotheses = [
            (rng.choices(["a", "b", ""], k=rng.randint(0, 5)), 300.0 + rng.randint(0, 2))
            for _ in range(rng.randint(1, 9))
        ]
        best = {tuple(filter(None, w)): s for w, s in sorted(hypotheses, key=lambda h: h[1])}
        total = log(sum(map(exp, best.values())))
        lattice = from_paths(hypotheses)
        check_valid(lattice)
        found = [(words_of(lattice, p), score_of(lattice, p)) for p in all_paths(lattice)]
        assert len(found) == len(best)
        assert dict(found) == pytest.approx({w: s - total for w, s in best.items()}, abs=1e-8)


def test_independent_choices_merge_into_a_network():
    firsts, seconds = {"a": -0.1, "b": -0.7}, {"c": -0.3, "d": -1.9}
    lattice = from_paths(
        (["x", a, "y", b, "z"], firsts[a] + seconds[b]) for a in firsts for b in seconds
    )
    assert list(lattice.words) == ["x", "a", "b", "y", "c", "d", "z"]


def test_scores_far_apart_do_not_underflow():
    assert sentences(from_paths([(["a"], 0.0), (["b"], -5000.0)])) == {("a",): 0, ("b",): -5000}


def test_slots():
    lattice = from_slots(["a", "b", "", "c"], [1, 0, 3], scores={ASR: [0, -1, -2, -3]})
    check_valid(lattice)
    assert sentences(lattice) == {("a", "b"): -1, ("a",): -2, ("a", "c"): -3}
