"""Moves blocks of one sentence's words into the order of another, as TER does."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from slt.lattices.matching import gaps, shared_runs

_FARTHEST = 50  # words
_PIECE, _LONGEST_PIECE = 80, 300  # words
_SHORTEST_ANCHOR = 3  # words


def shifted(words: Sequence[str], skeleton: Sequence[str]) -> tuple[list[int], int]:
    """The positions of `words` in their new order, and the number of shifts.

    Greedily, each shift is the one that saves most edits. Long texts are taken in pieces.
    """
    order, n_shifts = list(range(len(words))), 0
    for (start, first), (stop, end) in pairwise(_cuts(words, skeleton)):
        if max(stop - start, end - first) > _LONGEST_PIECE:
            continue
        piece, goal = list(words[start:stop]), skeleton[first:end]
        while move := _best_move(piece, goal):
            piece, order[start:stop] = _moved(piece, *move), _moved(order[start:stop], *move)
            n_shifts += 1
    return order, n_shifts


def _cuts(words: Sequence[str], skeleton: Sequence[str]) -> list[tuple[int, int]]:
    cuts = [(0, 0)]
    for run in shared_runs(words, skeleton) if len(words) > _PIECE else ():
        if run.size >= _SHORTEST_ANCHOR and run.first - cuts[-1][0] >= _PIECE:
            cuts.append((run.first, run.second))
    return [*cuts, (len(words), len(skeleton))]


def _moved(items: list, start: int, stop: int, to: int) -> list:
    """With the block from `start` to `stop` before the item that was at `to`."""
    if to < start:
        return items[:to] + items[start:stop] + items[to:start] + items[stop:]
    return items[:start] + items[stop:to] + items[start:stop] + items[to:]


def _best_move(words: list[str], skeleton: Sequence[str]) -> tuple[int, int, int] | None:
    best, fewest = None, Levenshtein.distance(words, skeleton)
    for move in sorted(set(_moves(words, skeleton)), key=lambda move: (move[0] - move[1], move)):
        if (edits := Levenshtein.distance(_moved(words, *move), skeleton)) < fewest:
            best, fewest = move, edits
    return best


def _moves(words: list[str], skeleton: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Blocks with an unmatched word, to the places where the skeleton has them unmatched."""
    unmatched: list[int] = []
    wanted: dict[str, list[tuple[int, range]]] = {}
    for own, other in gaps(shared_runs(words, skeleton)):
        unmatched += own
        for position in other:
            wanted.setdefault(skeleton[position], []).append((position, own))
    for at in unmatched:
        for position, gap in wanted.get(words[at], ()):
            start, stop, offset = at, at + 1, position - at
            while min(start, start + offset) and words[start - 1] == skeleton[start - 1 + offset]:
                start -= 1
            while (
                stop < min(len(words), len(skeleton) - offset)
                and words[stop] == skeleton[stop + offset]
            ):
                stop += 1
            for to in range(gap.start, gap.stop + 1):
                if not start <= to <= stop and abs(to - start) <= _FARTHEST:
                    yield from ((start, stop, to), (at, at + 1, to))
