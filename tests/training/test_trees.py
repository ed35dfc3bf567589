import random

import pytest

from slt.core.errors import SltError
from slt.core.tree_fitting import fit_tree
from slt.core.trees import Tree
from slt.core.vocabulary import Vocabulary
from slt.training.encoding import encode_side
from slt.training.sources import Text
from slt.training.trees import read_trees, trees_of_files

TREES = """\
(S (NP (PRP I)) (VP (VBP do) (RB n't) (VP (VB know) (NP (JJ well-known) (NNS men)))) (. !))
(S (INTJ (UH Well)) (, ,) (NP (CD twenty) (CD five) (NNS cats)) (VP (MD can) (RB not) (VB fly)))
(S (S (NP (DT The) (NN dog)) (VP (VBD barked))) (CC and) (S (NP (DT the) (NN cat)) (VP (VBD ran))))
"""


def shown(tree):
    return f"({tree.label} {tree.word or ' '.join(map(shown, tree.children))})"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "trees").write_text(TREES)
    return tmp_path / "trees"


def fitted(path, *lines):
    vocabulary = Vocabulary()
    rows = vocabulary.add_sentences([line.split() for line in lines])
    return [tree and shown(tree) for tree in trees_of_files([path], rows, vocabulary, "en")]


def test_words_are_joined_split_and_dropped(path):
    verbs = "(VP (VBP don't) (VP (VB know) (NP (JJ (JJ well) (JJ known)) (NNS men))))"
    line = "i don't know well known men"
    assert fitted(path, "no tree", line, "", line + " .", "i , " + line[2:]) == [
        None,
        f"(S (NP (PRP i)) {verbs})",
        None,
        f"(S (NP (PRP i)) {verbs} (. .))",
        f"(S (NP (PRP i)) (, ,) {verbs})",
    ]


def test_the_pieces_of_a_split_sentence_get_their_parts_of_its_tree(path):
    assert fitted(path, "the dog barked and", "the cat ran") == [
        "(S (S (NP (DT the) (NN dog)) (VP (VBD barked))) (CC and))",
        "(S (S (NP (DT the) (NN cat)) (VP (VBD ran))))",
    ]


def test_restated_numbers_keep_their_place(path):
    text = Text(path, lambda: iter(["Well, twenty five cats cannot fly"]))
    side, _ = encode_side([text], "en", "numbers")
    (tree,) = trees_of_files([path], side.sentences, side.vocabulary, "en", "numbers")
    expected = "(S (INTJ (UH well)) (NP (CD 25) (NNS cats)) (VP (MD cannot) (VB fly)))"
    assert shown(tree) == expected


def test_the_leaves_are_always_the_tokens():
    rng, words = random.Random(0), ["a", "b", "ab", "a-b", "5", "%", ",", ".", "bab"]

    def tree(depth):
        if not depth or rng.random() < 0.3:
            return Tree("X", (), rng.choice(words))
        return Tree("P", tuple(tree(depth - 1) for _ in range(rng.randint(1, 3))))

    n_fitted = 0
    for _ in range(2000):
        tokens = rng.choices(["a", "b", "ab", "5", ",", ".", "c"], k=rng.randint(0, 8))
        if result := fit_tree(tree(3), tokens):
            n_fitted += 1
            assert [leaf.word for leaf in result.leaves()] == tokens
    assert n_fitted > 1500


def test_trees_of_other_sentences_and_plain_text_are_refused(path):
    with pytest.raises(SltError, match="no tree in"):
        fitted(path, "something else")
    path.write_text("Plain text.\n")
    with pytest.raises(SltError, match="expected trees"):
        list(read_trees(path))
