"""Writes a phrase table as Moses's phrase and reordering tables."""

from contextlib import ExitStack

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.core.files import FilePath, writing_text
from slt.core.progress import task
from slt.phrases.table import PhraseTable
from slt.phrases.trie import ROOT, Trie

_ROWS_AT_ONCE = 50_000


def write_phrase_table(
    table: PhraseTable, path: FilePath, reordering_path: FilePath | None = None
) -> None:
    """Words are written as they are, so they must be free of blanks, bars and brackets."""
    rows = table.rows
    source_words = np.array([f"{word} " for word in table.source_vocabulary.words], object)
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
            offsets, ids = rows.targets.take(batch)
            sources = _sources(table.trie, batch, source_words)
            targets = map(" ".join, Ragged(offsets, target_words[ids]).to_lists())
            pairs = list(map("{}||| {} |||".format, sources, targets))
            links = map(alignments.__getitem__, rows.alignment_of[batch].tolist())
            scores = _probabilities(rows.scores[batch])
            file.write("".join(map("{} {} ||| {}\n".format, pairs, scores, links)))
            if reordering_file:
                patterns = map(reorderings.__getitem__, rows.reordering_of[batch].tolist())
                reordering_file.write("".join(map("{} {}\n".format, pairs, patterns)))
            advance(len(batch))


def _sources(trie: Trie, rows: Array, spellings: Array) -> list[str]:
    """The source phrase of each row, spelt from its last word up to the root."""
    nodes, node_of = np.unique(np.searchsorted(trie.rows, rows, "right") - 1, return_inverse=True)
    nodes = nodes.astype(trie.children.dtype)
    phrases = np.full(len(nodes), "", object)
    while len(unfinished := np.flatnonzero(nodes != ROOT)):
        phrases[unfinished] = spellings[trie.words[nodes[unfinished]]] + phrases[unfinished]
        nodes[unfinished] = np.searchsorted(trie.children, nodes[unfinished], "right") - 1
    return list(phrases[node_of])


def _probabilities(logs: Array) -> list[str]:
    line = " ".join(["%.9g"] * logs.shape[1])
    return list(map(line.__mod__, zip(*np.exp(logs.T, dtype=np.float64).tolist(), strict=True)))
