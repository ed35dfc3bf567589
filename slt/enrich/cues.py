"""What pauses and changes of speaker say about marks.

No timed text is trained on, so the evidence is fixed from what is known of speech.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array
from slt.enrich.marks import N_MARKS
from slt.enrich.stream import Stream

# Most words run into the next; about half of the commas have a short pause, and most sentence ends
# a longer one. Hesitations, and recognisers that stretch words over silence, keep the odds modest.
_PAUSES = (0.03, 0.15, 0.3, 0.6, 1.2, 2.5)  # seconds
_COMMA_ODDS = (0.6, 2.0, 3.5, 4.5, 4.5, 4.5)  # likelihood ratios against no mark
_ENDING_ODDS = (0.25, 1.5, 5.0, 14.0, 35.0, 80.0)
_TURN_ODDS = (1.0, 2.0, 60.0, 120.0)  # for each mark; few turns end in mid-sentence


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


def cue_odds(stream: Stream, cues: Sequence[Cues | None], lengths: Array) -> Array:
    """float64 [bare words, N_MARKS], factors on the marks of segments of these written lengths."""
    heard = [checked_cues(*pair) for pair in zip(cues, lengths.tolist(), strict=True)]
    pauses, changes = zip(checked_cues(None, 0), *heard, strict=True)
    # A mark would follow its host, so that is where the silence counts.
    hosted = stream.hosts >= 0
    pause = np.where(hosted, np.concatenate(pauses)[stream.hosts], np.nan)
    log_odds = np.zeros((len(pause), N_MARKS))
    for mark, odds in enumerate([_COMMA_ODDS, _ENDING_ODDS, _ENDING_ODDS], 1):
        log_odds[:, mark] = np.nan_to_num(np.interp(pause, _PAUSES, np.log(odds)))
    turns = hosted & np.concatenate(changes)[stream.hosts]
    log_odds[turns] = np.maximum(log_odds[turns], 0) + np.log(_TURN_ODDS)
    return np.exp(log_odds)
