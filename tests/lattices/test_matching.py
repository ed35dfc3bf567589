import random

from rapidfuzz.distance import Levenshtein

from slt.lattices.matching import align, distance


def test_windows_find_the_fewest_edits_across_a_long_drop(monkeypatch):
    monkeypatch.setattr("slt.lattices.matching._WINDOW", 100)
    for seed in range(20):
        rng = random.Random(seed)
        first = [str(rng.randrange(5000)) for _ in range(1000)]
        second = [word if rng.random() < 0.9 else "x" for word in first if rng.random() < 0.97]
        del second[300 : 300 + rng.randrange(400)]
        assert distance(first, second) <= 1.02 * Levenshtein.distance(first, second)
        pairs = align([[word] for word in first], [[word] for word in second])
        for side, words in enumerate((first, second)):
            assert [p[side] for p in pairs if p[side] is not None] == list(range(len(words)))
