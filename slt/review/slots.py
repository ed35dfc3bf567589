"""A segment's confusion network as the reviewer uses it: a text in each slot, and their path."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from heapq import nsmallest
from itertools import accumulate, chain, groupby, pairwise
from math import exp
from typing import Any, NamedTuple

from slt.core.lattice import ASR, EMPTY, Lattice
from slt.core.text import bare_tokens
from slt.lattices.joining import concatenate
from slt.lattices.network import to_network

_BEAM = 12
_MOST_INSERTED = 3  # words before a slot's own; more are spread over several slots
_DOUBT_COST = 1e-3  # Of two slots that have a word, the one in which it is likelier gets it.


class Correction(NamedTuple):
    """The source as the reviewer has settled it."""

    picks: list[str]
    """For each slot: one of its words, several typed ones, or nothing."""
    confirmed: list[int]
    """The slots whose text is beyond doubt."""


@lru_cache(maxsize=1 << 12)
def key_of(text: str) -> tuple[str, ...]:
    """Texts with equal keys differ only in case and marks."""
    return tuple("".join(bare_tokens(word)) or word for word in text.split())


def text_of(path: Lattice) -> str:
    return " ".join(filter(None, path.written or path.words))


class Network:
    def __init__(self, lattice: Lattice) -> None:
        if not any(lattice.words):  # One empty slot, to type into.
            times = {"id": lattice.id, "talk": lattice.talk, "start": lattice.start}
            lattice = Lattice.from_words([EMPTY], end=lattice.end, **times)
        self.lattice = network = to_network(lattice)
        self.texts = network.written or network.words  # by arc, like the next
        self.posteriors = list(map(exp, network.scores[ASR]))
        arcs = range(len(network.words))
        self.slots = [list(own) for _, own in groupby(arcs, network.tails.__getitem__)]

    def arc_of(self, slot: int, text: str) -> int | None:
        key = key_of(text)
        return next((arc for arc in self.slots[slot] if key_of(self.texts[arc]) == key), None)

    def picks(self, text: str) -> list[str]:
        """The words of any text, all of them and in order, shared among the slots."""
        words, keys = text.split(), key_of(text)
        likeliest = [key_of(self.texts[arcs[0]]) for arcs in self.slots]
        if keys == tuple(chain.from_iterable(likeliest)):
            ends = accumulate(map(len, likeliest), initial=0)
            return [" ".join(words[start:end]) for start, end in pairwise(ends)]
        beam: list[tuple[float, int, Any]] = [(0.0, 0, None)]  # cost, words used, the state before
        for arcs in self.slots:
            options = {key_of(self.texts[arc]): self.posteriors[arc] for arc in reversed(arcs)}
            reached: dict[int, tuple[float, int, Any]] = {}
            for state in beam:
                for extra, end in _moves(options, keys, state[1]):
                    if end not in reached or state[0] + extra < reached[end][0]:
                        reached[end] = state[0] + extra, end, state
            beam = nsmallest(_BEAM, reached.values(), key=lambda state: (int(state[0]), -state[1]))
        state, end = min(beam, key=lambda state: state[0] + len(words) - state[1]), len(words)
        picks = []
        while state := state[2]:
            picks.append(" ".join(words[state[1] : end]))
            end = state[1]
        return picks[::-1]

    def path(self, correction: Correction) -> Lattice:
        """The one-path lattice of the picks, with their slots' times and speakers."""
        sure, whole = set(correction.confirmed), self.lattice
        pieces = [self._said(n, pick, n in sure) for n, pick in enumerate(correction.picks) if pick]
        return replace(concatenate([whole.along([]), *pieces]), end=whole.end, scores={})

    def _said(self, slot: int, text: str, confirmed: bool) -> Lattice:
        if (arc := self.arc_of(slot, text)) is not None:
            path = self.lattice.along([arc])
            if text != self.texts[arc]:
                path = replace(path, words=[text], written=[text])
            return replace(path, confidences=[1.0]) if confirmed else path
        words, arcs = text.split(), self.slots[slot]
        arc = next((arc for arc in arcs if self.texts[arc]), arcs[0])
        path = self.lattice.along([arc] * len(words))
        start, end = (path.starts or [None])[0], (path.ends or [None])[0]
        if start is not None and end is not None:
            times = [start + (end - start) * n / len(words) for n in range(len(words) + 1)]
            path = replace(path, starts=times[:-1], ends=times[1:])
        return replace(path, words=words, written=words, confidences=[1.0] * len(words))


def _moves(
    options: dict[tuple[str, ...], float], keys: Sequence[str], at: int
) -> Iterator[tuple[float, int]]:
    """What a slot may take from word `at` on: the cost in word errors, and where that ends."""
    yield 1.0, at
    if at < len(keys):
        yield 1.0, at + 1
    for length in set(map(len, options)):
        last = min(at + _MOST_INSERTED * bool(length), len(keys) - length)
        for first in range(at, last + 1):
            if (posterior := options.get(tuple(keys[first : first + length]))) is not None:
                yield first - at + _DOUBT_COST * (1 - posterior), first + length
