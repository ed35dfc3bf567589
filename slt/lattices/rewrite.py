"""The one step that fits a lattice to a model: each word becomes the model's tokens."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain
from typing import Any

from slt.core.lattice import EMPTY, Lattice

Tokens = Sequence[Sequence[str]]  # by arc


def rewrite(lattice: Lattice, tokens_of: Callable[[str], Sequence[str]]) -> Lattice:
    """Replace each word by its tokens. `tokens_of` is never asked about EMPTY; cache it.

    A word without tokens leaves an EMPTY arc, and a one-path lattice loses all of those. Several
    tokens make a chain, whose first arc has the scores and the written word, and whose arcs share
    out the time. Paths keep their scores, and joining the non-empty `written` along one with spaces
    gives its text, unless a one-path lattice is left with no arc at all.
    """
    words = lattice.words
    spoken = list(filter(None, words))
    tokens = list(map(tokens_of, spoken))
    flat = list(chain.from_iterable(tokens))
    one_each = len(flat) == len(spoken) and all(tokens)
    if one_each and flat == spoken and (len(spoken) == len(words) or not lattice.is_linear):
        return lattice
    if len(spoken) < len(words):
        remaining = iter(tokens)
        tokens = [next(remaining) if word else () for word in words]
    elif one_each:
        return replace(lattice, words=flat, written=lattice.written or words)

    written = list(lattice.written or words)
    if any(text and not new for text, new in zip(written, tokens, strict=True)):
        for run in _runs(lattice):
            _join_dropped(run, tokens, written)
    if lattice.is_linear:
        return _rewrite_path(lattice, tokens, written)
    return _rewrite_graph(lattice, [new or (EMPTY,) for new in tokens], written)


def _runs(lattice: Lattice) -> Iterator[Sequence[int]]:
    """The longest sequences of arcs that a path takes either whole or not at all."""
    if lattice.is_linear:
        yield range(len(lattice.words))
        return
    entering, leaving = Counter(lattice.heads), Counter(lattice.tails)
    unfinished: dict[int, list[int]] = {}  # by the node at which it goes on
    for arc, (tail, head) in enumerate(zip(lattice.tails, lattice.heads, strict=True)):
        run = unfinished.pop(tail, [])
        run.append(arc)
        if entering[head] == leaving[head] == 1:
            unfinished[head] = run
        else:
            yield run


def _join_dropped(run: Sequence[int], tokens: Tokens, written: list[str]) -> None:
    """Move the text of arcs without tokens to the word before, or, if it opens, the one after."""
    previous = None
    dropped: list[int] = []
    for arc in run:
        if not tokens[arc]:
            if written[arc]:
                dropped.append(arc)
            continue
        if dropped:
            closing = 0
            if previous is not None and written[arc]:
                while closing < len(dropped) and not _opens(written[dropped[closing]]):
                    closing += 1
                _gather(written, [previous, *dropped[:closing]], previous)
            _gather(written, [*dropped[closing:], arc], arc)
            dropped = []
        if written[arc] or previous is None:
            previous = arc
    if previous is not None:
        _gather(written, [previous, *dropped], previous)


def _opens(mark: str) -> bool:
    return mark[0] in "¿¡" or unicodedata.category(mark[0]) in ("Ps", "Pi")


def _gather(written: list[str], arcs: list[int], host: int) -> None:
    text = " ".join(written[arc] for arc in arcs if written[arc])
    for arc in arcs:
        written[arc] = text if arc == host else ""


def _rewrite_path(lattice: Lattice, tokens: Tokens, written: list[str]) -> Lattice:
    kept = [arc for arc, new in enumerate(tokens) if new]
    if kept and len(kept) < len(tokens):
        scores = {name: list(column) for name, column in lattice.scores.items()}
        for column in scores.values():
            host = kept[0]
            for arc, new in enumerate(tokens):
                if new:
                    host = arc
                else:
                    column[host] += column[arc]
        lattice = replace(lattice, scores=scores)
    pieces = [(arc, place) for arc in kept for place in range(len(tokens[arc]))]
    count = len(pieces)
    return _assemble(lattice, tokens, written, pieces, range(count), range(1, count + 1))


def _rewrite_graph(lattice: Lattice, tokens: Tokens, written: list[str]) -> Lattice:
    # The nodes inside a chain are numbered just after the node that the chain leaves.
    room = [1] * (lattice.final + 1)
    for tail, new in zip(lattice.tails, tokens, strict=True):
        room[tail] += len(new) - 1
    numbers = list(accumulate(room, initial=0))
    rows = []  # (tail, arc, place, head)
    last_used = numbers.copy()
    for arc, (tail, head) in enumerate(zip(lattice.tails, lattice.heads, strict=True)):
        node, last = numbers[tail], len(tokens[arc]) - 1
        for place in range(last):
            last_used[tail] += 1
            rows.append((node, arc, place, last_used[tail]))
            node = last_used[tail]
        rows.append((node, arc, last, numbers[head]))
    rows.sort()
    tails, heads = [row[0] for row in rows], [row[3] for row in rows]
    return _assemble(lattice, tokens, written, [row[1:3] for row in rows], tails, heads)


def _assemble(
    lattice: Lattice,
    tokens: Tokens,
    written: list[str],
    pieces: list[tuple[int, int]],
    tails: Sequence[int],
    heads: Sequence[int],
) -> Lattice:
    """The lattice with an arc for each piece: an old arc, and a place among its tokens."""
    columns: dict[str, Any] = {
        name: [column[arc] for arc, _ in pieces]
        for name in ("starts", "ends", "confidences", "speakers")
        if (column := getattr(lattice, name)) is not None
    }
    if lattice.starts is not None and lattice.ends is not None:
        for index, (arc, place) in enumerate(pieces):
            start, end, count = lattice.starts[arc], lattice.ends[arc], len(tokens[arc])
            if start is not None and end is not None:
                if place:
                    columns["starts"][index] = start + (end - start) * place / count
                if place + 1 < count:
                    columns["ends"][index] = start + (end - start) * (place + 1) / count
    return replace(
        lattice,
        words=[tokens[arc][place] for arc, place in pieces],
        tails=tails,
        heads=heads,
        scores={
            name: [0.0 if place else column[arc] for arc, place in pieces]
            for name, column in lattice.scores.items()
        },
        written=["" if place else written[arc] for arc, place in pieces],
        **columns,
    )
