"""Several systems' outputs for the same speech, as one confusion network for each segment."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations
from typing import Any, NamedTuple

import numpy as np

from slt.core.arrays import Array
from slt.core.errors import SltError
from slt.core.lattice import ASR, Lattice, Recording
from slt.lattices.ballots import Ballot, ballots_of, discount_loops, join_numbers, likeliest
from slt.lattices.boundaries import ends_sentence, is_abbreviation
from slt.lattices.matching import distance
from slt.lattices.pairing import Group, check_same_speech, shared_segments
from slt.lattices.voting import Column, Entry, Voter, columns_of, count, network_of

TRUST = 0.25
"""A system's weight is its disagreement with the others to the power of minus this."""

_LEAST_WEIGHT, _LEAST_NOVELTY = 0.75, 0.5  # Two systems always outvote one.
_PRIOR_EDITS = 20  # Few edits say little about a system.
_WORDS_PER_MARK = 100  # at most, in a system that punctuates
_TIE_BREAK = 1e-6  # Lets one system win every tie, so that two readings are not mixed.


class _System(NamedTuple):
    name: str
    score_name: str | None
    segments: Sequence[Lattice]
    ballots: list[list[Ballot]]  # by segment
    transcript: list[list[str]]  # by segment


def combine(
    recordings: Sequence[Iterable[Lattice]], score_names: Sequence[str] | None = None
) -> Recording:
    """Align and vote. Arcs score their log posterior; the order of `recordings` does not matter.

    Recordings that are cut differently are given the segments of the one that has most. With
    `score_names`, each arc also scores, under each system's name, that system's vote from 0 to 1.
    """
    if len(recordings) < 2:
        raise SltError("combining needs two or more transcripts of the same speech")
    if score_names is not None and not (
        len(recordings) == len(score_names) == len(set(score_names) - {ASR})
    ):
        raise SltError(f"each system needs a score name of its own, other than {ASR!r}")
    systems = [
        _system(recording, number, score_names[number] if score_names else None)
        for number, recording in enumerate(recordings)
    ]
    systems.sort(key=lambda system: (system.transcript, [_text(one) for one in system.segments]))
    groups = shared_segments([s.segments for s in systems], [s.transcript for s in systems])
    texts = [_running_text(system, groups, number) for number, system in enumerate(systems)]
    check_same_speech([system.name for system in systems], texts)

    edits = _edits_between(texts)
    order = np.argsort(edits.sum(axis=1), kind="stable").tolist()
    systems = [systems[number] for number in order]
    voters = _voters(systems, edits[order][:, order])
    if groups is None:
        guide = max(range(len(systems)), key=lambda number: len(systems[number].segments))
        segments = list(_recut(systems, voters, guide))
        note = f"The inputs are cut differently; the segments are those of {systems[guide].name}."
    else:
        segments = [_vote(systems, voters, [group[n] for n in order]) for group in groups]
        note = "The inputs share their segments."
    name, inputs = (
        "+".join(s.name for s in systems),
        [path for r in recordings for path in getattr(r, "inputs", ())],
    )
    return Recording(segments, name, "combined", [note], inputs)


def _system(recording: Iterable[Lattice], number: int, score_name: str | None) -> _System:
    name = recording.name if isinstance(recording, Recording) else ""
    segments = list(recording)
    ballots = [ballots_of(lattice, segment) for segment, lattice in enumerate(segments)]
    discount_loops(list(chain.from_iterable(ballots)))
    transcript = list(map(likeliest, ballots))
    return _System(name or f"input {number + 1}", score_name, segments, ballots, transcript)


def _text(lattice: Lattice) -> str:
    return " ".join(lattice.written or lattice.words)


def style_of(lines: Iterable[str]) -> tuple[bool, bool]:
    """Whether a system writes case, and whether marks. Some write only `I`, names and `U.S.`."""
    text = " ".join(lines)
    words = text.split()
    marked = sum(word.endswith(tuple(".,?!")) and not is_abbreviation(word) for word in words)
    punctuated = marked * _WORDS_PER_MARK >= len(words) or "。" in text
    return text not in (text.lower(), text.upper()), punctuated


def _running_text(system: _System, groups: list[Group] | None, number: int) -> list[str]:
    order = [group[number] for group in groups] if groups else range(len(system.segments))
    return [word for segment in order if segment is not None for word in system.transcript[segment]]


def _edits_between(texts: list[list[str]]) -> Array:
    edits = np.zeros((len(texts), len(texts)))
    for first, second in combinations(range(len(texts)), 2):
        edits[first, second] = edits[second, first] = distance(texts[first], texts[second])
    return edits


def _voters(systems: list[_System], edits: Array) -> list[Voter]:
    """Weights from the edits [systems, systems] between transcripts, with no reference.

    Alone, a system that is near to all the others is likeliest to be right. But two that are near
    to each other share their mistakes, so their agreement says less than that of two unlike ones.
    """
    apart = edits.sum(axis=1) + _PRIOR_EDITS
    weights = np.maximum((apart.min() / apart) ** TRUST, _LEAST_WEIGHT)
    weights -= _TIE_BREAK * 2.0 ** np.arange(1 - len(systems), 1)
    usual = np.median(edits[np.triu_indices(len(systems), 1)])
    novelty = np.clip((edits + _PRIOR_EDITS) / (usual + _PRIOR_EDITS), _LEAST_NOVELTY, 1.0)
    return [
        Voter(weight, row, *style_of(map(_text, system.segments)), system.score_name)
        for weight, row, system in zip(weights.tolist(), novelty.tolist(), systems, strict=True)
    ]


def _counted(
    ballots: list[list[Ballot]], voters: list[Voter]
) -> tuple[list[Column], list[list[Entry]]]:
    join_numbers(ballots)
    columns = columns_of(ballots)
    return columns, count(columns, voters)


def _vote(systems: list[_System], voters: list[Voter], group: Group) -> Lattice:
    """A system that lacks the segment has no say in it."""
    pairs = list(zip(systems, group, strict=True))
    ballots = [[] if number is None else system.ballots[number] for system, number in pairs]
    voters = [
        voter._replace(weight=0.0) if number is None else voter
        for voter, number in zip(voters, group, strict=True)
    ]
    own = [system.segments[number] for system, number in pairs if number is not None]
    labelled = max(own, key=lambda one: (one.start is not None, not one.id.isdigit()))
    return network_of(_counted(ballots, voters)[1], voters, **_labels(labelled))


def _recut(systems: list[_System], voters: list[Voter], guide: int) -> Iterator[Lattice]:
    """Align the running texts, and cut where the guide does."""
    ballots = [list(chain.from_iterable(system.ballots)) for system in systems]
    columns, slots = _counted(ballots, voters)
    pieces: list[list[list[Entry]]] = [[] for _ in systems[guide].segments]
    waiting: list[list[Entry]] = []  # slots since the guide's last word
    last = 0
    for column, slot in zip(columns, slots, strict=True):
        if (ballot := column[guide]) is None:
            waiting.append(slot)
            continue
        if waiting:
            cut = _sentence_end([*pieces[last][-1:], *waiting]) - bool(pieces[last])
            between = last + 1 if ballot.segment > last + 1 else ballot.segment
            pieces[last] += waiting[: max(cut, 0)]
            pieces[between] += waiting[max(cut, 0) :]
        waiting, last = [], ballot.segment
        pieces[last].append(slot)
    if waiting:
        pieces[last] += waiting
    for piece, segment in zip(pieces, systems[guide].segments, strict=True):
        yield network_of(piece, voters, **_labels(segment))


def _sentence_end(slots: list[list[Entry]]) -> int:
    """How many of the slots lie up to the first sentence mark; all, if there is none."""
    ends = (n for n, slot in enumerate(slots, 1) if ends_sentence(slot[0].word.written))
    return next(ends, len(slots))


def _labels(lattice: Lattice) -> dict[str, Any]:
    return {name: getattr(lattice, name) for name in ("id", "talk", "start", "end")}
