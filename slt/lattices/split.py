"""Cutting a lattice that is too long to translate in one piece."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, pairwise
from math import ceil

from slt.core.errors import SltError
from slt.core.lattice import Lattice, Seconds
from slt.lattices.boundaries import FORBIDDEN, SENTENCE_END, boundary_strengths
from slt.lattices.build import connecting, subgraph
from slt.lattices.paths import best_path

BoundaryScores = Callable[[Sequence[str]], Sequence[float]]


def split_long(
    lattice: Lattice, max_words: int, boundary_scores: BoundaryScores | None = None
) -> list[Lattice]:
    """Consecutive pieces, none with a path of more than `max_words` words. They keep the id.

    Cuts fall on the best path, which is kept whole, and where possible on nodes that all paths
    share; elsewhere, the alternatives that cross a cut are lost. Where the recogniser gives no cue,
    `boundary_scores(words)[i]` rates a cut before word `i` of the best path (higher is likelier).
    It is called at most once.
    """
    if max_words < 1:
        raise SltError(f"a segment must be allowed 1 word or more, not {max_words}")
    if len(lattice.words) <= max_words or lattice.final <= max_words:
        return [lattice]
    if _longest_to_end(lattice)[0] <= max_words:
        return [lattice]
    splitter = _Splitter(lattice, max_words, boundary_scores)
    cuts = [0]
    while cuts[-1] < len(splitter.path):
        cuts.append(splitter.next_cut(cuts[-1]))
    return [splitter.piece(first, last) for first, last in pairwise(cuts)]


class Cuttable:
    """A lattice seen along its best path, before any of whose words it can be cut."""

    def __init__(self, lattice: Lattice) -> None:
        self._splitter = splitter = _Splitter(lattice, len(lattice.words))
        best, spoken = splitter.best, splitter.spoken
        self.spoken = best if len(spoken) == len(best.words) else best.along(spoken)
        """The best path without its empty arcs."""
        self._places = [0] * len(spoken)  # Of the nodes between two words, a shared one is best.
        for word, (before, place) in enumerate(pairwise(spoken), 1):
            self._places[word] = max(range(before + 1, place + 1), key=splitter.shared.__getitem__)
        self.lossless = [splitter.shared[place] for place in self._places]
        """For each word: whether a cut before it keeps all alternatives."""

    def node_after(self, word: int) -> int:
        last = word + 1 == len(self._places)
        return self._splitter.nodes[-1 if last else self._places[word + 1]]

    def pieces(self, cuts: Sequence[int]) -> list[Lattice]:
        """Cut before these words, which rise and do not include the first."""
        if not cuts:
            return [self._splitter.lattice]
        places = [0, *(self._places[word] for word in cuts), len(self._splitter.path)]
        return [self._splitter.piece(first, last) for first, last in pairwise(places)]


def _longest_to_end(lattice: Lattice) -> list[int]:
    """For each node, the most words on a path from it to the end."""
    longest = [0] * (lattice.final + 1)
    columns = reversed(lattice.words), reversed(lattice.tails), reversed(lattice.heads)
    for word, tail, head in zip(*columns, strict=True):
        longest[tail] = max(longest[tail], longest[head] + bool(word))
    return longest


def _shared_nodes(lattice: Lattice) -> set[int]:
    """The nodes that every path visits: those that no arc jumps over."""
    shared, furthest = {lattice.final}, 0
    for tail, head in zip(lattice.tails, lattice.heads, strict=True):
        if furthest == tail:
            shared.add(tail)
        furthest = max(furthest, head)
    return shared


class _Splitter:
    """A place is a number of arcs along the best path."""

    def __init__(
        self, lattice: Lattice, max_words: int, rate: BoundaryScores | None = None
    ) -> None:
        self.lattice, self.max_words, self.rate = lattice, max_words, rate
        self.path = best_path(lattice)
        self.best = lattice if lattice.is_linear else lattice.along(self.path)
        self.spoken = [place for place, word in enumerate(self.best.words) if word]
        # These are all by place.
        self.nodes = [0, *(lattice.heads[arc] for arc in self.path)]
        self.words_before = list(accumulate(map(bool, self.best.words), initial=0))
        shared = _shared_nodes(lattice)
        self.shared = [node in shared for node in self.nodes]

    @cached_property
    def remaining(self) -> list[int]:
        by_node = _longest_to_end(self.lattice)
        return [by_node[node] for node in self.nodes]

    @cached_property
    def strengths(self) -> list[float]:
        by_word = [*boundary_strengths(self.best), FORBIDDEN]
        return [by_word[count] for count in self.words_before]

    @cached_property
    def opinions(self) -> list[float]:
        words = [self.best.words[place] for place in self.spoken]
        by_word = [*(self.rate(words) if self.rate and words else [0.0] * len(words)), 0.0]
        return [by_word[count] for count in self.words_before]

    def next_cut(self, first: int) -> int:
        remaining = self.remaining[first]
        if remaining <= self.max_words:
            return len(self.path)
        lengths = self._reach(first)
        if not lengths:
            return first + 1
        shortest = max(1, self.max_words // 4)
        roomy = [
            place
            for place, length in lengths.items()
            if min(length, self.remaining[place]) >= shortest
            or (
                self.strengths[place] >= SENTENCE_END
                and self.words_before[place] > self.words_before[first]
            )
        ] or [max(lengths)]
        places = [place for place in roomy if self.strengths[place] != FORBIDDEN] or roomy
        places = [place for place in places if self.shared[place]] or places
        cued = any(self.strengths[place] > 0 for place in places)
        merits = self.strengths if cued else self.opinions
        even = remaining / ceil(remaining / self.max_words)
        return max(places, key=lambda place: (merits[place], -abs(lengths[place] - even), place))

    def _reach(self, first: int) -> dict[int, int]:
        """The places at which a piece from `first` may end, each with its longest path."""
        words, tails, heads = self.lattice.words, self.lattice.tails, self.lattice.heads
        longest, lengths = {self.nodes[first]: 0}, {}
        for place in range(first + 1, len(self.nodes)):
            for arc in self._arcs_between(place - 1, place):
                if tails[arc] in longest:
                    length = longest[tails[arc]] + bool(words[arc])
                    longest[heads[arc]] = max(length, longest.get(heads[arc], 0))
            if longest[self.nodes[place]] > self.max_words:
                break
            lengths[place] = longest[self.nodes[place]]
        return lengths

    def _arcs_between(self, first: int, last: int) -> range:
        tails = self.lattice.tails
        return range(bisect_left(tails, self.nodes[first]), bisect_left(tails, self.nodes[last]))

    def piece(self, first: int, last: int) -> Lattice:
        lattice, start, end = self.lattice, self.nodes[first], self.nodes[last]
        arcs = self._arcs_between(first, last)
        piece = subgraph(lattice, connecting(arcs, lattice.tails, lattice.heads, start, [end]))
        if last == first + 1 and _longest_to_end(piece)[0] > self.max_words:
            piece = lattice.along([self.path[first]])  # No cut could shorten its alternatives.
        return replace(
            piece,
            start=lattice.start if first == 0 else self._time(first, self.best.starts, 0),
            end=lattice.end if last == len(self.path) else self._time(last, self.best.ends, -1),
        )

    def _time(
        self, place: int, times: Sequence[Seconds | None] | None, side: int
    ) -> Seconds | None:
        """The time of the word after (0) or before (-1) a cut, or else a share of the segment's."""
        count, start, end = self.words_before[place], self.lattice.start, self.lattice.end
        known = times is not None and 0 <= count + side < len(self.spoken)
        if known and times and (time := times[self.spoken[count + side]]) is not None:
            return time
        if start is None or end is None:
            return None
        return start + (end - start) * count / max(1, len(self.spoken))
