import gzip
import pickle
import random

import pytest

from slt.asr_nbest.registry import ReadOptions, read
from slt.core.errors import InputError
from slt.core.trees import Tree


def shown(tree: Tree) -> str:
    name = tree.label + (f"/{tree.function}" if tree.function else "")
    return f"({name} {tree.word or ' '.join(map(shown, tree.children))})"


@pytest.fixture
def parsed(tmp_path):
    def parse(text, format=None):
        (tmp_path / "in.gz").write_bytes(gzip.compress(text.encode()))
        return read(tmp_path / "in.gz", ReadOptions(format=format))

    return parse


def conllu(*words):
    rows = (word.split() for word in words)
    return "".join(f"{n}\t{w}\t_\t{tag}\t_\t_\t{h}\t{r}\t_\t_\n" for n, w, tag, h, r in rows)


@pytest.mark.parametrize("top", ["{}", "(ROOT {})", "( {} )", "(TOP\r\n  {})", "\ufeff({})"])
@pytest.mark.parametrize("space", [" ", "\n    "])
def test_brackets_are_read_however_they_are_laid_out(parsed, top, space):
    tree = "(S (NP-SBJ-1 (PRP We)) (VP=2 (VBD won) (NP (-NONE- *T*-1)) (-LRB- -LRB-) (CD 1\\/2)))"
    recording = parsed("\n\n".join([top.format(tree.replace(" (", space + "("))] * 2))
    assert recording.format == "penn"
    assert [segment.words for segment in recording] == [["We", "won", "(", "1/2"]] * 2
    expected = "(S (NP/SBJ (PRP We)) (VP (VBD won) (-LRB- () (CD 1/2)))"
    assert shown(recording.segments[1].tree) == expected


def test_a_failed_parse_is_an_empty_segment(parsed):
    text = '(())\nSENTENCE_SKIPPED_OR_UNPARSABLE\n(VROOT (S (VVFIN-HD-Sg Geh)) ($( ") ($. !))\n()'
    segments = parsed(text).segments
    assert [len(segment.words) for segment in segments] == [0, 0, 3, 0]
    assert shown(segments[2].tree) == '(TOP (S (VVFIN/HD Geh)) ($( ") ($. !))'


@pytest.mark.parametrize("text", ["(Applause) Thanks.", "(Laughter (and more)) so", "(A B)", "()"])
def test_brackets_in_text_are_no_trees(parsed, text):
    assert parsed(text + "\nGood morning.\n").format != "penn"


def test_dependencies_become_phrases_and_tokens_stay_whole(parsed):
    words = ["1 Er PRON 2 nsubj", "2 geht VERB 0 root", "2.1 x X _ _", "3-4 zum _ _ _"]
    words += ["3 zu ADP 5 case", "4 dem DET 5 det", "5 Arzt NOUN 2 obl"]
    recording = parsed("# text = Er geht zum Arzt\n" + conllu(*words) + "\n\n" + conllu(*words))
    assert (recording.format, len(recording)) == ("conllu", 2)
    assert shown(recording.segments[1].tree) == (
        "(VERBP/root (PRON/nsubj Er) (VERB/head geht) (NOUNP/obl (ADP/case zum) (NOUN/head Arzt)))"
    )


def test_a_crossing_dependent_is_lifted(parsed):
    words = ["1 a DET 2 det", "2 talk NOUN 3 nsubj", "3 follows VERB 0 root", "4 here ADV 2 nmod"]
    assert shown(parsed(conllu(*words)).segments[0].tree) == (
        "(VERBP/root (NOUNP/nsubj (DET/det a) (NOUN/head talk)) (VERB/head follows)"
        " (ADV/nmod here))"
    )


def test_any_dependency_tree_keeps_its_words_in_order(parsed):
    rng, sentences = random.Random(0), []
    for _ in range(200):
        order = [0, *rng.sample(range(1, 10), 9)]
        heads = {word: rng.choice(order[:at]) for at, word in enumerate(order) if at}
        sentences.append(conllu(*(f"{n} w{n} X {heads[n]} dep" for n in range(1, 10))))
    for segment in parsed("\n".join(sentences)):
        assert segment.words == [f"w{n}" for n in range(1, 10)]


def test_very_deep_trees_are_flattened(parsed):
    chain = conllu(*(f"{n} w X {n - 1} dep" for n in range(1, 2001)))
    for text in (chain, "(S (X w) " * 2000 + ")" * 2000):
        (segment,) = parsed(text)
        assert len(segment.words) == 2000
        assert pickle.loads(pickle.dumps(segment)).tree == segment.tree


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("(S (X a))\n(S (X b)\n(S (X c))\n", 2, "lacks a closing bracket"),
        ("(S (X a))\n(S (X b)))\n", 2, "expected a tree's opening bracket"),
        (conllu("1 a X 2 dep", "2 b X 1 dep"), 1, "depends on itself"),
        (conllu("1 a X 0 dep", "2 b X 7 dep"), 2, "the sentence has 2"),
        (conllu("1 a X 0 dep", "2 b X x dep"), 2, "number of a head"),
        (conllu("1 a X 0 dep", "1 b X 0 dep"), 2, "a blank line must end"),
        (conllu("1 a X 0 dep") + "2 b _ X", 2, "10 columns"),
    ],
)
def test_a_fault_is_named_with_its_line(parsed, text, line, cause):
    with pytest.raises(InputError, match=cause) as error:
        parsed(text)
    assert error.value.line == line
