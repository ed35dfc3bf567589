"""Which segments of several recordings hold the same speech, and whether any do."""

from collections.abc import Sequence
from itertools import chain, combinations
from typing import Any

from slt.core.errors import SltError
from slt.core.lattice import Lattice
from slt.lattices.matching import distance, gaps, shared_runs

_SLACK = 1.02  # Edits counted by segment may exceed those of the running text by this factor.
_FEWEST_JUDGED = 6  # words
_FEWEST_FOR_PAIRS = 30  # In fewer words, single ones are evidence too.
_LEAST_SHARED = 0.2
_LONG_GAP = 150  # words
_MOST_UNRELATED = 0.15

Group = Sequence[int | None]
"""For each system, the number of its segment, if it has one."""

Transcript = Sequence[Sequence[str]]
"""The words of each segment."""


def shared_segments(
    recordings: Sequence[Sequence[Lattice]], transcripts: Sequence[Transcript]
) -> list[Group] | None:
    """The segments grouped by id or else by position, or None if they are cut differently.

    Equal ids and counts may be chance, so the words must bear a grouping out.
    """
    candidates = [_by_id(recordings)]
    if len(set(map(len, recordings))) == 1:
        candidates.append([[number] * len(recordings) for number in range(len(recordings[0]))])
    for groups in filter(None, candidates):
        if all(_fits(groups, transcripts, other) for other in range(1, len(recordings))):
            return groups
    return None


def _by_id(recordings: Sequence[Sequence[Lattice]]) -> list[Group]:
    numbers = [{(one.talk, one.id): n for n, one in enumerate(each)} for each in recordings]
    if list(map(len, numbers)) != list(map(len, recordings)):
        return []
    fullest = max(numbers, key=len)
    if any(2 * len(ids.keys() & fullest.keys()) <= len(ids) for ids in numbers):
        return []
    places: dict[Any, tuple[int, ...]] = {id: (number,) for id, number in fullest.items()}
    for ids in numbers:
        last: tuple[int, ...] = (-1,)
        for id in ids:  # One that the fullest lacks follows the one before it.
            last = places.setdefault(id, (last[0], len(places)))
    return [[ids.get(id) for ids in numbers] for id in sorted(places, key=places.__getitem__)]


def _fits(groups: list[Group], transcripts: Sequence[Transcript], other: int) -> bool:
    def words(group: Group, system: int) -> Sequence[str]:
        return () if (number := group[system]) is None else transcripts[system][number]

    apart = sum(distance(words(group, 0), words(group, other)) for group in groups)
    running = (list(chain.from_iterable(transcripts[system])) for system in (0, other))
    return apart <= _SLACK * distance(*running)


def check_same_speech(names: Sequence[str], texts: Sequence[Sequence[str]]) -> None:
    for (name, first), (other, second) in combinations(zip(names, texts, strict=True), 2):
        if bool(first) != bool(second):
            raise SltError(f"{other if first else name} has no words; leave it out")
        shorter = min(len(first), len(second))
        if shorter < _FEWEST_JUDGED:
            continue
        runs = shared_runs(first, second)
        shared = sum(run.size for run in runs if run.size > 1 or shorter < _FEWEST_FOR_PAIRS)
        if shared < _LEAST_SHARED * shorter:
            raise SltError(
                f"{name} and {other} do not seem to be the same speech: only {shared / shorter:.0%}"
                " of their words line up; combine only transcripts of one recording"
            )
        between = list(gaps([run for run in runs if not 0 < run.size < 4]))
        unrelated = min(
            sum(len(gap[side]) for gap in between if len(gap[side]) >= _LONG_GAP) for side in (0, 1)
        )
        if unrelated > _MOST_UNRELATED * shorter:
            raise SltError(
                f"{name} and {other} are only in part the same speech: each has {unrelated:,} "
                "words or more in stretches that the other lacks; check that they hold the same "
                "talks, in the same order"
            )
