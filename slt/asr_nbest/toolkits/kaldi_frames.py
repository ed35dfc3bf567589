"""Kaldi's non-compact lattices have an arc for each frame. This joins them into arcs of words."""

from typing import Any

import numpy as np

_LARGEST = 1e9


def word_arcs(body: str, end: int) -> list[Any] | None:
    """The columns of `kaldi_lattice.Arcs`, or None unless the text is regular and all numbers."""
    table = _table(body, end)
    if table is None:
        return None
    tails, heads, words = (table[:, column].astype(np.int64) for column in (0, 1, 3))  # [arc]
    roots = _roots(tails, heads, words, end)
    if roots is None:
        return None
    first = np.flatnonzero(roots == np.arange(len(roots)))  # [joined arc]
    inner = np.zeros(len(roots), bool)  # [arc]: whether another arc of its run follows
    inner[np.isin(heads, tails[roots != np.arange(len(roots))])] = True
    run_heads = np.empty_like(heads)
    run_heads[roots[~inner]] = heads[~inner]
    sums = [np.bincount(roots, column)[first] for column in (*table.T[4:], table[:, 2] != 0)]
    tokens = list(map(str, words[first].tolist()))
    return [tails[first].tolist(), run_heads[first].tolist(), tokens, *(s.tolist() for s in sums)]


def _table(body: str, end: int) -> Any:
    """[line, (from, to, transition id, word, graph cost, acoustic cost)]"""
    try:  # NaN marks the end of each line.
        values = np.array((body + "\n").replace(",", " ").replace("\n", " nan ").split(), float)
    except ValueError:
        return None
    ends = np.flatnonzero(np.isnan(values))  # [line]
    sizes = np.diff(ends, prepend=-1) - 1
    arc, weighted = (sizes == 4) | (sizes == 6), (sizes == 3) | (sizes == 6)
    regular = (arc | weighted | (sizes == 1)).all() and weighted.sum() == body.count(",")
    if not regular or len(ends) != body.count("\n") + 1:
        return None
    table = np.zeros((len(ends), 6))
    table[:, 0], table[:, 1] = values[ends - sizes], end
    table[arc, 1:4] = values[(ends - sizes)[arc, None] + (1, 2, 3)]
    table[weighted, 4:] = values[ends[weighted, None] - (2, 1)]
    return table if np.abs(table).max() < _LARGEST and not (table[:, :4] % 1).any() else None


def _roots(tails: Any, heads: Any, words: Any, end: int) -> Any:
    """For each arc, the first of its run: the arcs without a word or a fork that follow one."""
    arcs = np.arange(len(tails))
    nodes, places = np.unique(np.concatenate([tails, heads]), return_inverse=True)
    leaves, enters = places[: len(arcs)], places[len(arcs) :]  # [arc]
    plain = (np.bincount(leaves, minlength=len(nodes)) == 1) & (nodes != tails[0]) & (nodes != end)
    plain &= np.bincount(enters, minlength=len(nodes)) == 1  # [node]
    entering = np.zeros(len(nodes), np.int64)
    entering[enters] = arcs
    follows = plain[leaves] & (words == 0)
    roots = np.where(follows, entering[leaves], arcs)
    for _ in range(len(arcs).bit_length()):
        roots = roots[roots]
    return None if follows[roots].any() else roots  # A run without a first arc is a cycle.
