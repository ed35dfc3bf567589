"""What the case CRF reads: a word's spelling, its context, and how a corpus wrote them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from slt.core.arrays import Array, row_numbers
from slt.core.intrinsics import GOLDEN
from slt.core.vocabulary import Vocabulary
from slt.enrich.crf import ABSENT
from slt.enrich.marks import FULL_STOP, N_MARKS, NONE
from slt.enrich.spelling import INITIAL, LOWER, UPPER
from slt.enrich.stream import Stream

_SHARE_STEPS = np.array([0.001, 0.03, 0.1, 0.3, 0.5, 0.7, 0.9, 0.97, 0.999])
_COUNT_STEPS = np.array([1, 2, 4, 10, 100])
_SHORTEST_HEAD, _LONGEST_HEAD = 4, 20
_SHORTEST_STEM, _LONGEST_ENDING = 3, 3
_REACH = 10  # words to each side, in the bag of a common word


class Evidence(NamedTuple):
    """What a corpus says of a stream. In training it comes from other parts of the text."""

    profiles: Array  # [words], of `case_profiles`
    posteriors: Array  # [words, N_TAGS], of the hidden n-grams
    kin_profiles: Array  # [positions, 2], of each word's `relatives`
    rests: Array  # [positions], a digest of what follows the stem
    corpora: Array  # [positions], the corpus's number; new text counts as the first


def case_profiles(counts: Array) -> Array:
    """A small number for each row of tag counts: how often the word was seen, and with capitals."""
    total = counts.sum(axis=-1)
    initial, upper = counts[..., INITIAL], counts[..., UPPER]
    share = 2 * np.digitize((initial + upper) / np.maximum(total, 1), _SHARE_STEPS)
    return (share + (upper > initial)) * (len(_COUNT_STEPS) + 1) + np.digitize(total, _COUNT_STEPS)


def relatives(words: Sequence[str], lexicon: Vocabulary) -> tuple[Array, Array]:
    """The ids [words, 2] of each word's compound head and stem (or -1), and its ending's digest."""
    ids = lexicon.ids

    def look_up(word: str) -> tuple[int, int, int]:
        starts = range(max(2, len(word) - _LONGEST_HEAD), len(word) - _SHORTEST_HEAD + 1)
        head = next((ids[word[start:]] for start in starts if word[start:] in ids), -1)
        for end in range(len(word) - 1, max(len(word) - _LONGEST_ENDING, _SHORTEST_STEM) - 1, -1):
            if word[:end] in ids:
                return head, ids[word[:end]], crc32(word[end:].encode())
        return head, -1, 0

    found = np.array(list(map(look_up, words)), np.int64).reshape(-1, 3)
    return found[:, :2], found[:, 2]


class _Neighbour(NamedTuple):
    """Where a mark stands in the way, each of these is that mark."""

    word: Array
    ending: Array
    kind: Array  # its class
    profile: Array
    guess: Array  # the hidden n-grams' tag


class _Context:
    """The words around some positions of a stream."""

    def __init__(self, stream: Stream, marks: Array, evidence: Evidence) -> None:
        digests = b"".join(map(_spelling_digests, stream.vocabulary.words))
        self.spellings = np.frombuffer(digests, "<u4").reshape(len(stream.vocabulary), -1)
        self.stream, self.evidence = stream, evidence
        self.breaks = marks.copy()  # [words], what parts each word from the next
        self.breaks[stream.lasts[marks[stream.lasts] < FULL_STOP]] = N_MARKS
        self.guesses = evidence.posteriors.argmax(axis=1)
        self.clause_ends = np.flatnonzero(self.breaks)
        self.segments = row_numbers(stream.offsets)

    def at(self, places: Array, mark: Array | int = NONE) -> _Neighbour:
        places = places % len(self.breaks)
        words = self.stream.words[places]
        word, ending = self.spellings[words, :2].T
        small = self.stream.classes[words], self.evidence.profiles[places], self.guesses[places]
        columns = [word, ending, *(column + N_MARKS + 1 for column in small)]
        return _Neighbour(*np.where(mark == NONE, columns, mark))

    def neighbour(self, positions: Array, distance: int) -> _Neighbour:
        mark = np.zeros(len(positions), np.int8)  # the nearest on the way
        for gap in range(distance) if distance > 0 else range(-1, distance - 1, -1):
            mark = np.where(mark, mark, self.breaks.take(positions + gap, mode="wrap"))
        return self.at(positions + distance, mark if distance > 0 else mark.clip(max=FULL_STOP))


def case_attributes(stream: Stream, marks: Array, positions: Array, evidence: Evidence) -> Array:
    """uint32 [positions, templates]"""
    context = _Context(stream, marks, evidence)
    near = [_combine(n, values) for n, values in enumerate(_near(context, positions))]
    # Common words in two cases, such as German `Sie`, are told apart by the whole sentence.
    steps = len(_COUNT_STEPS) + 1
    common = evidence.profiles[positions] % steps == steps - 1
    common &= evidence.profiles[positions] // steps // 2 >= 2
    far = np.concatenate(list(_far(context, positions[common])))
    attributes = np.full((len(positions), len(near) + len(far)), ABSENT, np.uint32)
    attributes[:, : len(near)] = np.transpose(near)
    attributes[common, len(near) :] = far.T
    return attributes


def _near(context: _Context, positions: Array) -> list[tuple[Array, ...]]:
    stream, evidence = context.stream, context.evidence
    word, end2, end3, end4, end5, start, shape = context.spellings[stream.words[positions]].T
    a, b, own, c, d = (
        context.neighbour(positions, n) if n else context.at(positions) for n in range(-2, 3)
    )
    profile, unseen = own.profile, evidence.profiles[positions] == 0
    count = evidence.profiles[positions] % (len(_COUNT_STEPS) + 1)
    leaning = evidence.profiles[positions] // (6 * (len(_COUNT_STEPS) + 1))
    hidden = np.digitize(evidence.posteriors[positions, LOWER], _SHARE_STEPS)
    head, stem = evidence.kin_profiles.T
    opens = context.breaks[positions - 1] >= FULL_STOP
    lead_in = np.where(opens, -1, stream.lead_ins[positions])
    joined = 2 * (stream.hosts[positions] < 0) + ((stream.hosts[positions - 1] < 0) & ~opens)
    lead_out = np.where(
        context.breaks[positions] < FULL_STOP, np.roll(stream.lead_ins, -1)[positions], 0
    )
    clause_end = context.clause_ends[np.searchsorted(context.clause_ends, positions)]
    length, closing = np.minimum(clause_end - positions, 6), context.breaks[clause_end]
    corpus = evidence.corpora
    return [
        *[(word,), (end2,), (end3,), (end4,), (end5,), (start,), (shape,), (own.kind,)],
        *[(shape, count), (end2, count), (own.kind, count), (profile,), (hidden, own.guess, count)],
        *[(head, unseen), (stem // 12, evidence.rests, count > 1), (head // 12, end2, count > 1)],
        *[(joined, b.profile), (joined, leaning, b.guess), (b.profile, count), (c.profile, count)],
        *[(a.word,), (b.word,), (c.word,), (d.word,), (a.kind,), (b.kind,), (c.kind,), (d.kind,)],
        *[(b.word, word), (word, c.word), (b.kind, word), (word, c.kind), (b.word, end2)],
        *[(b.kind, end2), (end2, c.kind), (b.ending, c.ending), (b.ending, end2, c.guess)],
        *[(a.kind, b.kind), (b.kind, c.kind), (c.kind, d.kind), (a.word, b.word)],
        *[(b.kind, own.kind), (own.kind, c.kind), (b.kind, c.guess), (end2, c.profile // 12)],
        *[(b.guess, c.guess, leaning), (b.word, leaning), (leaning, c.word), (b.word, c.guess)],
        *[(lead_in, leaning, corpus), (lead_in, own.kind), (lead_in, length, closing)],
        *[(lead_in, b.kind, c.kind), (lead_in, context.at(positions - 1).word * (lead_in > 0))],
        *[(corpus, word), (corpus, profile), (opens, lead_out, shape), (joined, c.profile // 12)],
        *[(joined, context.guesses[clause_end.clip(max=positions + 2)], c.guess, count > 1)],
    ]


def _far(context: _Context, positions: Array) -> Iterator[Array]:
    """Blocks of attributes [templates, positions]: agreement, the kind of sentence, its words."""
    stream = context.stream
    a, b, own, c, d = (
        context.neighbour(positions, n) if n else context.at(positions) for n in range(-2, 3)
    )
    clause = np.searchsorted(context.clause_ends, positions)
    last = context.at(context.clause_ends[clause])  # where German has a subordinate clause's verb
    opening = context.at(context.clause_ends[clause - 1] + 1)
    ends = np.flatnonzero(context.breaks >= FULL_STOP)
    ends = np.union1d(ends, stream.lasts)
    sentence = np.searchsorted(ends, positions)
    start = (ends[sentence - 1] + 1) * (sentence > 0)
    first, place = context.at(start), np.digitize(positions - start, [2, 3, 5, 8, 13])
    word, closing = own.word, context.breaks[ends[sentence]]
    templates = [
        *[(word, b.ending), (word, c.ending), (word, a.word), (word, d.word), (word, last.ending)],
        *[(word, last.word), (word, last.kind), (word, b.word, last.ending), (word, opening.word)],
        *[(word, closing, place), (word, first.word), (word, first.kind, place)],
        *[(word, b.kind, place), (word, b.kind, c.kind), (word, b.ending, closing)],
        *[(word, a.word, b.word), (word, c.word, d.word), (word, b.kind, last.kind)],
    ]
    yield np.array([_combine(100 + n, values) for n, values in enumerate(templates)])
    for side, number in ((-1, 200), (1, 300)):
        places = positions + side * np.arange(1, _REACH + 1)[:, None]
        inside = context.segments.take(places, mode="clip") == context.segments[positions]
        inside &= (places >= 0) & (places < len(stream.words))
        words = stream.words.take(places, mode="clip")
        digest, kind = context.spellings[words, 0], stream.classes[words]
        yield _combine(number, [digest, own.kind]) * inside
        yield _combine(number + 1, [kind, word]) * inside
        yield _combine(400, [digest]) * inside


@lru_cache(maxsize=1 << 16)
def _spelling_digests(word: str) -> bytes:
    shape = f"{min(len(word), 10)} {word.isalpha()} {set('aeiouy').isdisjoint(word)}"
    parts = word, word[-2:], word[-3:], word[-4:], word[-6:], word[:3], shape
    return b"".join([crc32(part.encode()).to_bytes(4, "little") for part in parts])


def _combine(template: int, values: Sequence[Array]) -> Array:
    digest = np.full(values[0].shape, (template + 1) << 40, np.uint64)
    for value in values:
        digest = (digest ^ (digest >> np.uint64(29)) ^ value.astype(np.uint64)) * GOLDEN
    return (digest >> np.uint64(32)).astype(np.uint32)
