"""Gives the numbers of a corpus the form that they get when speech is translated."""

import numpy as np

from slt.core.arrays import Ragged
from slt.core.numbers import OPENER, OTHER, TRIGGER, NumberReader
from slt.core.vocabulary import Vocabulary


def restate_lines(lines: Ragged, written: Vocabulary, reader: NumberReader) -> Ragged:
    """Each changed stretch of written words becomes one, which is added to `written`."""
    roles = np.fromiter(map(reader.role, written.words), np.int8, len(written))[lines.values]
    places = np.flatnonzero(roles != OTHER)
    apart = (np.diff(places, prepend=-2) > 1) | np.isin(places, lines.offsets)
    runs = Ragged(np.append(np.flatnonzero(apart), len(places)), places)
    changed, texts = [], []
    dropped: list[int] = []
    for run in runs.take(np.unique(np.cumsum(apart)[roles[places] == TRIGGER]) - 1).to_lists():
        first = next(place for place in run if roles[place] >= OPENER)
        for start, end, text in reader.restate(written.decode(lines.values[first : run[-1] + 1])):
            changed.append(first + start)
            texts.append(text)
            dropped += range(first + start + 1, first + end)
    words = lines.values.copy()
    words[changed] = written.add(texts)
    gone = np.array(dropped, np.int64)
    return Ragged(lines.offsets - np.searchsorted(gone, lines.offsets), np.delete(words, gone))
