"""An aligned corpus in the form that extraction reads: two runs of tokens, linked both ways.

A boundary token stands before and after each sentence, linked to its twin on the other side. So no
phrase grows past a sentence, and a phrase in a corner of one counts as monotone.
"""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of, row_numbers
from slt.core.errors import SltError
from slt.core.executor import Executor
from slt.core.progress import task
from slt.lm.keys import KeyNumbers
from slt.phrases.spill import Spill

BOUNDARY = -1
MAX_TOKENS = 2**31 - 2

TOKEN = np.dtype([("word", np.int32), ("links", np.int32), ("lexical", np.float32)])
"""`links` is where a token's partners begin, and the next token's where they end.

`lexical` is the log of the word's mean probability given each partner, or given NULL. A phrase pair
holds every partner of its words, so its lexical weight is the sum of these.
"""

_BOUNDARY_PAIR = 1 << 32 | 1  # In a key of two words, NULL is 0 and a boundary 1.
_CHUNK_TOKENS = 1 << 17

Probabilities = tuple[Array, Array]
"""For each pair of words in a `Lexicon`: of the source word, and of the target word."""


class Side(NamedTuple):
    tokens: Array  # TOKEN [words + sentences + 2]; the last only ends the links of the one before
    partners: Array  # int32 [links + sentences + 1], positions on the other side, ascending


class Chunk(NamedTuple):
    """Some sentences, each with the boundary before it. Fields are pairs: source, then target."""

    words: tuple[Array, Array]  # int32 [tokens]
    ends: tuple[Array, Array]  # int64 [links], the positions in `words` that each link joins
    origins: tuple[int, int]  # where `words` begin in the whole corpus
    first_link: int


def link_corpus(
    source: Ragged, target: Ragged, links: Ragged, executor: Executor, spill: Spill
) -> tuple[Side, Side]:
    if not source.n_rows == target.n_rows == links.n_rows:
        raise ValueError("the two sides and the links must have a row for each sentence pair")
    totals = [int(rows.offsets[-1]) + rows.n_rows for rows in (source, target, links)]
    if max(totals) > MAX_TOKENS:
        raise SltError(f"the corpus has more than the limit of {MAX_TOKENS:,} words; use less")
    chunks = partial(cut_chunks, source, target, links, 0, source.n_rows)
    with task("Weighing word translations", 2 * len(_spans(source, 0, source.n_rows))) as advance:
        lexicon = Lexicon()
        for keys, counts in executor.map(count_word_pairs, chunks()):
            lexicon.add(keys, counts)
            advance(1)
        probabilities, numbered = lexicon.pooled(), map(lexicon.numbered, chunks())
        for sides in executor.map(lambda job: _sides(*job, probabilities), numbered):
            for side, (tokens, partners) in enumerate(sides):
                spill.put(("tokens", side), tokens)
                spill.put(("partners", side), partners)
            advance(1)

    def finished(side: int) -> Side:
        last = [(BOUNDARY, totals[2], 0.0), (BOUNDARY, totals[2] + 1, 0.0)]
        spill.put(("tokens", side), np.array(last, TOKEN))
        spill.put(("partners", side), np.array([totals[1 - side]], np.int32))
        return Side(*(spill.join(spill.take((name, side))) for name in Side._fields))

    return finished(0), finished(1)


def cut_chunks(
    source: Ragged, target: Ragged, links: Ragged, first: int, end: int
) -> Iterator[Chunk]:
    """The sentence pairs from `first` to `end`."""
    return (_chunk(source, target, links, *span) for span in _spans(source, first, end))


def _spans(source: Ragged, first: int, end: int) -> list[tuple[int, int]]:
    words = np.arange(source.offsets[first], source.offsets[end], _CHUNK_TOKENS)
    starts = np.searchsorted(source.offsets, words).clip(first, end)
    return list(pairwise(np.unique(np.append(starts, [first, end]))))


def _chunk(source: Ragged, target: Ragged, links: Ragged, first: int, end: int) -> Chunk:
    link_offsets = links.offsets[first : end + 1]
    packed = links.values[link_offsets[0] : link_offsets[-1]].astype(np.int64)
    sentence_of = row_numbers(link_offsets)

    def half(rows: Ragged, positions: Array) -> tuple[Array, Array, int]:
        offsets = rows.offsets[first : end + 1]
        if (positions >= np.diff(offsets)[sentence_of]).any():
            raise ValueError("a link points outside its sentence")
        starts = offsets[:-1] - offsets[0]
        words = np.insert(rows.values[offsets[0] : offsets[-1]], starts, BOUNDARY)
        boundaries = starts + np.arange(end - first)
        ends = boundaries[sentence_of] + 1 + positions
        ends = np.insert(ends, link_offsets[:-1] - link_offsets[0], boundaries)
        return words, ends, int(offsets[0] + first)

    one, other = half(source, packed >> 16), half(target, packed & 0xFFFF)
    first_link = int(link_offsets[0] + first)
    return Chunk((one[0], other[0]), (one[1], other[1]), (one[2], other[2]), first_link)


def _unlinked(chunk: Chunk, side: int) -> Array:
    return np.bincount(chunk.ends[side], minlength=len(chunk.words[side])) == 0


def _word_pairs(chunk: Chunk) -> Array:
    """A key for each link, then each unlinked source word, then each unlinked target word."""
    source, target = ((words + 2).astype(np.uint64) for words in chunk.words)
    source <<= np.uint64(32)
    linked = source[chunk.ends[0]] | target[chunk.ends[1]]
    return np.concatenate([linked, source[_unlinked(chunk, 0)], target[_unlinked(chunk, 1)]])


def count_word_pairs(chunk: Chunk) -> tuple[Array, Array]:
    keys, counts = np.unique(_word_pairs(chunk), return_counts=True)
    return keys, np.where(keys == _BOUNDARY_PAIR, 0, counts)  # Two boundaries are no pair of words.


class Lexicon:
    """Word translation probabilities, by relative frequency."""

    def __init__(self, n_corpora: int = 1) -> None:
        self._numbers = KeyNumbers()
        self._keys = [np.zeros(0, np.uint64)]
        self._counts = np.zeros((n_corpora, 0), np.int64)

    def add(self, distinct_keys: Array, counts: Array, corpus: int = 0) -> None:
        numbers, new = self._numbers.add(distinct_keys)
        self._keys.append(distinct_keys[new])
        if numbers.max() >= self._counts.shape[1]:
            self._counts = np.pad(self._counts, ((0, 0), (0, numbers.max() + 1)))
        self._counts[corpus, numbers] += counts

    def numbered(self, chunk: Chunk) -> tuple[Chunk, Array]:
        """A chunk that has been added, and the numbers of its `_word_pairs`."""
        return chunk, self._numbers.add(_word_pairs(chunk))[0]

    def pooled(self) -> Probabilities:
        counts, *totals = self._with_totals(self._counts.sum(axis=0))
        one, other = (np.maximum(counts, 1) / np.maximum(total, 1) for total in totals)
        return one, other

    def by_corpus(self, prior: float) -> list[Probabilities]:
        """Each is smoothed towards `pooled`, as if by `prior` more counts."""
        pooled, found = self.pooled(), []
        for counts, *totals in map(self._with_totals, self._counts):
            one, other = ((counts + prior * pooled[n]) / (totals[n] + prior) for n in (0, 1))
            found.append((one.astype(np.float32), other.astype(np.float32)))
        return found

    def _with_totals(self, counts: Array) -> list[Array]:
        """The count of each pair, of its target word, and of its source word."""
        keys = np.concatenate(self._keys).astype(np.int64)
        counts = counts[: len(keys)]
        return [
            counts,
            *(np.bincount(given, counts)[given] for given in (keys & 0xFFFFFFFF, keys >> 32)),
        ]


def lexical_logs(chunk: Chunk, pairs: Array, probabilities: Probabilities) -> tuple[Array, Array]:
    """`TOKEN["lexical"]` for each side of what `Lexicon.numbered` gives."""
    n_links = done = len(chunk.ends[0])
    logs = []
    for words, ends, own in zip(chunk.words, chunk.ends, probabilities, strict=True):
        fertility = np.bincount(ends, minlength=len(words))
        means = np.bincount(ends, own[pairs[:n_links]], len(words)) / np.maximum(fertility, 1)
        unlinked = np.flatnonzero(fertility == 0)
        means[unlinked] = own[pairs[done : done + len(unlinked)]]
        done += len(unlinked)
        logs.append(np.log(means).astype(np.float32))
    return logs[0], logs[1]


def _sides(chunk: Chunk, pairs: Array, probabilities: Probabilities) -> list[Side]:
    sides = []
    for side, logs in enumerate(lexical_logs(chunk, pairs, probabilities)):
        words, ends = chunk.words[side], chunk.ends[side]
        tokens = np.empty(len(words), TOKEN)
        tokens["word"], tokens["lexical"] = words, logs
        tokens["links"] = chunk.first_link + offsets_of(np.bincount(ends, None, len(words)))[:-1]
        partners = np.sort(ends << 32 | chunk.ends[1 - side]) & 0xFFFFFFFF
        sides.append(Side(tokens, (partners + chunk.origins[1 - side]).astype(np.int32)))
    return sides
