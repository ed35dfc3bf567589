"""Reads a few source phrases' rows out of a table, and puts other rows in their place.

Only copying takes time in proportion to the table.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, frozen, offsets_of, span_positions
from slt.core.vocabulary import Vocabulary
from slt.phrases.table import PhraseTable, Rows
from slt.phrases.trie import ROOT, Trie

Phrase = tuple[int, ...]
Pair = tuple[Phrase, Phrase]


class Entry(NamedTuple):
    """A row, in the forms of `Rows`."""

    scores: Array
    links: tuple[int, ...]
    reordering: Array


Entries = dict[Phrase, dict[Phrase, Entry]]
"""By source phrase, then by target phrase."""


def nodes_in(trie: Trie, sentences: Iterable[Phrase]) -> dict[Phrase, int]:
    """The node of each phrase of the sentences that has one."""
    nodes: dict[Phrase, int] = {}
    for sentence in sentences:
        for start in range(len(sentence)):
            node = ROOT
            for end in range(start + 1, len(sentence) + 1):
                if (phrase := sentence[start:end]) not in nodes:
                    node, found = _step(trie, node, phrase[-1])
                    if not found:
                        break
                    nodes[phrase] = node
                node = nodes[phrase]
    return nodes


def read_entries(table: PhraseTable, nodes: dict[Phrase, int]) -> Entries:
    """Those of the phrases that have rows."""
    numbers = np.fromiter(nodes.values(), np.int64, len(nodes))
    starts, rows = table.trie.rows[numbers], table.rows
    offsets = offsets_of(table.trie.rows[numbers + 1] - starts)
    chosen = span_positions(starts, np.diff(offsets))
    targets = list(map(tuple, rows.targets.take(chosen).to_lists()))
    links = map(tuple, rows.alignments.take(rows.alignment_of[chosen]).to_lists())
    reorderings = np.zeros((len(chosen), 0), np.float32)
    if table.has_reordering:
        reorderings = rows.reorderings[rows.reordering_of[chosen]]
    entries = list(map(Entry, rows.scores[chosen], links, reorderings))
    return {
        phrase: dict(zip(targets[start:end], entries[start:end], strict=True))
        for phrase, start, end in zip(nodes, offsets[:-1], offsets[1:], strict=True)
        if start < end
    }


def with_words(table: PhraseTable, source: Vocabulary, target: Vocabulary) -> PhraseTable:
    """The table with vocabularies that begin with its own."""
    new = [(word,) for word in range(len(table.source_vocabulary), len(source))]
    trie = _with_nodes(table.trie, new)
    return replace(table, source_vocabulary=source, target_vocabulary=target, trie=trie)


def pairs_in_order(entries: Entries) -> list[Pair]:
    """The source and target of each row of `table_of`."""
    return [(source, target) for source in sorted(entries, key=_rank) for target in entries[source]]


def table_of(entries: Entries, like: PhraseTable) -> PhraseTable:
    """A table of just these, with the words and columns of another."""
    pairs = pairs_in_order(entries)
    listed = [entries[source][target] for source, target in pairs]
    numbers = np.arange(len(listed), dtype=np.int32)
    reorderings = like.rows.reorderings[:0]
    if like.has_reordering and listed:
        reorderings = np.array([entry.reordering for entry in listed], np.float32)
    rows = Rows(
        Ragged.from_rows([target for _, target in pairs]),
        np.array([entry.scores for entry in listed], np.float32).reshape(-1, len(like.score_names)),
        numbers,
        Ragged.from_rows([entry.links for entry in listed], np.uint16),
        numbers[: len(reorderings)],
        reorderings,
    )
    sources = Ragged.from_rows([source for source, _ in pairs])
    words = like.source_vocabulary, like.target_vocabulary
    form = like.hierarchical, like.reordering_models
    return PhraseTable.build(*words, like.score_names, sources, rows, *form)


def with_entries(table: PhraseTable, entries: Entries) -> PhraseTable:
    """The table with these in place of all the rows of their source phrases."""
    phrases, old, new = sorted(entries, key=_rank), table.rows, table_of(entries, table).rows
    trie = _with_nodes(table.trie, phrases)
    nodes = [_locate(trie, phrase)[0] for phrase in phrases]
    starts, counts = trie.rows[:-1].copy(), np.diff(trie.rows)
    counts[nodes] = [len(entries[phrase]) for phrase in phrases]
    starts[nodes] = len(table) + offsets_of(counts[nodes])[:-1]
    order = span_positions(starts, counts)  # among the old rows, followed by the new

    def merged(first: Array, second: Array) -> Array:
        return np.concatenate([first, second]).take(order, axis=0) if len(first) else first

    alignment_of, links = _distinct(new.alignments.to_lists())
    reordering_of, reorderings = _distinct(new.reorderings.tolist())
    reordering_rows = np.array(reorderings, np.float32).reshape(-1, old.reorderings.shape[1])
    rows = Rows(
        Ragged.joined([old.targets, new.targets]).take(order),
        merged(old.scores, new.scores),
        merged(old.alignment_of, alignment_of + old.alignments.n_rows),
        Ragged.joined([old.alignments, Ragged.from_rows(links, np.uint16)]),
        merged(old.reordering_of, reordering_of + len(old.reorderings)),
        np.concatenate([old.reorderings, reordering_rows]),
    )
    edited = replace(table, trie=trie._replace(rows=offsets_of(counts)), rows=rows)
    return PhraseTable.restore(edited.store())  # This freezes every array.


def _rank(phrase: Phrase) -> tuple[int, Phrase]:
    """Nodes are numbered in this order."""
    return len(phrase), phrase


def _step(trie: Trie, node: int, word: int) -> tuple[int, bool]:
    """Where a node's child is or would be put, and whether it is there."""
    first, end = trie.children[node : node + 2].tolist()
    place = first + int(trie.words[first:end].searchsorted(np.int32(word)))
    return place, place < end and trie.words[place] == word


def _locate(trie: Trie, phrase: Phrase) -> tuple[int, bool]:
    node, found = ROOT, True
    for word in phrase:
        node, found = _step(trie, node, word) if found else (int(trie.children[node]), False)
    return node, found


def _with_nodes(trie: Trie, phrases: Iterable[Phrase]) -> Trie:
    """The trie with a node for each phrase. New nodes have no rows."""
    prefixes = {phrase[:end] for phrase in phrases for end in range(len(phrase) + 1)}
    places = {phrase: _locate(trie, phrase) for phrase in sorted(prefixes, key=_rank)}
    if not (new := [phrase for phrase, (_, found) in places.items() if not found]):
        return trie
    at = np.array([places[phrase][0] for phrase in new])
    numbers = dict(zip(new, (at + np.arange(len(new))).tolist(), strict=True))
    child_counts = np.insert(np.diff(trie.children), at, 0)
    for phrase in new:
        place, found = places[phrase[:-1]]
        child_counts[
            place + at.searchsorted(place, "right") if found else numbers[phrase[:-1]]
        ] += 1
    return Trie(
        frozen(np.insert(trie.words, at, [phrase[-1] for phrase in new])),
        frozen((1 + offsets_of(child_counts)).astype(np.int32)),
        frozen(np.insert(trie.rows, at, trie.rows[at])),
    )


def _distinct(rows: list[list[Any]]) -> tuple[Array, list[tuple[Any, ...]]]:
    """A number for each row, and the distinct rows."""
    numbers: dict[tuple[Any, ...], int] = {}
    number_of = [numbers.setdefault(tuple(row), len(numbers)) for row in rows]
    return np.array(number_of, np.int32), list(numbers)
