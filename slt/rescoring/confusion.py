"""Confusion networks of several systems' translations: one with each system as the skeleton."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.vocabulary import Vocabulary
from slt.lattices.ballots import Ballot, Word
from slt.lattices.matching import distance
from slt.lattices.shifts import shifted
from slt.lattices.voting import columns_of
from slt.lm.model import SPECIAL_WORDS, NgramModel
from slt.lm.table import BEGIN, END
from slt.lm.trie import Ngrams
from slt.rescoring.outputs import Outputs, Token, elected, is_word

PRIMARY, WORDS, MARKS = "primary", "words", "marks"

_ORDER = 4
_CERTAIN = Word("", 1.0, None, None, None, "")


class FullModel(NamedTuple):
    """A language model of the target language."""

    ngrams: NgramModel
    ids_of: Callable[[str], Sequence[int]]
    """Its words for one token, which may be none."""


class _Arc(NamedTuple):
    token: Token | None
    values: Sequence[float]  # by `arc_features`


@dataclass(frozen=True)
class Networks:
    """The last slot of each network has one empty arc, which ends the sentence."""

    first_networks: Array  # int64 [segments + 1]
    first_slots: Array  # int64 [networks + 1]
    first_arcs: Array  # int64 [slots + 1]
    tokens: Sequence[Token | None]  # by arc
    labels: Array  # int32 [arcs], in `keys`; -1 for an empty arc
    keys: Sequence[str]
    values: Array  # float64 [arcs, `arc_features`]
    readings: Sequence[tuple[NgramModel, Ragged]]
    """The model of the hypotheses and perhaps the full one, each with its words for each arc."""


def arc_features(n_systems: int) -> list[str]:
    """A system's feature is minus the edits and shifts that part its translation from the path.

    `PRIMARY` is that of the skeleton.
    """
    return [*(f"system_{number + 1}" for number in range(n_systems)), PRIMARY, WORDS, MARKS]


def networks_of(outputs: Outputs, segments: Sequence[int], full: FullModel | None) -> Networks:
    by_segment = [outputs.tokens(segment) for segment in segments]
    unions = [list(_union(systems, outputs.punctuated)) for systems in by_segment]
    networks = list(chain.from_iterable(unions))
    slots = list(chain.from_iterable(networks))
    tokens, values = zip(*chain.from_iterable(slots), strict=True)
    firsts = [offsets_of(map(len, level)) for level in (unions, networks, slots)]
    first_networks, first_slots, first_arcs = firsts
    vocabulary = Vocabulary([""])
    labels = vocabulary.add([token.key if token else "" for token in tokens]) - 1

    # A system that writes no marks would vote against every n-gram with one.
    is_read = (lambda key: True) if all(outputs.punctuated) else is_word
    small, ids = _model_of(
        [[[t.key for t in own if is_read(t.key)] for own in systems] for systems in by_segment]
    )
    owners = np.repeat(range(len(unions)), np.diff(first_arcs[first_slots[first_networks]]))
    words: list[Sequence[int]] = [
        [ids[owner][token.key]] if token and is_read(token.key) else []
        for owner, token in zip(owners.tolist(), tokens, strict=True)
    ]
    readings = [(small, words)]
    if full:
        readings.append((full.ngrams, [full.ids_of(t.inner) if t else [] for t in tokens]))
    for _, rows in readings:
        for last in (first_arcs[first_slots[1:]] - 1).tolist():
            rows[last] = [END]
    return Networks(
        first_networks,
        first_slots,
        first_arcs,
        tokens,
        labels,
        vocabulary.words[1:],
        np.array(values, np.float64),
        [(model, Ragged.from_rows(rows)) for model, rows in readings],
    )


def _union(systems: list[list[Token]], punctuated: Sequence[bool]) -> Iterator[list[list[_Arc]]]:
    """A system that gave no translation has no say."""
    keys = [[token.key for token in tokens] for tokens in systems]
    present = [number for number, own in enumerate(keys) if own] or [0]
    for skeleton in present:
        if keys.index(keys[skeleton]) < skeleton:
            continue
        orders, shifts = {}, [0.0] * (len(systems) + 3)
        for number in present:
            orders[number], n_shifts = shifted(keys[number], keys[skeleton])
            shifts[number] -= n_shifts
        apart = {n: distance([keys[n][at] for at in orders[n]], keys[skeleton]) for n in present}
        voters = sorted(present, key=lambda number: (number != skeleton, apart[number]))
        columns = columns_of(
            [[Ballot({keys[n][at]: _CERTAIN}, 0) for at in orders[n]] for n in voters]
        )
        unread = {n: map(systems[n].__getitem__, orders[n]) for n in voters}
        slots = []
        for column in columns:
            ballots = dict(zip(voters, column, strict=True))
            said = {n: next(unread[n]) if ballots[n] else None for n in present}
            slots.append(_slot(said, skeleton, punctuated))
        yield [*slots, [_Arc(None, shifts)]]


def _slot(said: dict[int, Token | None], skeleton: int, punctuated: Sequence[bool]) -> list[_Arc]:
    if not any(token and is_word(token.key) for token in said.values()):
        said = {n: token for n, token in said.items() if token or punctuated[n]}
    keys = {n: token.key if token else "" for n, token in said.items()}
    arcs = []
    for key in dict.fromkeys(keys.values()):
        votes = [-(keys.get(n, key) != key) for n in (*range(len(punctuated)), skeleton)]
        own = [token for token in said.values() if token and token.key == key]
        counts = is_word(key), bool(key) and not is_word(key)
        arcs.append(_Arc(elected(own) if own else None, [*votes, *counts]))
    return arcs


def _model_of(segments: list[list[list[str]]]) -> tuple[NgramModel, list[dict[str, int]]]:
    """One n-gram model, in which each segment has words of its own, and their ids.

    A word scores minus the share of the segment's hypotheses that lack the n-gram that it ends,
    averaged over the orders from 2. So agreement on word order counts, whatever the skeleton.
    """
    size, ids = len(SPECIAL_WORDS), []
    scores: list[dict[tuple[int, ...], float]] = [{} for _ in range(_ORDER)]
    for hypotheses in segments:
        distinct = dict.fromkeys(chain.from_iterable(hypotheses))
        ids.append({key: size + number for number, key in enumerate(distinct)})
        size += len(distinct)
        rows = [(BEGIN, *map(ids[-1].__getitem__, keys), END) for keys in hypotheses if keys]
        for n in range(2, _ORDER + 1):
            sets = ({row[at : at + n] for at in range(len(row) - n + 1)} for row in rows)
            for ngram, count in Counter(chain.from_iterable(sets)).items():
                orders = _ORDER - n + 1 if ngram[0] == BEGIN else 1  # It stands for longer ones.
                gain = orders * count / len(rows) / (_ORDER - 1)
                scores[n - 1][ngram] = scores[n - 2].get(ngram[1:], -1.0) + gain
    scores[0] = {(word,): -1.0 for word in range(size)}
    ngrams = [
        Ngrams(
            np.array(list(own), np.int32).reshape(-1, n),
            np.fromiter(own.values(), np.float32),
            np.zeros(len(own), np.float32),
        )
        for n, own in enumerate(scores, 1)
    ]
    vocabulary = Vocabulary([*SPECIAL_WORDS, *map(str, range(len(SPECIAL_WORDS), size))])
    return NgramModel.from_ngrams(vocabulary, ngrams), ids
