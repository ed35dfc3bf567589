from slt.phrases.rules.grammar import Grammar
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
