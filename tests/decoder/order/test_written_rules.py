import pickle

import pytest

from slt.asr_nbest.registry import read
from slt.core.errors import InputError
from slt.core.tree_fitting import fit_tree
from slt.core.vocabulary import Vocabulary
from slt.decoder.order.moves import Sentences
from slt.decoder.order.word_order import WordOrder
from slt.decoder.order.written_rules import WrittenRules


@pytest.fixture
def restructured(tmp_path):
    def apply(rules, parse):
        if not parse.startswith("("):  # word:tag:head:relation
            rows = enumerate((word.split(":", 3) for word in parse.split()), 1)
            parse = "".join(f"{n}\t{w}\t_\t{t}\t_\t_\t{h}\t{r}\t_\t_\n" for n, (w, t, h, r) in rows)
        (tmp_path / "trees").write_text(parse)
        (segment,) = read(tmp_path / "trees")
        words, vocabulary = list(segment.words), Vocabulary()
        rows = vocabulary.add_sentences([["unparsed"], words])
        rules = pickle.loads(pickle.dumps(WordOrder.restore(WordOrder(rules).store()).rules))
        moves = rules.moves(
            Sentences(rows, vocabulary.words, [None, fit_tree(segment.tree, words)])
        )
        return " ".join(words[at - 1] for at in moves.order(len(words) + 1)[1:])

    return apply


@pytest.mark.parametrize(
    ("name", "parse", "expected"),
    [
        (
            "german",
            """(S (PPER-SB ich) (VAFIN-HD werde) (VP-OC (PPER-DA dir) (NP-OA (ART die) (NN Liste))
            (VVINF-HD geben) (S-MO (KOUS-CP damit) (PPER-SB du) (VP-OC (PDS-OA das)
            (ADV-MO heute) (VVINF-HD lesen)) (VMFIN-HD kannst))))""",
            "ich werde geben dir die Liste damit du kannst lesen das heute",
        ),
        (
            "german",
            "(S (ADV-MO nun) (VVFIN-HD fängt) (PPER-SB er) (PPER-OA es) (PTKVZ-SVP an))",
            "nun er an fängt es",
        ),
        (
            "german",
            "weil:KOUS:6:cp er:PPER:6:sb ihn:PPER:5:oa nicht:PTKNEG:5:ng gesehen:VVPP:6:oc "
            "hat:VAFIN:0:ROOT",
            "weil er hat nicht gesehen ihn",
        ),
        (
            "german-ud",
            "weil:SCONJ:5:mark er:PRON:5:nsubj:pass hier:ADV:5:advmod nicht:PART:5:advmod "
            "gesehen:VERB:0:root worden:AUX:5:aux:pass ist:AUX:5:aux",
            "weil er ist nicht worden gesehen hier",
        ),
        (
            "german-ud",
            "um:ADP:4:mark es:PRON:4:obj zu:PART:4:mark sehen:VERB:0:root",
            "um zu sehen es",
        ),
        (
            "german-ud",
            "dass:SCONJ:3:mark es:PRON:3:nsubj gut:ADJ:0:root ist:AUX:3:cop",
            "dass es ist gut",
        ),
    ],
)
def test_german_gets_english_order(restructured, name, parse, expected):
    assert restructured(WrittenRules.read(name), parse) == expected


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("move A last in S  # a comment", "b c d a"),
        ("move B | D first in * with A", "d a b c"),
        ("move one A | D last in S", "b c d a"),
        ("move D first in S without A", "a b c d"),
        ("move D | X across A in S", "d b c a"),
        ('move "c" before B in X', "a c b d"),
        ("dissolve X in S\nmove B after D in S", "a c d b"),
    ],
)
def test_each_form_of_rule(restructured, rule, expected):
    rules = WrittenRules(rule.split("\n"))
    assert restructured(rules, "(S (A a) (X (B b) (C c)) (D d))") == expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("move A near B in S", "line 2: expected 'NAME = NODES'"),
        ("move verb first in S", "line 2: 'verb' is not defined"),
        ("verb = V/x/y", "line 2: expected LABEL"),
        ("", "it has no rule"),
    ],
)
def test_a_fault_is_named(tmp_path, line, cause):
    (tmp_path / "rules").write_text(f"# Mine\n{line}\n")
    with pytest.raises(InputError, match=cause):
        WrittenRules.read(tmp_path / "rules")


def test_an_unknown_name_lists_the_built_in_rules():
    with pytest.raises(InputError, match="german-ud"):
        WrittenRules.read("no-such-rules")
