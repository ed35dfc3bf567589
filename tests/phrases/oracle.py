"""Phrase extraction and scoring as the textbook gives them, and tables as plain dictionaries."""

from collections import Counter, defaultdict
from itertools import product
from math import exp, log, prod

import numpy as np

from slt.core.arrays import Ragged
from slt.core.executor import Executor
from slt.core.vocabulary import Vocabulary
from slt.phrases.extraction import ExtractionSettings, extract_table


def extract(corpus, scratch, threads=1, corpus_of=None, class_of=None, **settings):
    """The real extractor, on (source words, target words, links) triples."""
    source, target = Vocabulary(), Vocabulary()
    links = [sorted(s << 16 | t for s, t in pair[2]) for pair in corpus]
    sources = source.add_sentences([pair[0] for pair in corpus])
    targets = target.add_sentences([pair[1] for pair in corpus])
    return extract_table(
        sources,
        targets,
        Ragged.from_rows(links, np.uint32),
        source,
        target,
        ExtractionSettings(**settings),
        Executor(threads),
        scratch,
        corpus_of and np.array(corpus_of),
        class_of and tuple(np.array(list(map(class_of, side.words))) for side in (source, target)),
    )


def entries(table):
    """(source, target) to (scores, links, reordering scores)."""
    trie, rows, found = table.trie, table.rows, {}
    words, children, first_rows = (array.tolist() for array in trie)
    targets, alignments = rows.targets.to_lists(), rows.alignments.to_lists()
    phrases = {0: ()}
    for node in range(len(words)):
        for child in range(children[node], children[node + 1]):
            phrases[child] = (*phrases[node], table.source_vocabulary.words[words[child]])
        for row in range(first_rows[node], first_rows[node + 1]):
            target = " ".join(table.target_vocabulary.words[word] for word in targets[row])
            found[" ".join(phrases[node]), target] = (
                rows.scores[row].tolist(),
                [divmod(link, 256) for link in alignments[rows.alignment_of[row]]],
                rows.reorderings[rows.reordering_of[row]].tolist() if table.has_reordering else [],
            )
    assert len(found) == len(table)
    return found


def assert_same(found, expected, tolerance=1e-4):
    assert found.keys() == expected.keys()
    ours, theirs = (list(zip(*map(one.get, found), strict=True)) for one in (found, expected))
    np.testing.assert_allclose(ours[0], theirs[0], atol=tolerance)
    assert ours[1] == theirs[1]
    np.testing.assert_allclose(ours[2], theirs[2], atol=1e-4)


def spans(n_words, max_length):
    return [(a, b) for a in range(n_words) for b in range(a + 1, min(a + max_length, n_words) + 1)]


def blocks(source, target, links, max_length):
    """The spans of each phrase pair."""
    for (a, b), (c, d) in product(spans(len(source), max_length), spans(len(target), max_length)):
        inside = [(a <= s < b, c <= t < d) for s, t in links]
        if (True, True) in inside and all(one == other for one, other in inside):
            yield a, b, c, d


def by_blocks(by_words, touches, swaps, jumps_right, jumps_left):
    if by_words == 0 or touches:
        return 0
    return 1 if by_words == 1 or swaps else 2 if jumps_left and not jumps_right else 3


def occurrences(source, target, links, max_length, hierarchical=False):
    every = list(blocks(source, target, links, 99)) if hierarchical else []
    corners = {*links, (-1, -1), (len(source), len(target))}

    def orientation(monotone, swap):
        return {(True, False): 0, (False, True): 1}.get((monotone in corners, swap in corners), 2)

    for a, b, c, d in blocks(source, target, links, max_length):
        inside = [(s - a, t - c) for s, t in sorted(links) if a <= s < b]
        backward = orientation((a - 1, c - 1), (b, c - 1))
        forward = orientation((b, d), (a - 1, d))
        if hierarchical:
            starts, ends = ({x[side] for x in every if x[3] == c} for side in (0, 1))
            after = any(b < start < len(source) - 1 for start in starts)
            backward = by_blocks(backward, a in ends, b in starts, min(ends | {a}) < a, after)
            starts, ends = ({x[side] for x in every if x[3] == d + 1} for side in (0, 1))
            after = any(b < start < len(source) - 1 for start in starts)
            forward = by_blocks(forward, b in starts, a in ends, after, min(ends | {a}) < a)
        yield (tuple(source[a:b]), tuple(target[c:d])), tuple(inside), backward, forward


def word_pairs(corpus):
    counts = Counter()
    for source, target, links in corpus:
        counts.update((source[s], target[t]) for s, t in links)
        counts.update((w, None) for s, w in enumerate(source) if all(s != x for x, _ in links))
        counts.update((None, w) for t, w in enumerate(target) if all(t != x for _, x in links))
    return counts


def lexical_weight(pair, alignments, side, counts):
    def partners(links):
        positions = range(len(pair[side]))
        return [sorted(link[1 - side] for link in links if link[side] == i) for i in positions]

    def probability(word, given):
        total = sum(count for words, count in counts.items() if words[1 - side] == given)
        return counts[(given, word) if side else (word, given)] / total

    best = max(alignments, key=lambda links: (alignments[links], partners(links)))
    weight = prod(
        np.mean(
            [probability(word, given) for given in [pair[1 - side][i] for i in linked] or [None]]
        )
        for word, linked in zip(pair[side], partners(best), strict=True)
    )
    return log(weight), list(best)


def discounts(pair_counts):
    seen, factors = Counter(pair_counts), {0: 0.01}
    for count in range(1, 10):
        factor = (count + 1) / count * (seen[count + 1] + 0.1) / (seen[count] + 0.1)
        factors[count] = max(min(factor, 1), factors[count - 1])
    return factors


def textbook(corpus, max_length, good_turing, prior=0, hierarchical=False):
    width = 3 + hierarchical
    alignments, orientations = defaultdict(Counter), defaultdict(lambda: [0] * 2 * width)
    sources, targets, lexicon = Counter(), Counter(), word_pairs(corpus)
    for sentence in corpus:
        for pair, links, backward, forward in occurrences(*sentence, max_length, hierarchical):
            alignments[pair][links] += 1
            orientations[pair][backward] += 1
            orientations[pair][width + forward] += 1
            sources[pair[0]] += 1
            targets[pair[1]] += 1
    factors = discounts(seen.total() for seen in alignments.values()) if good_turing else {}
    table = {}
    for pair, seen in alignments.items():
        joint = seen.total() * factors.get(seen.total(), 1)
        inverse, _ = lexical_weight(pair, seen, 0, lexicon)
        direct, links = lexical_weight(pair, seen, 1, lexicon)
        given_target = (joint + prior * exp(inverse)) / (targets[pair[1]] + prior)
        given_source = (joint + prior * exp(direct)) / (sources[pair[0]] + prior)
        table[" ".join(pair[0]), " ".join(pair[1])] = (
            [log(given_target), inverse, log(given_source), direct],
            links,
            [log((count + 0.5) / (seen.total() + width / 2)) for count in orientations[pair]],
        )
    return table
