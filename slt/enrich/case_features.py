"""What the case CRF reads: a word's spelling, its neighbours, and how a corpus wrote them."""

from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np

from slt.core.arrays import Array
from slt.core.intrinsics import GOLDEN
from slt.core.vocabulary import Vocabulary
from slt.enrich.marks import N_MARKS, NONE
from slt.enrich.spelling import INITIAL, UPPER
from slt.enrich.stream import Stream

_SHARE_STEPS = np.array([0.001, 0.03, 0.1, 0.3, 0.5, 0.7, 0.9, 0.97, 0.999])
_COUNT_STEPS = np.array([1, 2, 4, 10])
_SHORTEST_HEAD, _LONGEST_HEAD = 4, 20


def case_profiles(counts: Array) -> Array:
    """A small number for each row of tag counts: how often the word was seen, and with capitals."""
    total = counts.sum(axis=1)
    capitalised = (counts[:, INITIAL] + counts[:, UPPER]) / np.maximum(total, 1)
    share = 2 * np.digitize(capitalised, _SHARE_STEPS) + (counts[:, UPPER] > counts[:, INITIAL])
    return share * (len(_COUNT_STEPS) + 1) + np.digitize(total, _COUNT_STEPS)


def compound_heads(words: Sequence[str], lexicon: Vocabulary) -> Array:
    """For each word, the id of the longest word that it ends in, or -1."""
    ids = lexicon.ids

    def head(word: str) -> int:
        starts = range(max(2, len(word) - _LONGEST_HEAD), len(word) - _SHORTEST_HEAD + 1)
        return next((ids[word[start:]] for start in starts if word[start:] in ids), -1)

    return np.fromiter(map(head, words), np.int32, len(words))


def case_attributes(
    stream: Stream, marks: Array, positions: Array, profiles: Array, head_profiles: Array
) -> Array:
    """uint64 [positions, templates]. No position starts a segment.

    `profiles` has a row for each word of the stream, and `head_profiles` one for each position.
    """
    digests = b"".join(map(_spelling_digests, stream.vocabulary.words))
    spellings = np.frombuffer(digests, "<u4").reshape(len(stream.vocabulary), -1)
    word, ending2, ending3, ending4, beginning, shape = spellings[stream.words[positions]].T
    breaks = marks.copy()  # [words], what parts each word from the next
    breaks[stream.lasts] = np.maximum(breaks[stream.lasts], N_MARKS * (marks[stream.lasts] == NONE))

    def neighbour(distance: int) -> tuple[Array, Array, Array]:
        """Its digest, ending and profile; or the mark that stands in the way, three times."""
        gaps = range(distance) if distance > 0 else range(distance, 0)
        mark = np.max([breaks.take(positions + gap, mode="wrap") for gap in gaps], axis=0)
        there = (positions + distance) % len(breaks)
        digest, ending = spellings[stream.words[there], :2].T
        values = np.where(mark == NONE, [digest, ending, profiles[there] + N_MARKS + 1], mark)
        return values[0], values[1], values[2]

    before, before_ending, before_profile = neighbour(-1)
    after, after_ending, after_profile = neighbour(1)
    second_before, second_after = neighbour(-2)[0], neighbour(2)[0]
    profile, joined = profiles[positions], stream.hosts[positions - 1] < 0
    templates = [
        *[(word,), (ending2,), (ending3,), (ending4,), (beginning,), (shape,)],
        *[(profile,), (head_profiles, profile == 0), (joined, before_profile)],
        *[(before,), (after,), (second_before,), (second_after,), (after_profile,)],
        *[(before, word), (word, after), (before, ending2), (before_ending, after_ending)],
    ]
    return np.stack([_combine(n, values) for n, values in enumerate(templates)], axis=1)


@lru_cache(maxsize=1 << 16)
def _spelling_digests(word: str) -> bytes:
    shape = f"{min(len(word), 10)} {word.isalpha()} {set('aeiouy').isdisjoint(word)}"
    parts = word, word[-2:], word[-3:], word[-4:], word[:3], shape
    return b"".join([crc32(part.encode()).to_bytes(4, "little") for part in parts])


def _combine(template: int, values: Sequence[Array]) -> Array:
    digest = np.full(len(values[0]), template + 1, np.uint64) * GOLDEN
    for value in values:
        digest = (digest ^ (digest >> np.uint64(29)) ^ value.astype(np.uint64)) * GOLDEN
    return digest
