"""Runs an engine so that terms, code and numbers come out as they must."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from math import log

from slt.core.engine import Candidate, Constraints, Engine
from slt.core.lattice import ASR, Lattice
from slt.lattices.paths import arc_scores
from slt.model.number_check import lost_numbers
from slt.model.passing import formula_walls, passed_through
from slt.model.terminology import Terminology
from slt.model.translation import TranslationModel
from slt.model.unknown_words import Lexicon, is_wordlike

TERM_BONUS = log(10)
"""A term counts as if the recogniser had found it ten times as likely."""

GLOSSARY = "glossary"
"""The feature that reports a path's bonuses. It has the weight of `asr`."""


class Guide:
    def __init__(
        self, model: TranslationModel, lexicon: Lexicon, terms: Terminology, drop_unknown: bool
    ) -> None:
        self._known, self._language = model.system.table.source_vocabulary, model.target.language
        self._lexicon, self.terms, self._drop_unknown = lexicon, terms, drop_unknown

    def decode(self, engine: Engine, lattices: Sequence[Lattice], k: int) -> list[list[Candidate]]:
        """The candidates of fitted lattices. One whose best loses a number is searched again."""
        constraints = list(map(self._constraints, lattices))
        favoured = list(map(self._favoured, lattices))
        lists = list(engine.decode(favoured, k, constraints))
        again = {
            n: replace(constraints[n], translations={**numbers, **constraints[n].translations})
            for n, (lattice, candidates) in enumerate(zip(lattices, lists, strict=True))
            if (numbers := self._lost(lattice, candidates[0], constraints[n]))
        }
        if again:
            found = engine.decode([favoured[n] for n in again], k, list(again.values()))
            for n, candidates in zip(again, found, strict=True):
                lists[n] = candidates
        for n, lattice in enumerate(lattices):
            if favoured[n] is not lattice:
                lists[n] = [self._without_bonus(lattice, candidate) for candidate in lists[n]]
            if self._drop_unknown:
                lists[n] = self._without_unknown(lattice, lists[n])
        return lists

    def fixed_words(self, path: Lattice, candidate: Candidate) -> dict[int, Sequence[str]]:
        """The words that must be written just so, by the position of each group's first."""
        texts = {arc: [text] for arc, text in passed_through(path, self._known).items()}
        fixed = texts | _of_arcs(path, self.terms.written)
        return {
            first: fixed[start]
            for start, end, first, last in (candidate.phrases if fixed else ())
            if start in fixed and end == start + 1 and last - first == len(fixed[start])
        }

    def unknown(self, path: Lattice, candidate: Candidate) -> dict[int, range]:
        """The source positions of the words that were copied or dropped, and their copies'."""
        lacking = set(filter(is_wordlike, self._lexicon.untranslatable(path.words)))
        if not (lacking := {word for word in lacking if word not in self.terms.written}):
            return {}
        passed = passed_through(path, self._known)
        return {
            start: range(first, last)
            for start, end, first, last in candidate.phrases
            if end == start + 1 and path.words[start] in lacking and start not in passed
        }

    def _constraints(self, lattice: Lattice) -> Constraints:
        texts = passed_through(lattice, self._known)
        copies = {arc: [lattice.words[arc]] for arc in texts}
        terms = _of_arcs(lattice, self.terms.tokens)
        return Constraints(copies | terms, formula_walls(lattice, texts))

    def _favoured(self, lattice: Lattice) -> Lattice:
        if lattice.is_linear or not (arcs := _of_arcs(lattice, self.terms.tokens)):
            return lattice
        scores = list(arc_scores(lattice))
        for arc in arcs:
            scores[arc] += TERM_BONUS
        return replace(lattice, scores={**lattice.scores, ASR: scores})

    def _without_bonus(self, lattice: Lattice, candidate: Candidate) -> Candidate:
        bonus = TERM_BONUS * sum(lattice.words[arc] in self.terms.tokens for arc in candidate.path)
        moved = {ASR: candidate.features[ASR] - bonus, GLOSSARY: bonus}
        return replace(candidate, features={**candidate.features, **moved})

    def _lost(self, lattice: Lattice, best: Candidate, given: Constraints) -> dict[int, list[str]]:
        words = [lattice.words[arc] for arc in best.path]
        lost = lost_numbers(words, best.words, self._language)
        return {
            best.path[at]: [words[at]] for at in lost if best.path[at] not in given.translations
        }

    def _without_unknown(self, lattice: Lattice, ranked: Sequence[Candidate]) -> list[Candidate]:
        distinct: dict[tuple[str, ...], Candidate] = {}
        for candidate in ranked:
            copies = self.unknown(lattice.along(candidate.path), candidate)
            shorter = _without(candidate, {j for span in copies.values() for j in span})
            distinct.setdefault(tuple(shorter.words), shorter)
        return list(distinct.values())


def _of_arcs(lattice: Lattice, by_word: Mapping[str, Sequence[str]]) -> dict[int, Sequence[str]]:
    if not by_word or by_word.keys().isdisjoint(lattice.words):
        return {}
    return {arc: by_word[word] for arc, word in enumerate(lattice.words) if word in by_word}


def _without(candidate: Candidate, dropped: set[int]) -> Candidate:
    kept = [j not in dropped for j in range(len(candidate.words))]
    new = list(accumulate(kept, initial=0))
    return replace(
        candidate,
        words=[word for word, keep in zip(candidate.words, kept, strict=True) if keep],
        alignment=[[i, new[j]] for i, j in candidate.alignment if kept[j]],
        phrases=[[a, b, new[c], new[d]] for a, b, c, d in candidate.phrases],
    )
