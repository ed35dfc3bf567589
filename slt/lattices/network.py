"""A lattice or n-best list as a confusion network.

The arcs of the best path are the first slots. Every node is given a place among them, by aligning
its own best path, such that no arc leads backwards. So no path has two arcs in one slot: each word
sequence of the lattice is one of the network, and a slot's posteriors add up to one.
"""

from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from math import exp, log
from typing import Any

from slt.core.lattice import ARC_DETAILS, ASR, EMPTY, Lattice
from slt.core.text import bare_tokens
from slt.lattices.matching import align, word_cost
from slt.lattices.paths import best_path, posteriors
from slt.lattices.prune import detours

_SMALLEST = exp(-100.0)
_ROUNDING = 1e-9
_WIDEST_CHOICE = 50  # slots that one arc is compared with
_PIVOT = 1 << 60  # Sorts a slot of the best path after those inserted before it.


def is_network(lattice: Lattice) -> bool:
    return all(head == tail + 1 for tail, head in zip(lattice.tails, lattice.heads, strict=True))


def to_network(lattice: Lattice) -> Lattice:
    """A chain of slots, each with its likeliest word first, scored by log posteriors.

    Arcs of a slot that have the same bare word become one, with the likeliest one's written form,
    times, speaker and confidence. Where it has no confidence, the posterior serves.
    """
    if lattice.is_linear:
        return replace(lattice, scores={ASR: [0.0] * len(lattice.words)})
    keys, mass = list(map(_key, lattice.words)), posteriors(lattice)
    chosen: list[tuple[int, int | None, float]] = []  # slot, arc or None if empty, posterior
    for slot, arcs in enumerate(_slots(lattice, keys)):
        alike = defaultdict(list)
        for arc in sorted(arcs, key=mass.__getitem__, reverse=True):
            alike[keys[arc]].append(arc)
        entries: list[tuple[int, int | None, float]] = [
            (slot, same[0], min(1.0, sum(mass[arc] for arc in same))) for same in alike.values()
        ]
        if (rest := 1.0 - sum(entry[2] for entry in entries)) > _ROUNDING:
            entries.append((slot, None, rest))
        chosen += sorted(entries, key=lambda entry: -entry[2])

    columns: dict[str, Any] = {}
    for name in ("words", *ARC_DETAILS):
        if (column := getattr(lattice, name)) is not None:
            blank = EMPTY if name in ("words", "written") else None
            columns[name] = [blank if arc is None else column[arc] for _, arc, _ in chosen]
    given = columns.get("confidences") or [None] * len(chosen)
    columns["confidences"] = [
        entry[2] if own is None else own for own, entry in zip(given, chosen, strict=True)
    ]
    return replace(
        lattice,
        tails=[slot for slot, _, _ in chosen],
        heads=[slot + 1 for slot, _, _ in chosen],
        scores={ASR: [log(max(share, _SMALLEST)) for _, _, share in chosen]},
        **columns,
    )


@lru_cache(maxsize=1 << 16)
def _key(word: str) -> str:
    return " ".join(bare_tokens(word)) or word


def _slots(lattice: Lattice, keys: list[str]) -> list[list[int]]:
    """The arcs that have a word, by slot."""
    path = best_path(lattice)
    pivot = [keys[arc] for arc in path]
    places = _places(lattice, keys, path)
    inserted = [0] * len(places)  # by node: the most words on a path to it since the last pivot
    slots = defaultdict(list)
    for arc, (key, tail, head) in enumerate(zip(keys, lattice.tails, lattice.heads, strict=True)):
        first, end = places[tail], places[head]
        if first == end:
            inserted[head] = max(inserted[head], inserted[tail] + bool(key))
            if key:
                slots[first, inserted[tail]].append(arc)
        elif key:
            if end > first + 1:
                choice = range(first, min(end, first + _WIDEST_CHOICE))
                _, first = min((word_cost(key, pivot[place]), place) for place in choice)
            slots[first, _PIVOT].append(arc)
    return [slots[place] for place in sorted(slots)]


def _places(lattice: Lattice, keys: list[str], path: list[int]) -> list[int]:
    """For each node, how many arcs of the best path lie before it."""
    if is_network(lattice):
        return list(range(lattice.final + 1))
    tails, heads = lattice.tails, lattice.heads
    pivot = [(keys[arc],) for arc in path]
    places, latest = [0] * (lattice.final + 1), [len(path)] * (lattice.final + 1)
    latest[0] = 0
    for place, arc in enumerate(path, 1):
        places[heads[arc]] = latest[heads[arc]] = place
    for _, chain in detours(lattice, path):
        if len(chain) > 1:
            first, end = places[tails[chain[0]]], places[heads[chain[-1]]]
            place = first
            for i, j in align(pivot[first:end], [(keys[arc],) for arc in chain]):
                place += i is not None
                if j is not None and j + 1 < len(chain):
                    places[heads[chain[j]]] = place
    for tail, head in zip(reversed(tails), reversed(heads), strict=True):
        latest[tail] = min(latest[tail], latest[head])
    places = list(map(min, places, latest))
    for tail, head in zip(tails, heads, strict=True):
        places[head] = max(places[head], places[tail])
    return places
