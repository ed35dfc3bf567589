"""Long sentence pairs are cut into short ones, where that parts the fewest linked words."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from slt.alignment.anchors import find_anchors, learn_lexicon
from slt.alignment.links import MAX_POSITION, SHIFT, collect_links
from slt.core.arrays import Array, Ragged
from slt.core.errors import SltError
from slt.core.progress import task

Piece = tuple[slice, slice]  # of the source's values and of the target's
LinksIn = Callable[[Piece], Array]  # positions in the piece, [side, link]

_MAX_CUTS = 256  # tried in a source side, so that the work grows with a pair's length alone
_SLACK = 1  # a cut at punctuation on both sides may cross this many more links than the best


def split_long_pairs(
    source: Ragged,
    target: Ragged,
    source_breaks: Array,
    target_breaks: Array,
    max_words: int,
    links: Ragged | None = None,
) -> tuple[Ragged, Ragged, Ragged | None]:
    """The same words in the same order, in rows of at most `max_words`.

    The breaks are parallel to the values: true where punctuation followed a word. `links`, if
    given, guide the cuts and are returned for the new rows, without those that cross a cut.
    """
    if max_words < 1:
        raise SltError(f"sentences cannot be limited to {max_words} words; allow at least 1")
    lengths = np.maximum(source.lengths, target.lengths)
    long_rows = np.flatnonzero(lengths > max_words)
    if not len(long_rows):
        return source, target, links
    cuts = []  # (row, index of a source value, index of a target value)
    with task("Splitting long pairs", len(long_rows)) as advance:
        if links is None:
            n_words = int(np.clip(10 * lengths[long_rows].sum(), 100_000, 1_000_000))
            lexicon = learn_lexicon(source, target, n_words)
            links_in = partial(_lexical_links, lexicon, source.values, target.values)
        for row in long_rows.tolist():
            pair = slice(*source.offsets[row : row + 2]), slice(*target.offsets[row : row + 2])
            if links is not None:
                links_in = partial(_given_links, links.row(row), pair)
            found = _cuts(pair, (source_breaks, target_breaks), links_in, max_words)
            cuts += [(row, *cut) for cut in found]
            advance(1)
    rows, source_cuts, target_cuts = np.array(cuts).T
    new_source = Ragged(np.insert(source.offsets, rows + 1, source_cuts), source.values)
    new_target = Ragged(np.insert(target.offsets, rows + 1, target_cuts), target.values)
    if links is not None:
        links = _move_links(links, (source, target), (new_source, new_target))
    return new_source, new_target, links


def best_cut(source_breaks: Array, target_breaks: Array, links: Array) -> tuple[int, int]:
    """How many words of each side go to the first part. `links` are positions [side, link]."""
    n_source, n_target = len(source_breaks), len(target_breaks)
    rows, columns = _middle_third(n_source), _middle_third(n_target)
    surplus = max(len(rows) - _MAX_CUTS, 0) // 2
    rows = rows[surplus : len(rows) - surplus]
    crossings = _crossings(links, rows, columns)
    fewest = crossings.min()
    good = crossings <= fewest + _SLACK
    if n_source and n_target:
        good &= source_breaks[rows - 1, None] & target_breaks[columns - 1]
    row, column = np.nonzero(good if good.any() else crossings == fewest)
    # How far each cut is from the centre; the two sides should also be off it by the same share.
    down, across = (
        (2 * rows[row] - n_source) * n_target,
        (2 * columns[column] - n_target) * n_source,
    )
    best = np.lexsort((abs(down) + abs(across) + abs(down - across), crossings[row, column]))[0]
    return int(rows[row[best]]), int(columns[column[best]])


def _cuts(
    piece: Piece, breaks: tuple[Array, Array], links_in: LinksIn, max_words: int
) -> Iterator[tuple[int, int]]:
    source, target = piece
    if max(source.stop - source.start, target.stop - target.start) > max_words:
        n_source, n_target = best_cut(breaks[0][source], breaks[1][target], links_in(piece))
        cut = source.start + n_source, target.start + n_target
        first = slice(source.start, cut[0]), slice(target.start, cut[1])
        second = slice(cut[0], source.stop), slice(cut[1], target.stop)
        yield from _cuts(first, breaks, links_in, max_words)
        yield cut
        yield from _cuts(second, breaks, links_in, max_words)


def _middle_third(length: int) -> Array:
    first = -(-length // 3)
    return np.arange(first, max(first, 2 * length // 3) + 1)


def _crossings(links: Array, rows: Array, columns: Array) -> Array:
    """[row, column]: the links that have just one end before the cut."""
    before = np.zeros((len(rows) + 1, len(columns) + 1), np.int32)
    cells = rows.searchsorted(links[0], "right"), columns.searchsorted(links[1], "right")
    np.add.at(before, cells, 1)
    before.cumsum(0, out=before).cumsum(1, out=before)
    return before[:-1, -1:] + before[-1:, :-1] - 2 * before[:-1, :-1]


def _lexical_links(lexicon: Array, source: Array, target: Array, piece: Piece) -> Array:
    return find_anchors(lexicon[source[piece[0]]], target[piece[1]])


def _given_links(links: Array, pair: Piece, piece: Piece) -> Array:
    start, stop = piece[0].start - pair[0].start, piece[0].stop - pair[0].start
    sources = links >> SHIFT
    inside = links[(sources >= start) & (sources < stop)].astype(np.int64)
    targets = (inside & MAX_POSITION) - (piece[1].start - pair[1].start)
    kept = (targets >= 0) & (targets < piece[1].stop - piece[1].start)
    return np.array([(inside >> SHIFT) - start, targets])[:, kept]


def _move_links(links: Ragged, old: tuple[Ragged, Ragged], new: tuple[Ragged, Ragged]) -> Ragged:
    old_rows = links.row_numbers()
    sources = old[0].offsets[old_rows] + (links.values >> SHIFT)
    targets = old[1].offsets[old_rows] + (links.values & MAX_POSITION)
    rows = new[0].offsets.searchsorted(sources, "right") - 1
    sources -= new[0].offsets[rows]
    targets -= new[1].offsets[rows]
    kept = (targets >= 0) & (targets < new[1].lengths[rows])
    return collect_links(rows[kept], sources[kept], targets[kept], new[0].n_rows)
