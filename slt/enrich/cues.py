"""What pauses and changes of speaker say about marks.

No timed text is trained on, so the evidence is fixed from what is known of speech.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, offsets_of
from slt.enrich.marks import N_MARKS
from slt.enrich.stream import Stream
from slt.enrich.windows import Windows

# Most words run into the next; about half of the commas have a short pause, and most sentence ends
# a longer one. Hesitations, and recognisers that stretch words over silence, keep the odds modest.
_PAUSES = (0.03, 0.15, 0.3, 0.6, 1.2, 2.5)  # seconds
_COMMA_ODDS = (0.6, 2.0, 3.5, 4.5, 4.5, 4.5)  # likelihood ratios against no mark
_ENDING_ODDS = (0.25, 1.5, 5.0, 14.0, 35.0, 80.0)
_TURN_ODDS = (1.0, 2.0, 60.0, 120.0)  # for each mark; few turns end in mid-sentence
_LONGEST_BREATH = 50  # words; nobody keeps saying so many between pauses


class Cues(NamedTuple):
    """What was heard after each word of one segment."""

    pauses: Sequence[float] | Array  # seconds, or NaN if unknown
    speaker_changes: Sequence[bool] | Array


def checked_cues(cues: Cues | None, n_words: int) -> Cues:
    """The cues as arrays. None means that nothing is known."""
    pauses, changes = cues or (np.full(n_words, np.nan), np.zeros(n_words, bool))
    if not len(pauses) == len(changes) == n_words:
        raise ValueError("cues must have an entry for each word")
    return Cues(np.asarray(pauses, float), np.asarray(changes, bool))


def bare_cues(stream: Stream, cues: Sequence[Cues | None], lengths: Array) -> Cues:
    """The cues of segments of these written lengths, with an entry for each bare word."""
    heard = [checked_cues(*pair) for pair in zip(cues, lengths.tolist(), strict=True)]
    pauses, changes = map(np.concatenate, zip(checked_cues(None, 0), *heard, strict=True))
    # A mark would follow its host, so that is where the silence counts.
    hosted = stream.hosts >= 0
    return Cues(np.where(hosted, pauses[stream.hosts], np.nan), hosted & changes[stream.hosts])


def cue_odds(cues: Cues, windows: Windows, pause_power: float) -> Array:
    """float64 [bare words, N_MARKS], factors on the marks, from `bare_cues`."""
    pauses, turns = np.asarray(cues.pauses), np.asarray(cues.speaker_changes)
    pauses = np.where(_gapless(pauses, windows) & (pauses <= _PAUSES[0]), np.nan, pauses)
    log_odds = np.zeros((len(pauses), N_MARKS))
    for mark, odds in enumerate([_COMMA_ODDS, _ENDING_ODDS, _ENDING_ODDS], 1):
        log_odds[:, mark] = pause_power * np.nan_to_num(np.interp(pauses, _PAUSES, np.log(odds)))
    log_odds[turns] = np.maximum(log_odds[turns], 0) + np.log(_TURN_ODDS)
    return np.exp(log_odds)


def _gapless(pauses: Array, windows: Windows) -> Array:
    """bool [bare words]: where a recogniser stretches words over silence, so no pause shows."""
    offsets, read = windows.stream.offsets, pauses[windows.positions]
    timed, gaps = (
        np.diff(offsets_of(flags)[offsets]) for flags in (~np.isnan(read), read > _PAUSES[0])
    )
    return (timed > _LONGEST_BREATH * (gaps + 1)).repeat(np.diff(offsets))[windows.deciding]
