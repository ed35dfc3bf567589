import random
from dataclasses import replace

import pytest

from slt.core.lattice import ASR, EMPTY
from slt.lattices.build import from_slots
from slt.lattices.paths import best_path
from slt.lattices.terms import Terms, merge_terms
from tests.lattices.oracle import all_paths, check_valid, random_lattices, score_of, words_of


def keys_of(lattice):
    return [tuple(word.split()) for word in lattice.words]


def reading(lattice, path, names=(), closing=()):
    """A path's words, times and text after leftmost longest matching, and its score."""
    items, at = [], 0
    while at < len(path):
        end, word = at + 1, lattice.words[path[at]]
        for stop in range(at + 1, len(path) + 1):
            run = path[at:stop]
            key = tuple(" ".join(words_of(lattice, run)).split())
            spoken = lattice.words[run[0]] and lattice.words[run[-1]]
            if key in names and spoken and not set(run[:-1]) & set(closing):
                end, word = stop, names[key]
        text = " ".join(lattice.written[arc] for arc in path[at:end])
        items.append((word, lattice.starts[path[at]], lattice.ends[path[end - 1]], text))
        at = end
    return items, round(score_of(lattice, path), 6)


@pytest.mark.parametrize("words", [("a", "b", EMPTY), ("a", "a", "b", "a b", "c")])
def test_every_path_is_kept_with_its_terms_as_single_arcs(words):
    changed = 0
    for lattice in random_lattices(500, words):
        rng, arcs = random.Random(lattice.id), range(len(lattice.words))
        lattice = replace(lattice, written=list(map(str, arcs)))
        keys = [tuple(rng.choices("ab", k=rng.randint(1, 4))) for _ in range(rng.randint(1, 5))]
        names = {key: "+".join(key).upper() for key in keys}
        closing = {arc for arc in arcs if rng.random() < 0.1}
        merged = merge_terms(lattice, Terms(names), keys_of(lattice), closing)
        check_valid(merged)
        expected = [reading(lattice, path, names, closing) for path in all_paths(lattice)]
        assert sorted(reading(merged, path) for path in all_paths(merged)) == sorted(expected)
        changed += any("+" in word for word in merged.words)
    assert changed > 100


def test_exponentially_many_ways_through_a_term_keep_the_best():
    words, scores = ["a", *[EMPTY] * 80, "b"], [0.0, *[-1.0, -0.5] * 40, 0.0]
    network = from_slots(words, [1, *[2] * 40, 1], scores={ASR: scores})
    merged = merge_terms(network, Terms({("a", "b"): "AB"}), keys_of(network))
    assert set(merged.words) == {"AB"}
    assert score_of(merged, best_path(merged)) == -20
