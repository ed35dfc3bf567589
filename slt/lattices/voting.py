"""Aligning several systems' ballots into columns, and counting each column into a slot."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from math import log
from typing import Any, NamedTuple

from rapidfuzz.distance import Levenshtein

from slt.core.lattice import ASR, EMPTY, Lattice
from slt.core.text import split_marks
from slt.lattices.ballots import Ballot, Word
from slt.lattices.boundaries import is_abbreviation
from slt.lattices.build import from_slots
from slt.lattices.matching import align

SHARPNESS = 2.0
"""Shares of the vote are raised to this power: systems that agree are right more often still."""

_SHORTEST_DROP = 5  # words
_DROP_WEIGHT = 0.7  # Silence over a long stretch loses one to one, and wins two to one.
_STYLE_WEIGHT = 0.01  # Each of case and marks that a system lacks scales its say in written forms.
_MARKS = ".,?!:;…。，、？！"
_ROUNDING = 1e-9
_SILENCE = Word(EMPTY, 1.0, None, None, None, "")

Column = list[Ballot | None]
"""By system."""


class Voter(NamedTuple):
    weight: float
    novelty: Sequence[float]
    """By system, how much of its weight it adds to a word that that system has voted for."""
    cased: bool
    punctuated: bool
    score_name: str | None


class Entry(NamedTuple):
    """An alternative in a slot."""

    word: Word
    """Its share is the posterior."""
    votes: Sequence[float]
    """By system."""


def columns_of(systems: Sequence[Sequence[Ballot]]) -> list[Column]:
    """Each system in turn is aligned to the columns of those before it."""
    columns: list[Column] = []
    for count, ballots in enumerate(systems):
        pairs = align(list(map(_keys, columns)), [ballot.words for ballot in ballots])
        columns = [
            [*([None] * count if i is None else columns[i]), None if j is None else ballots[j]]
            for i, j in pairs
        ]
    return columns


def _keys(column: Column) -> list[str]:
    shares: dict[str, float] = defaultdict(float)
    for ballot in filter(None, column):
        for key, word in ballot.words.items():
            shares[key] += word.share
    return sorted(shares, key=shares.__getitem__, reverse=True)


def count(columns: Sequence[Column], voters: Sequence[Voter]) -> list[list[Entry]]:
    """A slot for each column, with its winner first."""
    silences = [_silence_weights(columns, system) for system in range(len(voters))]
    return [
        _slot(column, voters, weights)
        for column, weights in zip(columns, zip(*silences, strict=True), strict=True)
    ]


def _silence_weights(columns: Sequence[Column], system: int) -> list[float]:
    """By column, what it counts that the system has no word there."""
    weights = []
    for absent, run in groupby(columns, lambda column: column[system] is None):
        size = len(list(run))
        weights += [_DROP_WEIGHT if absent and size >= _SHORTEST_DROP else 1.0] * size
    return weights


def _slot(column: Column, voters: Sequence[Voter], silences: Sequence[float]) -> list[Entry]:
    totals: dict[str, float] = defaultdict(float)
    votes: dict[str, list[float]] = defaultdict(lambda: [0.0] * len(voters))
    forms: dict[str, list[tuple[float, Word]]] = defaultdict(list)
    mark = _mark_after(column, voters)
    for system, (ballot, voter) in enumerate(zip(column, voters, strict=True)):
        weight, rest = voter.weight * (ballot.weight if ballot else silences[system]), 1.0
        for key, word in ballot.words.items() if ballot else ():
            totals[key] += weight * word.share * _novelty(voter, votes[key])
            votes[key][system] = word.share
            if mark and not voter.punctuated and word.written[-1:].isalnum():
                word = word._replace(written=word.written + mark)
            say = weight * word.share * _STYLE_WEIGHT ** (2 - voter.cased - voter.punctuated)
            forms[key].append((say, word))
            rest -= word.share
        if rest > _ROUNDING and weight:
            totals[EMPTY] += weight * rest * _novelty(voter, votes[EMPTY])
            votes[EMPTY][system] = rest

    heard = [word for said in forms.values() for _, word in said]
    timed = next((word for word in heard if word.start is not None), _SILENCE)
    speaker = next((word.speaker for word in heard if word.speaker is not None), None)
    whole = sum(total**SHARPNESS for total in totals.values())
    slot = []
    for key in sorted(totals, key=totals.__getitem__, reverse=True):
        share = totals[key] ** SHARPNESS / whole
        if key:
            touches = max(form.touches for _, form in forms[key])
            word = Word(_usual_form(forms[key]), share, timed.start, timed.end, speaker, touches)
        else:
            word = _SILENCE._replace(share=share)
        slot.append(Entry(word, votes[key]))
    return slot


def _mark_after(column: Column, voters: Sequence[Voter]) -> str:
    """What the first system that writes marks has here. It holds even if its word is outvoted."""
    for ballot, voter in zip(column, voters, strict=True):
        if ballot and voter.punctuated:
            written = ballot.words[ballot.key].written
            return "" if is_abbreviation(written) else written[len(written.rstrip(_MARKS)) :]
    return ""


def _novelty(voter: Voter, votes: Sequence[float]) -> float:
    if not any(votes):
        return 1.0
    return 1.0 - max(vote * (1.0 - new) for vote, new in zip(votes, voter.novelty, strict=True))


def _usual_form(forms: list[tuple[float, Word]]) -> str:
    """The one that is nearest to all, so that `Paris,` and `Paris.` agree on the capital."""
    if all(word.written == forms[0][1].written for _, word in forms):
        return forms[0][1].written
    return min(
        (word.written for _, word in forms),
        key=lambda own: sum(say * Levenshtein.distance(own, w.written) for say, w in forms),
    )


def network_of(slots: Sequence[list[Entry]], voters: Sequence[Voter], **fields: Any) -> Lattice:
    slots = _with_whole_words(slots)
    entries = [entry for slot in slots for entry in slot]
    written = [_unjoined(entry.word.written) for entry in entries]
    words = [_without_loose_marks(text) if " " in text else text for text in written]
    scores = {ASR: [log(max(entry.word.share, _ROUNDING)) for entry in entries]}
    for system, voter in enumerate(voters):
        if voter.score_name is not None:
            scores[voter.score_name] = [entry.votes[system] for entry in entries]
    for name in ("start", "end", "speaker"):
        column = [getattr(entry.word, name) for entry in entries]
        if known := [value for value in column if value is not None]:
            fields[name + "s"] = column
            if name != "speaker" and fields.get(name) is None:
                fields[name] = min(known) if name == "start" else max(known)
    return from_slots(
        words,
        map(len, slots),
        scores=scores,
        written=None if written == words else written,
        confidences=[entry.word.share for entry in entries],
        **fields,
    )


def _with_whole_words(slots: Sequence[list[Entry]]) -> list[list[Entry]]:
    """Put `well-` and `known` together again, where neither has an alternative."""
    whole: list[list[Entry]] = []
    for slot in slots:
        if whole and len(whole[-1]) == len(slot) == 1 and slot[0].word.touches:
            (first, votes), second = whole[-1][0], slot[0].word
            if first.written.endswith(second.touches):
                word = first._replace(written=first.written + second.written, end=second.end)
                whole[-1] = [Entry(word, votes)]
                continue
        whole.append(slot)
    return whole


def _unjoined(text: str) -> str:
    """A first part that stays alone loses the hyphen or stroke that joined it to the next."""
    return text[:-1] if text[-1:] in ("-", "/") and text[-2:-1].isalnum() else text


def _without_loose_marks(text: str) -> str:
    return " ".join(part for part in text.split() if split_marks(part)[1])
