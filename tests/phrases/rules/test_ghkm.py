from itertools import pairwise, product
from math import exp
from random import Random

import numpy as np
import pytest

from slt.core.executor import Executor
from slt.core.trees import Tree
from slt.phrases.rules import occurrences
from slt.phrases.rules.ghkm import extract_ghkm
from slt.phrases.rules.settings import SyntaxSettings
from tests.phrases.rules.oracle import (
    assert_is_scored,
    encoded,
    entries,
    phrase_pairs,
    random_corpus,
)

PLAIN = {"prune": False, "good_turing": False}
MINIMAL = {"max_nodes": 0, "phrase_length": 0, **PLAIN}


def extract(corpus, trees, scratch, threads=1, **settings):
    settings = SyntaxSettings(**settings)
    return extract_ghkm(*encoded(corpus), trees, settings, Executor(threads), scratch)


def written(grammar):
    return {
        f"{head}: {' '.join(source)} > {' '.join(target)}".replace("\t", "@")
        for head, source, target, _ in entries(grammar)
    }


def leaf(label, word):
    return Tree(label, (), word)


# The example of Galley et al. (2004).
GOING = ["il", "ne", "va", "pas"], ["he", "does", "not", "go"], {(0, 0), (1, 2), (2, 3), (3, 2)}
GOING_TREE = Tree(
    "S",
    (
        Tree("NP", (leaf("PRP", "he"),)),
        Tree("VP", (leaf("AUX", "does"), leaf("RB", "not"), leaf("VB", "go"))),
    ),
)


def test_minimal_rules_of_a_worked_example(tmp_path):
    assert written(extract([GOING], [GOING_TREE], tmp_path, **MINIMAL)) == {
        "S: @NP @VP > @NP @VP",
        "NP: il > he",
        "VP: ne @VB pas > does not @VB",
        "VB: va > go",
    }


@pytest.mark.parametrize(
    ("binarise", "rule"),
    [("right", "^NP: @A @N > @A @N"), ("left", "^NP: @D @A > @D @A")],
)
def test_binarising_adds_constituents(tmp_path, binarise, rule):
    pair = list("abc"), list("xyz"), {(0, 0), (1, 1), (2, 2)}
    tree = Tree("NP", tuple(map(leaf, "DAN", "xyz")))
    rules = written(extract([pair], [tree], tmp_path, binarise=binarise, **MINIMAL))
    assert rule in rules
    assert len(rules) == 5


def test_a_pair_without_a_tree_gives_unlabelled_phrases(tmp_path):
    rules = entries(extract([GOING] * 3, [GOING_TREE, None, None], tmp_path, good_turing=False))
    flat, labelled = rules["X", ("va",), ("go",), ()], rules["VB", ("va",), ("go",), ()]
    assert (flat["unlabelled"], labelled["unlabelled"]) == (1, 0)
    assert exp(flat["phrase_direct"]) == pytest.approx(2 / 3)
    assert ("X", ("ne",), ("not",), ()) in rules  # from its link: it is never a phrase


def test_a_tree_of_other_words_is_refused(tmp_path):
    with pytest.raises(ValueError, match="leaves"):
        extract([GOING], [leaf("N", "he")], tmp_path)


def test_a_sentence_too_long_for_one_rule_gives_those_of_its_parts(tmp_path):
    pair = ["a"] * 300, ["x"] * 300, {(n, n) for n in range(300)}
    tree = Tree("S", (leaf("N", "x"),) * 300)
    rules = written(extract([pair], [tree], tmp_path, **MINIMAL))
    assert rules == {"N: a > x", "^S: @N @N > @N @N", "^S: @N @^S > @N @^S"}


def random_tree(rng, words):
    if len(words) == 1 and rng.random() < 0.8:
        return leaf(rng.choice("NV"), words[0])
    cuts = rng.sample(range(1, len(words)), min(rng.choice([0, 1, 1, 1, 2, 3]), len(words) - 1))
    parts = pairwise([0, *sorted(cuts), len(words)])
    return Tree(rng.choice("PS"), tuple(random_tree(rng, words[a:b]) for a, b in parts))


def binarised(tree):
    children = tuple(map(binarised, tree.children))
    while len(children) > 2:
        children = (*children[:-2], Tree("^" + tree.label, children[-2:]))
    return tree._replace(children=children)


class Node:
    """Of the graph of Galley et al., in which a node holds the source words below it."""

    def __init__(self, tree, left, links):
        self.label, self.left, self.children, self.attached = tree.label, left, [], set()
        self.right = left if tree.children else left + 1
        for child in tree.children:
            self.children.append(Node(child, self.right, links))
            self.right = self.children[-1].right
        self.linked = {s for s, t in links if self.left <= t < self.right}
        self.outside = {s for s, t in links if not self.left <= t < self.right}

    def walk(self):
        return [self, *(node for child in self.children for node in child.walk())]

    def words(self):
        return self.linked.union(*(node.attached for node in self.walk()))

    def span(self):
        return min(self.words()), max(self.words()) + 1, self.left, self.right, self.label

    def fragments(self, frontier):
        """(gaps, depth, nodes, size) for every way to expand it; the first is the minimal."""
        options = [
            [([child], 0, 1, 0)] * (child in frontier) + child.fragments(frontier)
            for child in self.children
        ]
        own, found = bool(self.children or self.attached), []
        for chosen in product(*options):
            gaps, depths, nodes, sizes = zip(([], 0, 1, own), *chosen, strict=True)
            gaps = sorted((gap for some in gaps for gap in some), key=Node.span)
            found.append((gaps, own + max(depths), sum(nodes), sum(sizes)))
        return found


def frontier_of(pair, tree):
    source, _, links = pair
    root = Node(binarised(tree), 0, links)
    for word in set(range(len(source))) - root.linked:
        before, after = [s for s in root.linked if s < word], [s for s in root.linked if s > word]
        holder = root
        if before and after:
            partners = [t for s, t in links if s in (max(before), min(after))]
            holder = [n for n in root.walk() if all(n.left <= t < n.right for t in partners)][-1]
        holder.attached.add(word)
    return [root] + [
        node
        for parent in root.walk()
        for node in parent.children
        if node.linked
        and node.words() != parent.words()
        and node.outside.isdisjoint(range(*node.span()[:2]))
    ]


def ghkm_occurrences(pair, tree, settings):
    frontier = frontier_of(pair, tree) if tree and pair[2] else []
    limits = settings.max_depth, settings.max_nodes, settings.max_size
    for head in frontier:
        for number, (gaps, *measures) in enumerate(head.fragments(frontier)):
            spans, outer = [gap.span() for gap in gaps], head.span()
            ends = [outer[0], *(end for span in spans for end in span[:2]), outer[1]]
            scope = sum(a == b for a, b in zip(ends[::2], ends[1::2], strict=True))
            is_small = all(value <= limit for value, limit in zip(measures, limits, strict=True))
            if (number == 0 or is_small) and scope <= settings.max_scope:
                yield outer, spans, 1
    taken = {node.span()[:4] for node in frontier}
    for span in phrase_pairs(pair, settings.phrase_length):
        if span[:4] not in taken:
            yield span, [], 1


@pytest.mark.parametrize(
    "limits",
    [
        {},
        {"max_depth": 2, "phrase_length": 0},
        {"max_size": 2, "max_scope": 2, "phrase_length": 2},
        {"max_nodes": 6, "max_scope": 5, "max_depth": 3, "phrase_length": 0},
    ],
)
def test_rules_and_scores_follow_their_definition(tmp_path, monkeypatch, limits):
    monkeypatch.setattr(occurrences, "_BATCH_WORDS", 30)
    rng, settings = Random(len(limits)), SyntaxSettings(**PLAIN, **limits)
    corpus = random_corpus(rng, 100, 8)
    trees = [random_tree(rng, pair[1]) if rng.random() < 0.9 else None for pair in corpus]
    grammar = extract(corpus, trees, tmp_path, **PLAIN, **limits)
    expected = [ghkm_occurrences(*case, settings) for case in zip(corpus, trees, strict=True)]
    assert_is_scored(grammar, corpus, expected)


def test_threads_and_memory_do_not_change_the_grammar(tmp_path, monkeypatch):
    monkeypatch.setattr(occurrences, "_BATCH_WORDS", 500)
    rng = Random(2)
    corpus = random_corpus(rng, 600, 10)
    trees = [random_tree(rng, pair[1]) for pair in corpus]
    one = extract(corpus, trees, tmp_path).store()
    other = extract(corpus, trees, tmp_path, threads=3, memory_mb=1).store()
    assert all(np.array_equal(array, other.arrays[name]) for name, array in one.arrays.items())
