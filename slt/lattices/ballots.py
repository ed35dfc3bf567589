"""What each system says of a stretch of speech, made comparable with what the others say."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, groupby, pairwise
from math import exp
from typing import NamedTuple

import numpy as np

from slt.core.lattice import ASR, Lattice, Seconds
from slt.core.text import APOSTROPHES, bare_tokens, cased_tokens, split_marks
from slt.lattices.matching import gaps, shared_runs
from slt.lattices.network import to_network
from slt.lattices.numerals import LONGEST, key_of, spells
from slt.lattices.rewrite import rewrite

UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]|[^\u3040-\u30ff\u3400-\u9fff]+")
_USUAL_CONFIDENCE = 0.9
_LOOP_WEIGHT = 0.05
_LONGEST_PERIOD = 40  # words
_FEWEST_LOOPED = 6  # words, after the first time round
_LONGEST_DISPUTE = 30  # words


class Word(NamedTuple):
    written: str
    share: float
    """Its posterior within the system that heard it."""
    start: Seconds | None
    end: Seconds | None
    speaker: str | None
    touches: str
    """The character before it in the same written word, if any: `-` for `known` in `well-known`."""


@dataclass(slots=True)
class Ballot:
    """One slot of one system. What its words' shares leave of 1 is a vote for silence."""

    words: dict[str, Word]
    """By `key_of` their bare form, likeliest first."""
    segment: int
    weight: float = 1.0
    looped: bool = False

    @property
    def key(self) -> str:
        return next(iter(self.words))


def ballots_of(lattice: Lattice, segment: int) -> list[Ballot]:
    tokens = rewrite(lattice, _tokens)
    written, touching = _written_parts(tokens)
    # `to_network` keeps each arc's details, so an arc's number can ride along as its speaker.
    numbers = [str(arc) for arc in range(len(written))]
    network = tokens if tokens.is_linear else to_network(replace(tokens, speakers=numbers))
    absent = [None] * len(written)
    starts, ends = tokens.starts or absent, tokens.ends or absent
    speakers, confidences = tokens.speakers or absent, tokens.confidences or absent

    ballots = []
    for _, slot in groupby(range(len(network.words)), network.tails.__getitem__):
        ballot = Ballot({}, segment)
        for entry in slot:
            if network.words[entry]:
                arc, share = entry, 1.0
                if network is not tokens and network.speakers:
                    arc, share = int(network.speakers[entry] or 0), exp(network.scores[ASR][entry])
                details = starts[arc], ends[arc], speakers[arc], touching.get(arc, "")
                word, key = Word(written[arc], share, *details), key_of(tokens.words[arc])
                if same := ballot.words.get(key):
                    word = same._replace(share=same.share + share)
                ballot.words[key] = word
        if ballot.words:
            if network is tokens and (confidence := confidences[arc]) is not None:
                ballot.weight = (0.5 + min(max(confidence, 0.0), 1.0)) / (0.5 + _USUAL_CONFIDENCE)
            ballots.append(ballot)
    return ballots


def likeliest(ballots: Sequence[Ballot]) -> list[str]:
    """The system's own transcript, less its loops."""
    return [
        ballot.key
        for ballot in ballots
        if not ballot.looped and sum(word.share for word in ballot.words.values()) >= 0.5
    ]


@lru_cache(maxsize=1 << 16)
def _tokens(word: str) -> tuple[str, ...]:
    """Bare words. Chinese and Japanese, whose word boundaries are opinions, go by character."""
    return tuple(part for token in bare_tokens(word) for part in UNSPACED.findall(token))


def _written_parts(tokens: Lattice) -> tuple[list[str], dict[int, str]]:
    """Each token's own part of the written word, and by arc, `Word.touches`."""
    parts, touching = list(tokens.words), {}
    pending: dict[int, tuple[str, Sequence[str]]] = {}  # by the node inside a word
    for arc, text in enumerate(tokens.written or ()):
        before, rest = ("", _parts(text)) if text else pending.pop(tokens.tails[arc], ("", ()))
        if rest and _tokens(rest[0]) == (parts[arc],):
            parts[arc] = rest[0].strip()
            if before.strip():
                touching[arc] = before
            if len(rest) > 1:
                pending[tokens.heads[arc]] = rest[0][-1], rest[1:]
    return parts, touching


@lru_cache(maxsize=1 << 16)
def _parts(text: str) -> tuple[str, ...]:
    """The text cut before each of its `_tokens` but the first."""
    starts, place = [], 0
    plain = text.translate(dict.fromkeys(map(ord, APOSTROPHES), "'"))
    for token in cased_tokens(text):
        for part in UNSPACED.findall(token):
            if (found := plain.find(part, place)) < 0:
                return (text,)
            starts.append(plain.rfind(" ", place, found) + 1 or found)
            place = found + len(part)
    cuts = [0, *starts[1:], len(text)]
    return tuple(text[first:end] for first, end in pairwise(cuts))


def discount_loops(ballots: Sequence[Ballot]) -> None:
    """Weaken the repeats of words said three times running. They stand if no system objects."""
    ids: dict[str, int] = {}
    words = np.array([ids.setdefault(ballot.key, len(ids)) for ballot in ballots])
    for period in range(1, min(_LONGEST_PERIOD, len(words) // 3) + 1):
        repeats = np.concatenate([[False], words[period:] == words[:-period], [False]])
        runs = np.flatnonzero(repeats[1:] != repeats[:-1]).reshape(-1, 2)  # [runs, first and end]
        for first, end in runs[runs[:, 1] - runs[:, 0] >= max(2 * period, _FEWEST_LOOPED)]:
            for ballot in ballots[first + period : end + period]:
                ballot.weight, ballot.looped = _LOOP_WEIGHT, True


def join_numbers(systems: Sequence[list[Ballot]]) -> None:
    """Where one system has `25` and another `twenty five`, give both the digits."""
    for first, second in combinations(systems, 2):
        keys = [ballot.key for ballot in first], [ballot.key for ballot in second]
        if keys[0] == keys[1]:
            continue
        for rows, columns in reversed(list(gaps(shared_runs(*keys)))):
            if rows and columns and 2 < len(rows) + len(columns) <= _LONGEST_DISPUTE:
                left, right = first[rows.start : rows.stop], second[columns.start : columns.stop]
                first[rows.start : rows.stop] = _joined(left, right)
                second[columns.start : columns.stop] = _joined(right, left)


def _joined(ballots: list[Ballot], others: list[Ballot]) -> Iterator[Ballot]:
    keys, first = [ballot.key for ballot in ballots], 0
    targets = {other.key: other.words[other.key] for other in others}
    numbers = [key for key, word in targets.items() if split_marks(word.written)[1][:1].isdigit()]
    while first < len(ballots):
        for end in range(min(len(keys), first + LONGEST), first, -1):
            part = keys[first:end]
            key = next((n for n in numbers if [n] != part and spells(part, n)), None)
            if key and ballots[first].segment == ballots[end - 1].segment:
                yield _fused(ballots[first:end], key, split_marks(targets[key].written)[1])
                break
        else:
            end = first + 1
            yield ballots[first]
        first = end


def _fused(ballots: list[Ballot], key: str, core: str) -> Ballot:
    words = [ballot.words[ballot.key] for ballot in ballots]
    written = split_marks(words[0].written)[0] + core + split_marks(words[-1].written)[2]
    share = min(word.share for word in words)
    word = words[0]._replace(written=written, share=share, end=words[-1].end)
    return replace(ballots[0], words={key: word})
