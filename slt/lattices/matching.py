"""Aligning two sequences of slots, in time and memory that suit a whole talk."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

_GAP = 0.7  # Two gaps cost more than any substitution.
_LEAST_SUBSTITUTION = 0.5
_SHORTEST_ANCHOR = 3  # words
_WINDOW = 2000  # words
_SURE_RUNS, _SURE_WORDS, _SURE_SHARE = 6, 30, 0.7
_LARGEST_TABLE = 10_000  # cells

Pair = tuple[int | None, int | None]


class Run(NamedTuple):
    """Words that two sequences share: where they start in each, and how many they are."""

    first: int
    second: int
    size: int


def _numbered(first: Sequence[str], second: Sequence[str]) -> list[list[int]]:
    ids: dict[str, int] = {}
    return [[ids.setdefault(word, len(ids)) for word in words] for words in (first, second)]


def distance(first: Sequence[str], second: Sequence[str]) -> int:
    """The edits, in words, of the alignment of `shared_runs`."""
    return sum(max(map(len, gap)) for gap in gaps(shared_runs(first, second)))


def shared_runs(first: Sequence[str], second: Sequence[str]) -> list[Run]:
    """The matches of an alignment with the fewest edits, and last an empty run at the ends.

    Long sequences are aligned a window at a time, each starting where the last was beyond doubt.
    """
    runs: list[Run] = []
    i, j, width = 0, 0, _WINDOW
    while True:
        edits = Levenshtein.editops(*_numbered(first[i : i + width], second[j : j + width]))
        found = [Run(i + run.a, j + run.b, run.size) for run in edits.as_matching_blocks()]
        if i + width >= len(first) and j + width >= len(second):
            return runs + found
        if settled := _settled(found):
            runs += settled
            last = settled[-1]
            i, j, width = last.first + last.size, last.second + last.size, _WINDOW
        else:
            width *= 2


def _settled(runs: list[Run]) -> list[Run]:
    """The runs up to the middle of the last one that ends a stretch of close agreement."""
    for end in range(len(runs) - 1, 0, -1):
        stretch = runs[max(0, end - _SURE_RUNS) : end]
        start, last, shared = stretch[0], stretch[-1], sum(run.size for run in stretch)
        span = max(last.first - start.first, last.second - start.second) + last.size
        if last.size >= 2 * _SHORTEST_ANCHOR and shared >= max(_SURE_WORDS, _SURE_SHARE * span):
            earlier = stretch[-2:-1]
            if last.size >= _SURE_WORDS or (earlier and _is_near(earlier[0], last)):
                return [*runs[: end - 1], last._replace(size=last.size // 2)]
    return []


def _is_near(run: Run, later: Run) -> bool:
    return max(later.first - run.first, later.second - run.second) <= run.size + _SHORTEST_ANCHOR


def gaps(runs: Sequence[Run]) -> Iterator[tuple[range, range]]:
    """What lies before each run, and after the one before it, in the two sequences."""
    first = second = 0
    for run in runs:
        yield range(first, run.first), range(second, run.second)
        first, second = run.first + run.size, run.second + run.size


def align(first: Sequence[Collection[str]], second: Sequence[Collection[str]]) -> list[Pair]:
    """Every slot of both sides, in order, paired with one of the other side or with None.

    A slot lists its words, likeliest first. Runs of equal likeliest words are anchors. Between
    them, slots pair up by the words that they share, or failing that by spelling.
    """
    runs = shared_runs(*([next(iter(slot)) for slot in side] for side in (first, second)))
    left = right = 0
    anchors: list[Run] = []
    passed: list[Run] = []  # Short runs may be chance, and count only in a gap that is too large.
    for run in runs:
        if 0 < run.size < _SHORTEST_ANCHOR:
            passed.append(run)
            continue
        if (run.first - left) * (run.second - right) > _LARGEST_TABLE:
            anchors += passed
        anchors.append(run)
        passed, left, right = [], run.first + run.size, run.second + run.size
    pairs: list[Pair] = []
    for (rows, columns), (i, j, size) in zip(gaps(anchors), anchors, strict=True):
        pairs += _fill(first, second, rows, columns)
        pairs += zip(range(i, i + size), range(j, j + size), strict=True)
    return pairs


def _fill(
    first: Sequence[Collection[str]], second: Sequence[Collection[str]], rows: range, columns: range
) -> list[Pair]:
    if not 0 < len(rows) * len(columns) <= _LARGEST_TABLE:
        return list(zip_longest(rows, columns))
    costs = [[_GAP * j for j in range(len(columns) + 1)]]  # [rows + 1, columns + 1]
    for i in rows:
        above, row = costs[-1], [costs[-1][0] + _GAP]
        for place, j in enumerate(columns):
            paired = above[place] + _slot_cost(first[i], second[j])
            row.append(min(paired, above[place + 1] + _GAP, row[-1] + _GAP))
        costs.append(row)
    pairs: list[Pair] = []
    i, j = len(rows), len(columns)
    while i or j:
        if i and (not j or costs[i][j] == costs[i - 1][j] + _GAP):
            i -= 1
            pairs.append((rows[i], None))
        elif not i or costs[i][j] == costs[i][j - 1] + _GAP:
            j -= 1
            pairs.append((None, columns[j]))
        else:
            i, j = i - 1, j - 1
            pairs.append((rows[i], columns[j]))
    return pairs[::-1]


def _slot_cost(first: Collection[str], second: Collection[str]) -> float:
    if any(word in first for word in second):
        return 0.0
    return word_cost(next(iter(first)), next(iter(second)))


@lru_cache(maxsize=1 << 14)
def word_cost(first: str, second: str) -> float:
    """0 for equal words, and up to 1 for those that share no letter."""
    if first == second:
        return 0.0
    unlike = Indel.normalized_distance(first, second)
    return _LEAST_SUBSTITUTION + (1 - _LEAST_SUBSTITUTION) * unlike
