"""Small grammars, from rules written by hand."""

import re

import numpy as np

from slt.core.arrays import Ragged, frozen
from slt.core.vocabulary import Vocabulary
from slt.phrases.rules.grammar import Grammar, gap_word
from slt.phrases.table import MOSES_SCORES, PhraseTable, Rows
from slt.phrases.trie import build_trie

GAP = re.compile(r"\[(.+),\d+\]")


def written_grammar(rules, score_names=MOSES_SCORES):
    """A rule is `head ||| source ||| target`, and may go on with `||| log scores ||| word links`:

    NP ||| [NP,1] de [N,2] ||| [N,2] of [NP,1] ||| -1 -2 -1 -3 ||| 1-1
    """
    fields = [[part.split() for part in f"{rule} ||| |||".split("|||")[:5]] for rule in rules]
    heads, sources, targets, scores, links = zip(*fields, strict=True)
    labels = Vocabulary()
    heads = labels.add([head for (head,) in heads]).astype(np.int16)
    labels.add([gap[1] for side in sources for gap in map(GAP.fullmatch, side) if gap])
    vocabularies = [Vocabulary(map(gap_word, labels.words)) for _ in range(2)]
    source_rows, target_rows = (
        vocabulary.add_sentences([list(map(_word, side)) for side in sides])
        for vocabulary, sides in zip(vocabularies, (sources, targets), strict=True)
    )
    rows = Rows(
        target_rows,
        np.array([list(map(float, own)) or [0] * len(score_names) for own in scores], np.float32),
        np.arange(len(rules), dtype=np.int32),
        Ragged.from_rows(list(map(_alignment, sources, targets, links)), np.uint16),
        np.zeros(0, np.int32),
        np.zeros((0, 6), np.float32),
    )
    table = PhraseTable.build(*vocabularies, score_names, source_rows, rows)
    order = np.argsort(build_trie(source_rows, len(vocabularies[0]))[2], kind="stable")
    return Grammar(table, tuple(labels.words), frozen(heads[order]))


def _word(symbol):
    return gap_word(gap[1]) if (gap := GAP.fullmatch(symbol)) else symbol


def _alignment(source, target, links):
    pairs = [tuple(map(int, link.split("-"))) for link in links]
    pairs += [(at, target.index(word)) for at, word in enumerate(source) if GAP.fullmatch(word)]
    return sorted({one << 8 | other for one, other in pairs})
