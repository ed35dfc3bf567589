"""Carries users' own word alignments over from the tokens of their files to bare words.

Normalising joins, splits and drops tokens, but it keeps their letters and digits in order. So a
token stands for the bare words with which it shares some of those.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from slt.alignment.links import MAX_POSITION, SHIFT, collect_links, join_alignments
from slt.alignment.text import read_alignment
from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.executor import batched
from slt.core.text import is_word_character
from slt.core.tokens import mend_words
from slt.lm.corpus import encode_text
from slt.training.encoding import Side, row_sums, spoken_words
from slt.training.job import Job
from slt.training.sources import Text


def read_given_links(
    job: Job, source: Side, target: Side, sizes: Sequence[int]
) -> tuple[Ragged, Array]:
    """The links between bare words, and bool [pairs]: those whose tokens could not be followed."""
    source_sizes = _token_sizes([corpus.source for corpus in job.corpora], job.source)
    target_sizes = _token_sizes([corpus.target for corpus in job.corpora], job.target)
    lengths = (
        np.split(rows.lengths, np.cumsum(sizes)[:-1]) for rows in (source_sizes, target_sizes)
    )
    links = join_alignments(
        [
            read_alignment(text.path, (n_source, n_target))
            for text, n_source, n_target in zip(job.alignments, *lengths, strict=True)
        ]
    )
    rows = links.row_numbers()
    source_first, n_source, source_lost = _spans(source_sizes, source, rows, links.values >> SHIFT)
    target_first, n_target, target_lost = _spans(
        target_sizes, target, rows, links.values & MAX_POSITION
    )
    lost = source_lost | target_lost

    # Each word of a link's source token is linked with each word of its target token.
    counts = n_source * n_target * ~lost[rows]
    link = np.repeat(np.arange(len(rows)), counts)
    down, across = np.divmod(np.arange(len(link)) - offsets_of(counts)[link], n_target[link])
    sources, targets = source_first[link] + down, target_first[link] + across
    return collect_links(rows[link], sources, targets, links.n_rows), lost


def _token_sizes(texts: Sequence[Text], language: str) -> Ragged:
    """For each line, how many letters and digits each of its tokens has."""
    lines = (line for text in texts for line in text.lines())
    blocks = ("\n".join(block) + "\n" for block in batched(lines, 10_000))
    tokens, written = encode_text(blocks)
    sizes = _sizes("".join(spoken_words(mend_words(token, language))) for token in written.words)
    return tokens._replace(values=sizes[tokens.values])


def _sizes(words: Iterable[str]) -> Array:
    return np.fromiter((sum(map(is_word_character, word)) for word in words), np.int64)


def _spans(tokens: Ragged, side: Side, rows: Array, positions: Array) -> tuple[Array, Array, Array]:
    """The first bare word of each given token, their number, and the rows where that is unsound."""
    words = side.sentences
    word_sizes = _sizes(side.vocabulary.words)[words.values]
    lost = row_sums(tokens, tokens.values) != row_sums(words, word_sizes)
    lost |= words.lengths > MAX_POSITION
    token_starts, word_starts = offsets_of(tokens.values), offsets_of(word_sizes)
    token = tokens.offsets[rows] + positions
    in_row = token_starts[token] - token_starts[tokens.offsets[rows]]
    start, size = word_starts[words.offsets[rows]] + in_row, tokens.values[token]
    first = word_starts.searchsorted(start, "right") - 1
    count = (word_starts.searchsorted(start + size) - first) * (size > 0)
    return first - words.offsets[rows], count, lost
