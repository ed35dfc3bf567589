"""Puts marks back into an aligned corpus of bare words, for systems that read or write them."""

import numpy as np

from slt.alignment.links import MAX_POSITION, SHIFT, collect_links
from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.vocabulary import Vocabulary
from slt.enrich.marks import FULL_STOP, NONE
from slt.model.mark_tokens import MARK_TOKENS
from slt.phrases.table import PhraseTable
from slt.training.encoding import Side, row_sums

INSERTED_MARKS = "inserted_marks"
_LEAST_SHARE = 0.1  # of the lines; fewer marks are strays


def is_punctuated(side: Side, n_first: int) -> bool:
    """Whether the side has marks, and so do its first rows, which are most like the speech."""
    marked = row_sums(side.sentences, side.breaks) > 0
    return bool(min(marked.mean(), marked[:n_first].mean()) >= _LEAST_SHARE)


def closed_marks(side: Side) -> Array:
    """int8 [words]. A line without a final mark gets a full stop, as it would from an enricher."""
    marks, rows = side.marks.copy(), side.sentences
    lasts = rows.offsets[1:][rows.lengths > 0] - 1
    marks[lasts] = np.where(marks[lasts] == NONE, FULL_STOP, marks[lasts])
    return marks


def with_marks(rows: Ragged, marks: Array, words: Vocabulary) -> tuple[Ragged, Vocabulary]:
    """The rows with a token for each mark, and a vocabulary that has those."""
    if not marks.any():
        return rows, words
    vocabulary = Vocabulary(words.words)
    ids = vocabulary.add(MARK_TOKENS[1:])
    marked = np.flatnonzero(marks)
    values = np.insert(rows.values, marked + 1, ids[marks[marked] - 1])
    return Ragged(_places(marks)[rows.offsets], values), vocabulary


def _places(marks: Array) -> Array:
    """int64 [words + 1]: where each word stands once marks are tokens."""
    return offsets_of(1 + (marks != NONE))


def carry_links(
    source: Ragged, target: Ragged, links: Ragged, source_marks: Array, target_marks: Array
) -> Ragged:
    """The links between the rows of `with_marks`.

    Two marks are linked if both end their rows, or else if the words before them or those after
    them are linked. No mark gets two links.
    """
    rows = links.row_numbers()
    sources = source.offsets[rows] + (links.values >> SHIFT)  # among all words
    targets = target.offsets[rows] + (links.values & MAX_POSITION)
    whole = np.flatnonzero((source.lengths > 0) & (target.lengths > 0))
    inner = (sources > source.offsets[rows]) & (targets > target.offsets[rows])
    pairs = np.concatenate(  # [row, source word, target word] by pair, the surest first
        [
            [whole, source.offsets[whole + 1] - 1, target.offsets[whole + 1] - 1],
            [rows[inner], sources[inner] - 1, targets[inner] - 1],
            [rows, sources, targets],
        ],
        axis=1,
    )
    pairs = pairs[:, (source_marks[pairs[1]] != NONE) & (target_marks[pairs[2]] != NONE)]
    for side in (1, 2):
        pairs = pairs[:, np.sort(np.unique(pairs[side], return_index=True)[1])]

    rows = np.concatenate([rows, pairs[0]])

    def positions(side: Ragged, marks: Array, words: Array, before_marks: Array) -> Array:
        places = _places(marks)
        linked = np.concatenate([places[words], places[before_marks] + 1])
        return linked - places[side.offsets[rows]]

    return collect_links(
        rows,
        positions(source, source_marks, sources, pairs[1]),
        positions(target, target_marks, targets, pairs[2]),
        links.n_rows,
    )


def with_inserted_marks(table: PhraseTable) -> PhraseTable:
    """The table with one more score: how many of a target phrase's marks translate nothing."""
    rows, targets = table.rows, table.rows.targets
    linked = rows.alignments.row_numbers() << 8 | rows.alignments.values & 0xFF
    marks = np.flatnonzero(np.isin(targets.values, table.target_vocabulary.encode(MARK_TOKENS[1:])))
    owners = targets.offsets.searchsorted(marks, "right") - 1
    places = rows.alignment_of[owners].astype(np.int64) << 8 | marks - targets.offsets[owners]
    counts = np.bincount(owners[~np.isin(places, linked)], minlength=len(table))
    return table.with_scores({INSERTED_MARKS: counts})
