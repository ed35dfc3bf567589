"""Rule extraction and scoring from their definitions, and grammars as plain dictionaries.

A rule is (head, source, target, the links of its gaps). A span is (start, end, left, right, label).
"""

from collections import Counter, defaultdict
from itertools import combinations, pairwise, product
from math import log

import numpy as np

from slt.core.arrays import Ragged
from slt.core.vocabulary import Vocabulary
from slt.phrases.rules.grammar import gap_word


def encoded(corpus):
    """The extractors' first five arguments, for (source words, target words, links) triples."""
    source, target = Vocabulary(), Vocabulary()
    return (
        source.add_sentences([pair[0] for pair in corpus]),
        target.add_sentences([pair[1] for pair in corpus]),
        Ragged.from_rows([sorted(s << 16 | t for s, t in pair[2]) for pair in corpus], np.uint32),
        source,
        target,
    )


def random_corpus(rng, pairs, longest):
    """Few words, so that rules recur, and links that mostly keep near the diagonal."""
    corpus = []
    for _ in range(pairs):
        source = rng.choices("abc", k=rng.randint(0, longest))
        target = rng.choices("xyz", k=max(1, len(source) + rng.randint(-1, 1)))
        links = {
            (s, min(max(s + rng.choice([-2, -1, 0, 0, 0, 0, 1, 3]), 0), len(target) - 1))
            for s in range(len(source))
            for _ in range(rng.choice([0, 1, 1, 1, 1, 2]))
        }
        if rng.random() < 0.3:
            links = {(s, len(target) - 1 - t) for s, t in links}
        corpus.append((source, target, links))
    return corpus


def entries(grammar):
    """Each rule's named scores, with its links under "links"."""
    table, found = grammar.table, {}
    sources, targets = table.sources(), table.rows.targets
    for row in range(len(table)):
        source = tuple(table.source_vocabulary.decode(sources.row(row)))
        target = tuple(table.target_vocabulary.decode(targets.row(row)))
        packed = table.rows.alignments.row(table.rows.alignment_of[row]).tolist()
        links = tuple(divmod(link, 256) for link in packed)
        rule = _rule(grammar.labels[grammar.heads[row]], source, target, links)
        assert rule not in found
        found[rule] = dict(zip(table.score_names, table.rows.scores[row].tolist(), strict=True))
        found[rule]["links"] = links
    return found


def _rule(head, source, target, links):
    return head, source, target, tuple(link for link in links if source[link[0]][0] == "\t")


def phrase_pairs(pair, longest):
    source, target, links = pair
    for (start, end), (left, right) in product(
        combinations(range(len(source) + 1), 2), combinations(range(len(target) + 1), 2)
    ):
        inside = [(start <= s < end, left <= t < right) for s, t in links]
        consistent = (True, True) in inside and all(one == other for one, other in inside)
        if consistent and max(end - start, right - left) <= longest:
            yield start, end, left, right, "X"


def hierarchical_occurrences(pair, settings):
    """(span, gaps, count) triples."""
    spans = list(phrase_pairs(pair, settings.max_span))
    for outer in spans:
        inner = [
            span
            for span in spans
            if outer[0] <= span[0] <= span[1] - settings.min_gap_words
            and span[1] <= outer[1]
            and outer[2] <= span[2] < span[3] <= outer[3]
        ]
        choices = []
        for gaps in (own for n in range(settings.max_gaps + 1) for own in combinations(inner, n)):
            words = _outside(outer[:2], [gap[:2] for gap in gaps])
            if (
                all(a[1] < b[0] and (a[3] <= b[2] or b[3] <= a[2]) for a, b in pairwise(gaps))
                and len(words) + len(gaps) <= settings.max_symbols
                and any(s in words for s, _ in pair[2])
            ):
                choices.append(gaps)
        yield from ((outer, gaps, 1 / len(choices)) for gaps in choices)


def _outside(outer, gaps):
    return [at for at in range(*outer) if not any(start <= at < end for start, end in gaps)]


def _spelt(pair, outer, gaps):
    """The rule, its links, and the positions of its words on each side."""
    sides, places, kept = [], [], []
    for words, cut in ((pair[0], slice(0, 2)), (pair[1], slice(2, 4))):
        kept.append(_outside(outer[cut], [gap[cut] for gap in gaps]))
        symbols = {at: words[at] for at in kept[-1]} | {g[cut][0]: gap_word(g[4]) for g in gaps}
        places.append(sorted(symbols))
        sides.append(tuple(symbols[at] for at in places[-1]))
    links = [link for link in pair[2] if link[0] in kept[0]] + [(gap[0], gap[2]) for gap in gaps]
    links = tuple(sorted((places[0].index(s), places[1].index(t)) for s, t in links))
    return _rule(outer[4], *sides, links), links, kept


def _partners(pair, side, at):
    return [pair[1 - side][link[1 - side]] for link in pair[2] if link[side] == at] or [None]


def _word_weigher(corpus):
    """Gives the log of a word's mean probability given its partners."""
    counts = Counter()
    for pair in corpus:
        counts.update((word, t) for at, word in enumerate(pair[0]) for t in _partners(pair, 0, at))
        counts.update((None, t) for at, t in enumerate(pair[1]) if _partners(pair, 1, at) == [None])

    def weight(pair, side, at):
        keys = [(pair[side][at], other)[:: 1 - 2 * side] for other in _partners(pair, side, at)]
        totals = [sum(n for k, n in counts.items() if k[1 - side] == key[1 - side]) for key in keys]
        return log(np.mean([counts[key] / total for key, total in zip(keys, totals, strict=True)]))

    return weight


def assert_is_scored(grammar, corpus, occurrences):
    """The unpruned, unsmoothed grammar has just the rules of each pair's `occurrences`."""
    weight, lexical = _word_weigher(corpus), {}
    votes, sentences, sources, targets = (
        defaultdict(Counter),
        defaultdict(set),
        Counter(),
        Counter(),
    )
    for number, (pair, own) in enumerate(zip(corpus, occurrences, strict=True)):
        weights = [[weight(pair, side, at) for at in range(len(pair[side]))] for side in (0, 1)]
        for outer, gaps, count in own:
            rule, links, kept = _spelt(pair, outer, gaps)
            votes[rule][links] += count
            sentences[rule].add(number)
            sources[rule[1]] += count
            targets[rule[0], rule[2]] += count
            lexical[rule, links] = [sum(weights[side][at] for at in kept[side]) for side in (0, 1)]
    found = entries(grammar)
    assert found.keys() == votes.keys()
    for rule, scores in found.items():
        links, count = scores["links"], votes[rule].total()
        assert votes[rule][links] > max(votes[rule].values()) - 1e-9
        expected = {
            "phrase_inverse": log(count / targets[rule[0], rule[2]]),
            "phrase_direct": log(count / sources[rule[1]]),
            "lexical_inverse": lexical[rule, links][0],
            "lexical_direct": lexical[rule, links][1],
            "has_gaps": bool(rule[3]),
            "moves_gaps": any((s - a) * (t - b) < 0 for s, t in rule[3] for a, b in links),
            "seen_once": len(sentences[rule]) == 1,
            "seen_twice": len(sentences[rule]) == 2,
            "unlabelled": rule[0] == "X",
        }
        for name in grammar.table.score_names:
            assert abs(scores[name] - expected[name]) < 1e-4, (rule, name)
