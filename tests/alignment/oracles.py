"""Slow and plain versions of the alignment code, and a corpus whose links are known."""

from itertools import product

import numpy as np

from slt.core.arrays import Ragged


def to_alignment(rows):
    return Ragged.from_rows([sorted(i << 16 | j for i, j in row) for row in rows], np.uint32)


def to_sets(alignment):
    return [{divmod(link, 1 << 16) for link in row} for row in alignment.to_lists()]


def grow_diag_final_and(forward, reverse):
    chosen = forward & reverse

    def linked_ends(link):
        return sum(any(link[side] == other[side] for other in chosen) for side in (0, 1))

    size = None
    while size != len(chosen):
        size = len(chosen)
        for i, j in sorted(forward | reverse):
            around = set(product((i - 1, i, i + 1), (j - 1, j, j + 1)))
            if linked_ends((i, j)) < 2 and around & chosen:
                chosen.add((i, j))
    for link in sorted(forward) + sorted(reverse):
        if linked_ends(link) == 0:
            chosen.add(link)
    return chosen


def crossings(links, cut):
    return sum((i < cut[0]) != (j < cut[1]) for i, j in links)


def best_cuts(source_breaks, target_breaks, links):
    """All equally good cuts of a pair with at least two words on each side."""
    n, m = len(source_breaks), len(target_breaks)
    cuts = list(
        product(*([k for k in range(size) if size <= 3 * k <= 2 * size] for size in (n, m)))
    )
    fewest = min(crossings(links, cut) for cut in cuts)
    marked = [(a, b) for a, b in cuts if source_breaks[a - 1] and target_breaks[b - 1]]
    cuts = [cut for cut in marked if crossings(links, cut) <= fewest + 1] or cuts

    def cost(cut):
        down, across = cut[0] / n - 0.5, cut[1] / m - 0.5
        return crossings(links, cut), round(abs(down) + abs(across) + abs(down - across), 9)

    least = min(map(cost, cuts))
    return [cut for cut in cuts if cost(cut) == least]


def synthetic_corpus(n_pairs, seed=0):
    """Source, target and true links. Words are dropped, added, doubled and moved."""
    random = np.random.default_rng(seed)
    n_words = 2 * n_pairs
    sources, targets, alignments = [], [], []
    for _ in range(n_pairs):
        words = (n_words ** random.random(random.integers(3, 20))).astype(int).tolist()
        emitted = []  # (where it goes, word, source position)
        for i, word in enumerate(words):
            place = i + (random.normal(0, 4) if random.random() < 0.15 else 0)
            if word % 13 != 5:
                emitted.append((place, 3 * word + (random.random() < 0.2), i))
                if word % 11 == 7:
                    emitted.append((place + 0.01, 3 * word + 2, i))
            if random.random() < 0.05:
                emitted.append((i + 0.5, random.integers(3), None))
        emitted.sort(key=lambda item: item[0])
        sources.append(words)
        targets.append([word for _, word, _ in emitted])
        alignments.append({(i, j) for j, (_, _, i) in enumerate(emitted) if i is not None})
    return Ragged.from_rows(sources), Ragged.from_rows(targets), to_alignment(alignments)


def error_rate(found, true):
    pairs = zip(to_sets(found), to_sets(true), strict=True)
    return 1 - 2 * sum(len(a & b) for a, b in pairs) / (len(found.values) + len(true.values))
