"""Writes a phrase table as Moses's phrase and reordering tables."""

from contextlib import ExitStack

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.core.files import FilePath, writing_text
from slt.core.progress import task
from slt.phrases.table import PhraseTable

ROWS_AT_ONCE = 50_000


def write_phrase_table(
    table: PhraseTable, path: FilePath, reordering_path: FilePath | None = None
) -> None:
    """Words are written as they are, so they must be free of blanks, bars and brackets."""
    rows = table.rows
    source_words = np.array(table.source_vocabulary.words, object)
    target_words = np.array(table.target_vocabulary.words, object)
    alignments = spelt_links(rows.alignments)
    reorderings = spelt_scores(rows.reorderings)
    with ExitStack() as stack, task("Writing the phrase table", len(table)) as advance:
        file = stack.enter_context(writing_text(path))
        reordering_file = reordering_path and stack.enter_context(writing_text(reordering_path))
        for start in range(0, len(table), ROWS_AT_ONCE):
            batch = np.arange(start, min(start + ROWS_AT_ONCE, len(table)))
            sources = spelt_phrases(table.sources(batch), source_words)
            targets = spelt_phrases(rows.targets.take(batch), target_words)
            pairs = list(map("{} ||| {} |||".format, sources, targets))
            links = map(alignments.__getitem__, rows.alignment_of[batch].tolist())
            scores = spelt_scores(rows.scores[batch])
            file.write("".join(map("{} {} ||| {}\n".format, pairs, scores, links)))
            if reordering_file:
                patterns = map(reorderings.__getitem__, rows.reordering_of[batch].tolist())
                reordering_file.write("".join(map("{} {}\n".format, pairs, patterns)))
            advance(len(batch))


def spelt_phrases(phrases: Ragged, words: Array) -> list[str]:
    return list(map(" ".join, phrases._replace(values=words[phrases.values]).to_lists()))


def spelt_links(alignments: Ragged) -> list[str]:
    return [" ".join(f"{link >> 8}-{link & 0xFF}" for link in own) for own in alignments.to_lists()]


def spelt_scores(logs: Array) -> list[str]:
    """Each row as probabilities."""
    line = " ".join(["%.9g"] * logs.shape[1])
    return list(map(line.__mod__, zip(*np.exp(logs.T, dtype=np.float64).tolist(), strict=True)))
