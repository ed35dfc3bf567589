"""When each source word was spoken."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from slt.core.errors import SltError, excerpt
from slt.core.lattice import Lattice, Seconds

_PACE = 15.0  # characters a second, for words before the first time or after the last
_OPENING = 2.0  # seconds in which a recording's first word is expected
_LATEST = 100 * 3600


class Speech(NamedTuple):
    """The times of a path's words, in order. A path without words counts as one word."""

    starts: list[Seconds]
    ends: list[Seconds]

    def start_at(self, position: float) -> Seconds:
        """Position 2.5 is the middle of the third word."""
        return self._within(min(int(position), len(self.starts) - 1), position)

    def end_at(self, position: float) -> Seconds:
        """As `start_at`, but between two words it is the end of the earlier."""
        return self._within(max(0, int(position - 1e-9)), position)

    def _within(self, word: int, position: float) -> Seconds:
        return self.starts[word] + (position - word) * (self.ends[word] - self.starts[word])


def is_timed(lattice: Lattice) -> bool:
    times = (lattice.start, lattice.end, *(lattice.starts or ()), *(lattice.ends or ()))
    return any(time is not None for time in times)


def check_timed(lattices: Iterable[Lattice]) -> None:
    """Refuse speech that cannot be given subtitles."""
    spoken = [lattice for lattice in lattices if lattice.words]
    if spoken and not any(map(is_timed, spoken)):
        raise SltError(
            "subtitles need times, and this input has none; use the recogniser's JSON, CTM, SRT "
            "or WebVTT file, or write text instead"
        )
    if len(talks := list(dict.fromkeys(one.talk for one in spoken if one.talk))) > 1:
        raise SltError(
            f"subtitles are for one recording, and this input has {len(talks)} "
            f"({excerpt(talks[0])}, {excerpt(talks[1])}); give each a file of its own"
        )
    if spoken[1:] and 2 * sum(map(_starts_again, spoken, spoken[1:])) >= len(spoken):
        raise SltError(
            "each utterance here is timed from its own start, and subtitles need times within "
            "the recording; use output for the whole recording, such as one CTM file"
        )


def _starts_again(before: Lattice, after: Lattice) -> bool:
    if before.end is None or after.start is None:
        return False
    same_voice = (before.speakers or [None])[0] == (after.speakers or [None])[0]
    return same_voice and after.start < min(_OPENING, before.end / 2)


def speech_of(paths: Sequence[Lattice]) -> list[Speech]:
    """Missing times are interpolated by letters, across segments too. One must be known."""
    known: list[Seconds | None] = []  # the start and the end of each word
    steps: list[int] = []  # the characters since the time before
    for path in paths:
        words = path.words or [""]
        times: list[Seconds | None] = [None] * (2 * len(words))
        times[::2], times[1::2] = path.starts or times[::2], path.ends or times[1::2]
        times[0] = path.start if times[0] is None else times[0]
        times[-1] = path.end if times[-1] is None else times[-1]
        known += times
        steps += [step for word in words for step in (1, len(word) or 1)]
    filled = _interpolated(np.array(known, float), np.cumsum(steps))
    if filled.max() >= _LATEST:
        raise SltError(f"a word is timed at {filled.max():g} s; subtitles end before 100 hours")
    bounds = accumulate((2 * (len(path.words) or 1) for path in paths), initial=0)
    return [_in_order(filled[first:stop]) for first, stop in pairwise(bounds)]


def _interpolated(times: np.ndarray, places: np.ndarray) -> np.ndarray:
    given = np.isfinite(times)
    at = places[given]
    beyond = places - places.clip(at[0], at[-1])
    return np.maximum(np.interp(places, at, times[given]) + beyond / _PACE, 0)


def _in_order(times: np.ndarray) -> Speech:
    starts = np.maximum.accumulate(times[::2])
    ends = np.maximum(times[1::2], starts)
    ends[:-1] = np.minimum(ends[:-1], starts[1:])
    return Speech(starts.tolist(), ends.tolist())
