"""Rewrites a lattice so that, on every path, each occurrence of a term is one arc."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from heapq import heappop, heappush, nlargest
from itertools import chain, count
from typing import Any, cast

from slt.core.lattice import Lattice
from slt.lattices.build import connecting
from slt.lattices.merging import Step, merge_steps
from slt.lattices.paths import arc_scores

Key = tuple[str, ...]
Run = tuple[int, ...]  # consecutive arcs
Runs = Mapping[int, Sequence[tuple[Run, Key]]]  # those that spell terms, by their first arc
Rivals = frozenset[Key]
"""The beginnings of terms that a path has passed over, and so must not complete."""

_MOST_RUNS = 64
_NO_RIVALS: Rivals = frozenset()


class Terms:
    """Word sequences, each with the word of the arc that takes its place."""

    def __init__(self, names: Mapping[Key, str]) -> None:
        self.names = names
        self.beginnings = {key[:n] for key in names for n in range(1, len(key))}
        self.first_words = {key[0] for key in names}


def merge_terms(
    lattice: Lattice, terms: Terms, keys: Sequence[Key], closing: Collection[int] = ()
) -> Lattice:
    """The same paths, scores and times. Of overlapping terms the first wins, then the longest.

    `keys` has the words that each arc matches: none for an empty arc. No term goes on after an arc
    in `closing`. Where over 64 runs of arcs spell one term between two nodes, the best 64 stay.
    """
    openers = [arc for arc, key in enumerate(keys) if key and key[0] in terms.first_words]
    matcher = _Matcher(lattice, terms, keys, closing)
    runs = {arc: found for arc in openers if (found := list(matcher.runs(arc)))}
    if not runs:
        return lattice
    if all(len(run) == 1 for found in runs.values() for run, _ in found):
        words = list(lattice.words)
        for arc in runs:
            words[arc] = terms.names[keys[arc]]
        return replace(lattice, words=words, written=lattice.written or lattice.words)
    return matcher.merge_path(runs) if lattice.is_linear else matcher.merge_graph(runs)


class _Matcher:
    def __init__(
        self, lattice: Lattice, terms: Terms, keys: Sequence[Key], closing: Collection[int]
    ) -> None:
        self.lattice, self.terms, self.keys, self.closing = lattice, terms, keys, closing

    def leaving(self, node: int) -> range:
        tails = self.lattice.tails
        return range(bisect_left(tails, node), bisect_left(tails, node + 1))

    def runs(self, first: int) -> Iterator[tuple[Run, Key]]:
        """The runs of arcs from `first` that spell a term, shorter ones first."""
        names, beginnings, heads = self.terms.names, self.terms.beginnings, self.lattice.heads
        waiting: dict[tuple[int, Key], list[Run]] = {}  # by node and words so far
        agenda: list[tuple[int, Key]] = []
        arcs, spelt, runs = range(first, first + 1), cast(Key, ()), [cast(Run, ())]
        while True:
            for arc in arcs:
                key = spelt + self.keys[arc]
                if key in names and self.keys[arc]:
                    yield from (((*run, arc), key) for run in runs)
                if key in beginnings and arc not in self.closing:
                    if (heads[arc], key) not in waiting:
                        heappush(agenda, (heads[arc], key))
                    waiting.setdefault((heads[arc], key), []).extend((*run, arc) for run in runs)
            if not agenda:
                return
            node, spelt = heappop(agenda)
            arcs, runs = self.leaving(node), self._best(waiting.pop((node, spelt)))

    def _best(self, runs: list[Run]) -> list[Run]:
        if len(runs) <= _MOST_RUNS:
            return runs
        scores = arc_scores(self.lattice)
        return nlargest(_MOST_RUNS, runs, key=lambda run: sum(scores[arc] for arc in run))

    def merge_path(self, runs: Runs) -> Lattice:
        steps: list[Step] = [((arc,), word) for arc, word in enumerate(self.lattice.words)]
        chosen, end = [], 0
        for first, found in runs.items():
            if first >= end:
                chosen.append(found[-1])
                end = found[-1][0][-1] + 1
        for run, key in reversed(chosen):
            steps[run[0] : run[-1] + 1] = [(run, self.terms.names[key])]
        return merge_steps(self.lattice, steps, range(len(steps)), range(1, len(steps) + 1))

    def merge_graph(self, runs: Runs) -> Lattice:
        """A new node is an old one and its rivals, so each old path has just one reading."""
        lattice = self.lattice
        ahead = self._ahead(runs)
        states: dict[int, dict[Rivals, None]] = defaultdict(dict, {0: {_NO_RIVALS: None}})
        edges: list[tuple[Any, ...]] = []  # tail, head, step
        for node in range(lattice.final):
            for rivals in states[node]:
                for arc in self.leaving(node):
                    for run, word, key in self._readings(arc, runs):
                        after = self._advance(rivals, run, key, ahead)
                        if after is not None:
                            head = lattice.heads[run[-1]]
                            states[head][after] = None
                            edges.append(((node, rivals), (head, after), (run, word)))
        places = ((node, rivals) for node in range(lattice.final + 1) for rivals in states[node])
        order = dict(zip(places, count()))
        tails, heads = ([order[edge[side]] for edge in edges] for side in (0, 1))
        arcs = connecting(range(len(edges)), tails, heads, 0, [len(order) - 1])
        number = dict(zip(dict.fromkeys([*(tails[arc] for arc in arcs), len(order) - 1]), count()))
        ends = ([number[nodes[arc]] for arc in arcs] for nodes in (tails, heads))
        return merge_steps(lattice, [edges[arc][2] for arc in arcs], *ends)

    def _readings(self, arc: int, runs: Runs) -> Iterator[tuple[Run, str, Key]]:
        """The arc as it is, unless it is a term, and each term that begins with it."""
        if self.keys[arc] not in self.terms.names:
            yield (arc,), self.lattice.words[arc], self.keys[arc] if arc in runs else ()
        for run, key in runs.get(arc, ()):
            yield run, self.terms.names[key], key

    def _ahead(self, runs: Runs) -> set[tuple[int, Key]]:
        """The nodes inside terms, each with the words that are spelt by then."""
        inside = set()
        for run, _ in chain.from_iterable(runs.values()):
            spelt = cast(Key, ())
            for arc in run[:-1]:
                spelt += self.keys[arc]
                inside.add((self.lattice.heads[arc], spelt))
        return inside

    def _advance(
        self, rivals: Rivals, run: Run, own: Key, ahead: set[tuple[int, Key]]
    ) -> Rivals | None:
        """The rivals after a run, which may itself begin a longer term; None if one is complete."""
        if not (rivals or own):
            return rivals
        alive = list(rivals)
        for arc in run:
            alive = [key + self.keys[arc] for key in alive]
            if self.keys[arc] and any(key in self.terms.names for key in alive):
                return None
            if arc in self.closing:
                alive = []
        if run[-1] not in self.closing:
            alive.append(own)
        head = self.lattice.heads[run[-1]]
        return frozenset(key for key in alive if (head, key) in ahead)
