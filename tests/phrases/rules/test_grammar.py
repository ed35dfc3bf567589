import numpy as np

from slt.phrases.rules.grammar import Grammar
from slt.phrases.rules.moses_writing import write_rule_table
from tests.phrases.rules.written import written_grammar

RULES = [
    "NP ||| [NP,1] de [N,2] ||| [N,2] of [NP,1] ||| -1 -2 -1 -3 ||| 1-1",
    "N ||| casa ||| house",
]


def test_a_restored_grammar_keeps_each_rule_with_its_head():
    grammar = Grammar.restore(written_grammar(RULES).store())
    table = grammar.table
    assert [grammar.labels[head] for head in grammar.heads] == ["N", "NP"]
    assert table.source_vocabulary.decode(table.sources().row(1)) == ["\tNP", "de", "\tN"]
    assert table.rows.alignments.row(table.rows.alignment_of[1]).tolist() == [2, 257, 512]


def test_chosen_rules_are_written_in_the_form_of_moses(tmp_path):
    rules = [RULES[0].replace("-1 -2 -1 -3", "0 0 0 1"), RULES[1]]
    write_rule_table(written_grammar(rules), tmp_path / "rules", np.array([1]))
    assert (tmp_path / "rules").read_text() == (
        "[X][NP] de [X][N] [X] ||| [X][N] of [X][NP] [NP] ||| 1 1 1 2.71828183 ||| 0-2 1-1 2-0\n"
    )
