"""Writes a phrase table as Moses's phrase and reordering tables."""

from contextlib import ExitStack

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.core.files import FilePath, writing_text
from slt.core.progress import task
from slt.phrases.table import PhraseTable

_ROWS_AT_ONCE = 50_000


def write_phrase_table(
    table: PhraseTable, path: FilePath, reordering_path: FilePath | None = None
) -> None:
    """Words are written as they are, so they must be free of blanks, bars and brackets."""
    rows = table.rows
    source_words = np.array(table.source_vocabulary.words, object)
    target_words = np.array(table.target_vocabulary.words, object)
    alignments = [
        " ".join(f"{link >> 8}-{link & 0xFF}" for link in links)
        for links in rows.alignments.to_lists()
    ]
    reorderings = _probabilities(rows.reorderings)
    with ExitStack() as stack, task("Writing the phrase table", len(table)) as advance:
        file = stack.enter_context(writing_text(path))
        reordering_file = reordering_path and stack.enter_context(writing_text(reordering_path))
        for start in range(0, len(table), _ROWS_AT_ONCE):
            batch = np.arange(start, min(start + _ROWS_AT_ONCE, len(table)))
            sources = _spelt(table.sources(batch), source_words)
            targets = _spelt(rows.targets.take(batch), target_words)
            pairs = list(map("{} ||| {} |||".format, sources, targets))
            links = map(alignments.__getitem__, rows.alignment_of[batch].tolist())
            scores = _probabilities(rows.scores[batch])
            file.write("".join(map("{} {} ||| {}\n".format, pairs, scores, links)))
            if reordering_file:
                patterns = map(reorderings.__getitem__, rows.reordering_of[batch].tolist())
                reordering_file.write("".join(map("{} {}\n".format, pairs, patterns)))
            advance(len(batch))


def _spelt(phrases: Ragged, words: Array) -> list[str]:
    return list(map(" ".join, phrases._replace(values=words[phrases.values]).to_lists()))


def _probabilities(logs: Array) -> list[str]:
    line = " ".join(["%.9g"] * logs.shape[1])
    return list(map(line.__mod__, zip(*np.exp(logs.T, dtype=np.float64).tolist(), strict=True)))
