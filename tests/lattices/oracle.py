"""Small random lattices, and their paths by plain enumeration."""

import random

from slt.core.lattice import ASR, EMPTY, Lattice


def random_lattices(count=300, words=("a", "b", "c", EMPTY), most_nodes=7):
    for seed in range(count):
        rng = random.Random(seed)
        final = rng.randint(0, most_nodes)
        ends = [(node, min(final, node + rng.choice((1, 1, 2)))) for node in range(final)]
        ends += [(n - 1, n) for n in range(1, final + 1) if all(n != head for _, head in ends)]
        for tail in rng.sample(range(final), rng.randint(0, final)):
            ends.append((tail, min(final, tail + rng.randint(1, 3))))
        tails, heads = zip(*sorted(ends), strict=True) if ends else ((), ())
        # Every third lattice is full of ties.
        scores = [rng.uniform(-3, 1) if seed % 3 else -float(rng.randint(0, 1)) for _ in ends]
        yield Lattice(
            [rng.choice(words) for _ in ends],
            tails,
            heads,
            {ASR: scores},
            starts=[float(tail) for tail in tails],
            ends=[float(head) for head in heads],
            confidences=list(range(len(ends))),  # names each arc
            id=str(seed),
        )


def all_paths(lattice, node=0):
    if node == lattice.final:
        return [[]]
    return [
        [arc, *rest]
        for arc, tail in enumerate(lattice.tails)
        if tail == node
        for rest in all_paths(lattice, lattice.heads[arc])
    ]


def words_of(lattice, path):
    return tuple(lattice.words[arc] for arc in path if lattice.words[arc])


def score_of(lattice, path):
    return sum(lattice.scores[ASR][arc] for arc in path)


def names_of(lattice, path):
    return tuple(lattice.confidences[arc] for arc in path)


def sentences(lattice):
    """Each word sequence, with its best score."""
    paths = sorted(all_paths(lattice), key=lambda path: score_of(lattice, path))
    return {words_of(lattice, path): score_of(lattice, path) for path in paths}


def check_valid(lattice):
    assert list(lattice.tails) == sorted(lattice.tails)
    assert all(tail < head for tail, head in zip(lattice.tails, lattice.heads, strict=True))
    assert set(lattice.tails) == set(range(lattice.final))
    assert set(lattice.heads) == set(range(1, lattice.final + 1))
    for column in (lattice.tails, lattice.written, lattice.starts, *lattice.scores.values()):
        assert column is None or len(column) == len(lattice.words)
