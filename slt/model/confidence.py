"""How far a translation can be trusted: its confidence, and the reasons to look at it."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from math import exp, log

from slt.core.document import Flag, Segment
from slt.core.lattice import Lattice
from slt.lattices.paths import best_path, posteriors
from slt.model.mark_tokens import MARK_TOKENS
from slt.model.number_check import changes_number

_DOUBTFUL = 0.5
_LEAST_REPEATS, _LEAST_LOOP_WORDS = 3, 8
_LONGEST_UNIT = 30  # words that repeat within a segment
_WINDOW = 12  # segments
_LOOP_SHARE = 0.25  # of its confidence that a loop keeps

WEIGHTS = {
    "constant": 0.99,
    "phrase_direct": 0.51,
    "lexical_inverse": 0.29,
    "phrases": -0.17,
    "length": 0.03,
    "unknown": -1.72,
    "doubt": -1.2,
}
"""A logistic regression of chrF on `evidence`, as `benchmarks/glossary.py --fit` prints it."""

_TYPICAL = {"phrase_direct": -1.0, "lexical_inverse": -1.6}
"""For each word: stands in for a feature that an engine lacks."""


class Hearing:
    """What the recogniser thought of the pieces of one segment."""

    def __init__(self, pieces: Sequence[Lattice]) -> None:
        self._first: list[str] = []
        self._expected: Counter[str] | None = None  # how often each word was said
        if all(piece.is_linear for piece in pieces):
            return
        self._expected = Counter()
        for piece in pieces:
            self._first += _spoken(piece.words[arc] for arc in best_path(piece))
            for word, probability in zip(piece.words, posteriors(piece), strict=True):
                self._expected[word] += probability  # type: ignore[assignment]

    def is_first_choice(self, path: Lattice) -> bool:
        return self._expected is None or _spoken(path.words) == self._first

    def probabilities(self, path: Lattice) -> list[float]:
        """For each word of a path: its posterior or stated confidence, whichever is lower."""
        stated = [1.0 if c is None else c for c in path.confidences or [1.0] * len(path.words)]
        if self._expected is None:
            return stated
        counts, expected = Counter(path.words), self._expected
        return [min(c, expected[w] / counts[w]) for c, w in zip(stated, path.words, strict=True)]


def _spoken(words: Iterable[str]) -> list[str]:
    return [word for word in words if word not in MARK_TOKENS]


def evidence(segment: Segment, heard: Sequence[float]) -> dict[str, float]:
    """The values that `WEIGHTS` weigh. `heard` has each source word's probability."""
    count, features = max(1, len(segment.source.words)), segment.features
    values = {
        name: max(features[name] / count, 4 * typical) if name in features else typical
        for name, typical in _TYPICAL.items()
    }
    return values | {
        "constant": 1.0,
        "phrases": len(segment.phrases) / count,
        "length": log(count),
        "unknown": len(segment.unknown_words) / count,
        "doubt": (len(heard) - sum(heard)) / count,
    }


def assessed(segment: Segment, hearing: Hearing, languages: tuple[str, str]) -> Segment:
    """The segment with its confidence and flags."""
    path, heard = segment.source, hearing.probabilities(segment.source)
    tests = {
        Flag.DOUBTFUL_RECOGNITION: min(heard, default=1.0) < _DOUBTFUL - 1e-9,
        Flag.OTHER_PATH: not hearing.is_first_choice(path),
        Flag.UNKNOWN_WORD: bool(segment.unknown_words),
        Flag.CHANGED_NUMBER: changes_number(path.words, segment.words, languages),
    }
    odds = sum(WEIGHTS[name] * value for name, value in evidence(segment, heard).items())
    confidence = 1 / (1 + exp(-odds)) if segment.words or not path.words else 0.0
    flags = frozenset(flag for flag, holds in tests.items() if holds)
    segment = replace(segment, confidence=confidence, flags=flags)
    return _as_loop(segment) if _repeats(path.words) else segment


def _repeats(words: Sequence[str]) -> bool:
    """Whether some words come three times running, and eight words or more in all."""
    if len(words) - len(set(words)) < _LEAST_LOOP_WORDS // 2:
        return False
    pairs = list(pairwise(words))
    if len(pairs) - len(set(pairs)) < _LEAST_LOOP_WORDS // 2:
        return False
    for unit in range(1, min(len(words) // _LEAST_REPEATS, _LONGEST_UNIT) + 1):
        same = bytes(a == b for a, b in zip(words, words[unit:], strict=False))
        if b"\1" * (max(_LEAST_REPEATS * unit, _LEAST_LOOP_WORDS) - unit) in same:
            return True
    return False


def _as_loop(segment: Segment) -> Segment:
    if Flag.RECOGNISER_LOOP in segment.flags:
        return segment
    return replace(
        segment,
        flags=segment.flags | {Flag.RECOGNISER_LOOP},
        confidence=_LOOP_SHARE * (segment.confidence or 0.0),
        alternatives=list(map(_as_loop, segment.alternatives)),
    )


def with_loops_flagged(segments: Iterable[Segment]) -> Iterator[Segment]:
    """Flag one or two segments that come again and again. A few segments are held back."""
    held: deque[Segment] = deque()
    runs = {1: 0, 2: 0}  # by period: how many segments running were repeats
    for segment in segments:
        held.append(segment)
        words = tuple(segment.source.words)
        for period, run in runs.items():
            again = words and len(held) > period and words == tuple(held[-1 - period].source.words)
            runs[period] = run + 1 if again else 0
            length = min(runs[period] + period, len(held))
            if length >= _LEAST_REPEATS * period:
                last = range(-length, 0)
                if sum(len(held[at].source.words) for at in last) >= _LEAST_LOOP_WORDS:
                    for at in last:
                        held[at] = _as_loop(held[at])
        if len(held) > _WINDOW:
            yield held.popleft()
    yield from held
