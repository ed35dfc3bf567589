"""Weighs and orders candidates that are few enough to be held as records."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from slt.core.arrays import Ragged, offsets_of
from slt.core.engine import Candidate, KBestLists, Weights
from slt.core.vocabulary import Vocabulary


def ranked(candidates: Iterable[Candidate], weights: Weights) -> list[Candidate]:
    """Scored, best first, and no two with the same words. An absent feature is 0."""
    scored = [
        replace(one, score=sum(weights.get(name, 0.0) * x for name, x in one.features.items()))
        for one in candidates
    ]
    distinct: dict[tuple[str, ...], Candidate] = {}
    for one in sorted(scored, key=lambda one: -one.score):
        distinct.setdefault(tuple(one.words), one)
    return list(distinct.values())


def as_columns(lists: Sequence[Sequence[Candidate]], names: Sequence[str]) -> KBestLists:
    rows, vocabulary = list(chain.from_iterable(lists)), Vocabulary()
    features = np.array([[one.features.get(name, 0.0) for name in names] for one in rows], float)
    words = vocabulary.add_sentences([one.words for one in rows])
    return KBestLists(
        offsets_of(map(len, lists)),
        np.array([one.score for one in rows], float),
        names,
        features.reshape(len(rows), len(names)),
        vocabulary.words,
        words,
        Ragged.from_rows([one.path for one in rows]),
        _tuples([one.alignment for one in rows], 2),
        _tuples([one.phrases for one in rows], 4),
    )


def _tuples(rows: Sequence[Sequence[Sequence[int]]], width: int) -> Ragged:
    values = np.array(list(chain.from_iterable(rows)), np.int32).reshape(-1, width)
    return Ragged(offsets_of(map(len, rows)), values)
