"""A translation network, as an `Engine`. Its words are cased, and its marks are tokens."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from slt.core.engine import Candidate, Constraints, KBestLists, Weights, changed_weights
from slt.core.lattice import ASR, Lattice
from slt.core.text import split_marks
from slt.lattices.paths import arc_scores, n_best
from slt.neural.checks import FAULTS
from slt.neural.network import Network
from slt.neural.ranking import as_columns, ranked
from slt.neural.sentences import Rendering, Word, render

NEURAL, SOURCE_WORDS, TARGET_WORDS = "neural", "source_words", "target_words"

BANS = {fault.value: -100.0 for fault in FAULTS}
WEIGHTS = {NEURAL: 1.0, TARGET_WORDS: 0.3, ASR: 1.5, SOURCE_WORDS: 0.0, **BANS}

BEAM, MAX_BEAM = 4, 8
PATHS = 3
_PATH_MARGIN = 3.0  # A path that the recogniser scores so much lower is not worth the time.

Wording = Callable[[Sequence[Lattice]], list[list[Word]]]
"""Gives single paths as cased and punctuated words."""


@dataclass(frozen=True)
class NeuralEngine:
    """Translates the best `paths` of each lattice. A path has `MAX_BEAM` candidates at most."""

    network: Network
    wording: Wording
    weights: Weights
    paths: int = PATHS

    def with_weights(self, weights: Weights) -> "NeuralEngine":
        return replace(self, weights=changed_weights(self.weights, weights))

    def decode(
        self,
        lattices: Sequence[Lattice],
        k: int = 1,
        constraints: Sequence[Constraints] | None = None,
    ) -> KBestLists:
        lists = self.candidates(lattices, k, constraints)
        return as_columns([ranked(own, self.weights)[:k] for own in lists], list(self.weights))

    def candidates(
        self, lattices: Sequence[Lattice], k: int, constraints: Sequence[Constraints] | None = None
    ) -> list[list[Candidate]]:
        """All that a search for `k` finds, with their features, and as yet unscored."""
        given = constraints or [Constraints()] * len(lattices)
        jobs = [(n, path) for n, lattice in enumerate(lattices) for path in self._paths(lattice)]
        spoken = [[arc for arc in path if lattices[n].words[arc]] for n, path in jobs]
        worded = self.wording(
            [lattices[n].along(a) for (n, _), a in zip(jobs, spoken, strict=True)]
        )
        texts = [
            constrained(words, lattices[n], arcs, given[n])
            for (n, _), arcs, words in zip(jobs, spoken, worded, strict=True)
        ]
        found = render(self.network, texts, min(max(k, BEAM), MAX_BEAM))
        lists: list[list[Candidate]] = [[] for _ in lattices]
        for (n, path), arcs, renderings in zip(jobs, spoken, found, strict=True):
            heard = sum(map(arc_scores(lattices[n]).__getitem__, path))
            lists[n] += (_candidate(one, arcs, heard) for one in renderings)
        return lists

    def _paths(self, lattice: Lattice) -> list[list[int]]:
        paths, scores = n_best(lattice, self.paths), arc_scores(lattice)
        totals = [sum(scores[arc] for arc in path) for path in paths]
        close = (total >= totals[0] - _PATH_MARGIN for total in totals)
        return [path for path, is_close in zip(paths, close, strict=True) if is_close]


def constrained(
    words: Sequence[Word], lattice: Lattice, path: Sequence[int], constraints: Constraints
) -> list[Word]:
    """A path's words, with fixed translations in place, and a sentence's end at each wall."""
    if not (constraints.translations or constraints.walls):
        return list(words)
    fixed = {
        place: " ".join(constraints.translations[arc])
        for place, arc in enumerate(path)
        if arc in constraints.translations
    }
    result: list[Word] = []
    for word in (part for whole in words for part in _with_terms(whole, fixed, lattice, path)):
        head, after = lattice.heads[path[word.arcs[-1]]], word.arcs[-1] + 1
        tail = lattice.tails[path[after]] if after < len(path) else head
        if any(head <= wall <= tail for wall in constraints.walls):
            word = word._replace(ends_sentence=True)
        last = result[-1] if result else None
        if last and word.fixed and last.fixed and _run_on(last, word):  # as in a formula
            text, arcs = f"{last.text} {word.text}", (*last.arcs, *word.arcs)
            result[-1] = Word(text, arcs, f"{last.fixed} {word.fixed}", word.ends_sentence)
        elif word.text:
            result.append(word)
    return result


def _run_on(first: Word, second: Word) -> bool:
    touching = first.text.endswith(first.fixed or "") and second.text.startswith(second.fixed or "")
    return touching and not first.ends_sentence


def _with_terms(
    word: Word, fixed: Mapping[int, str], lattice: Lattice, path: Sequence[int]
) -> Iterator[Word]:
    """A word that holds several terms is taken apart; `BERT-based` keeps its hyphen."""
    if fixed.keys().isdisjoint(word.arcs):
        yield word
        return
    before, _, after = split_marks(word.text)
    if (copied := fixed.get(word.arcs[0])) and len(word.arcs) == 1 and copied in word.text:
        before, _, after = word.text.partition(copied)
        before, after = (marks * (not any(map(str.isalnum, marks))) for marks in (before, after))
    cores = [fixed.get(place, lattice.words[path[place]]) for place in word.arcs]
    terms = [fixed[place] for place in word.arcs if place in fixed]
    if len(terms) == 1 and "-" in word.text:
        yield word._replace(text=before + "-".join(filter(None, cores)) + after, fixed=terms[0])
        return
    for place, core in zip(word.arcs, cores, strict=True):
        first, last = place == word.arcs[0], place == word.arcs[-1]
        text = before * first + core + after * last
        yield Word(text, (place,), fixed.get(place), word.ends_sentence and last)


def _candidate(rendering: Rendering, path: Sequence[int], heard: float) -> Candidate:
    tokens = rendering.tokens
    alignment = [
        [i, j]
        for j, origin in enumerate(rendering.origins)
        if any(map(str.isalnum, tokens[j]))
        for i in origin.arcs
    ]
    features = {
        NEURAL: rendering.log_probability,
        TARGET_WORDS: float(len(tokens)),
        ASR: heard,
        SOURCE_WORDS: float(len(path)),
        **{fault.value: 1.0 for fault in rendering.faults},
    }
    return Candidate(
        tokens, path, 0.0, features, alignment, blocks(alignment, len(path), len(tokens))
    )


def blocks(alignment: Sequence[Sequence[int]], n_source: int, n_target: int) -> list[list[int]]:
    """The smallest phrases that follow one another on both sides, and that no link leaves."""
    lowest, highest = [n_source] * n_target, [-1] * n_target  # by target position
    for i, j in alignment:
        lowest[j], highest[j] = min(lowest[j], i), max(highest[j], i)
    reached = list(accumulate(highest, max))
    to_come = list(accumulate(lowest[::-1], min))[::-1]
    cuts = [
        (reached[j - 1] + 1, j)
        for j in range(1, n_target)
        if highest[j] >= 0 and 0 <= reached[j - 1] < to_come[j]
    ]
    corners = [(0, 0), *cuts, (n_source, n_target)] if n_source or n_target else []
    return [[a, b, c, d] for (a, c), (b, d) in pairwise(corners)]
