"""Writes a grammar as Moses's rule table."""

import numpy as np

from slt.core.arrays import Array
from slt.core.files import FilePath, writing_text
from slt.core.progress import task
from slt.core.vocabulary import Vocabulary
from slt.phrases.moses_writing import ROWS_AT_ONCE, spelt_links, spelt_phrases, spelt_scores
from slt.phrases.rules.grammar import Grammar, gap_word

_LINE = "{} [X] ||| {} [{}] ||| {} ||| {}\n"


def write_rule_table(grammar: Grammar, path: FilePath, chosen: Array | None = None) -> None:
    """Write the `chosen` rows, or all. Words and labels must be free of blanks, bars and brackets.

    Moses takes the log of every score, so each is written as its exponential.
    """
    table, rows = grammar.table, grammar.table.rows
    chosen = np.arange(len(table)) if chosen is None else chosen
    gaps = {gap_word(label): f"[X][{label}]" for label in grammar.labels}
    source_words = _symbols(table.source_vocabulary, gaps)
    target_words = _symbols(table.target_vocabulary, gaps)
    with writing_text(path) as file, task("Writing the rule table", len(chosen)) as advance:
        for start in range(0, len(chosen), ROWS_AT_ONCE):
            batch = chosen[start : start + ROWS_AT_ONCE]
            columns = (
                spelt_phrases(table.sources(batch), source_words),
                spelt_phrases(rows.targets.take(batch), target_words),
                [grammar.labels[head] for head in grammar.heads[batch].tolist()],
                spelt_scores(rows.scores[batch]),
                spelt_links(rows.alignments.take(rows.alignment_of[batch])),
            )
            file.write("".join(map(_LINE.format, *columns)))
            advance(len(batch))


def _symbols(vocabulary: Vocabulary, gaps: dict[str, str]) -> Array:
    return np.array([gaps.get(word, word) for word in vocabulary.words], object)
