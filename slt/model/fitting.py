"""Fits a recogniser's lattices to a translation model, and joins what had to be cut."""

import heapq
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from slt.core.arrays import Ragged
from slt.core.engine import Candidate
from slt.core.lattice import ARC_DETAILS, Lattice
from slt.decoder.engine import PhraseDecoder
from slt.lattices.paths import keep_best
from slt.lattices.prune import prune
from slt.lattices.rewrite import rewrite
from slt.lattices.split import split_long
from slt.model.translation import TranslationModel

MAX_WORDS = 200
"""Longer segments are translated in pieces, which keeps time linear in their length."""

MAX_NODES, MAX_ARCS = 1_000, 10_000
"""Beyond these a piece loses its least likely arcs."""

Choice = tuple[Lattice, Candidate]
"""A translation, and the path that it translates as a lattice of its own."""


class Fitter:
    def __init__(self, model: TranslationModel, asr_nbest: int | None = None) -> None:
        self._system, self._asr_nbest = model.system, asr_nbest
        self._regroup = model.source.regroup
        self._tokens_of = model.source.tokeniser(model.system.table.source_vocabulary)
        self._glosser = PhraseDecoder(model.system, beam=1)

    def fit(self, lattice: Lattice) -> list[Lattice]:
        """The lattice in the model's tokens, as one or more pieces that an engine can take."""
        if self._asr_nbest is not None:
            lattice = keep_best(lattice, self._asr_nbest)
        lattice = self._regroup(lattice)
        pieces = split_long(rewrite(lattice, self._tokens_of), MAX_WORDS, self._sentence_odds)
        return [prune(piece, max_nodes=MAX_NODES, max_arcs=MAX_ARCS) for piece in pieces]

    def _sentence_odds(self, words: Sequence[str]) -> list[float]:
        """The log odds that a sentence begins at each word.

        A model need not have a language model of its source, so this asks that of the target about
        the word-by-word translation of the two words on each side.
        """
        ngrams, distinct = self._system.language_models[0].ngrams, list(dict.fromkeys(words))
        lists = self._glosser.decode([Lattice.from_words([word]) for word in distinct])
        gloss = {
            word: ngrams.encode(candidates[0].words).tolist()
            for word, candidates in zip(distinct, lists, strict=True)
        }
        glosses: list[list[int]] = [[], [], *map(gloss.__getitem__, words), []]
        before = [glosses[at] + glosses[at + 1] for at in range(len(words))]
        after = [glosses[at + 2] + glosses[at + 3] for at in range(len(words))]

        def totals(rows: list[list[int]], bos: bool, eos: bool) -> Any:
            scores = ngrams.score_tokens(Ragged.from_rows(rows), bos, eos)
            return np.diff(np.append(0.0, scores.values.cumsum(dtype=float))[scores.offsets])

        joined = [left + right for left, right in zip(before, after, strict=True)]
        cut = totals(before, False, True) + totals(after, True, False)
        return list(cut - totals(joined, False, False))


def join_pieces(
    pieces: Sequence[Lattice], lists: Sequence[Sequence[Candidate]], k: int
) -> list[Choice]:
    """The `k` best translations of a lattice, from those of its pieces."""
    if len(pieces) == 1:
        return [(_path_of(pieces[0], candidate), candidate) for candidate in lists[0]]
    best: list[tuple[float, Any]] = [(0.0, None)]  # a score, and the chosen candidates, linked
    for candidates in lists:
        extended = (
            (score + candidate.score, (candidate, earlier))
            for rank, (score, earlier) in enumerate(best, 1)
            for candidate in candidates[: k // rank]
        )
        best = heapq.nlargest(k, extended, key=lambda entry: entry[0])
    distinct: dict[tuple[str, ...], Choice] = {}
    for _, link in best:
        chosen = []
        while link:
            candidate, link = link
            chosen.append(candidate)
        choice = _concatenate(pieces, chosen[::-1])
        distinct.setdefault(tuple(choice[1].words), choice)
    return list(distinct.values())


def _path_of(lattice: Lattice, candidate: Candidate) -> Lattice:
    return lattice if len(candidate.path) == len(lattice.words) else lattice.along(candidate.path)


def _concatenate(pieces: Sequence[Lattice], candidates: Sequence[Candidate]) -> Choice:
    words: list[str] = []
    alignment, phrases, source = [], [], 0
    features: Counter[str] = Counter()
    for candidate in candidates:
        target = len(words)
        alignment += [[source + i, target + j] for i, j in candidate.alignment]
        phrases += [
            [source + a, source + b, target + c, target + d] for a, b, c, d in candidate.phrases
        ]
        features.update(candidate.features)
        words += candidate.words
        source += len(candidate.path)

    paths = list(map(_path_of, pieces, candidates))
    columns: dict[str, Any] = {
        name: list(chain.from_iterable(getattr(path, name) for path in paths))
        for name in ("words", *ARC_DETAILS)
        if getattr(paths[0], name) is not None
    }
    scores = {name: [x for path in paths for x in path.scores[name]] for name in paths[0].scores}
    columns |= {"tails": range(source), "heads": range(1, source + 1)}
    path = replace(paths[0], scores=scores, end=paths[-1].end, **columns)
    score = sum(candidate.score for candidate in candidates)
    return path, Candidate(words, range(source), score, dict(features), alignment, phrases)
