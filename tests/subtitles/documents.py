"""Translated speech with known times and alignments."""

from slt.core.document import Document, Segment
from slt.core.lattice import Lattice
from slt.core.text import bare


def spoken(text, start=0.0, pace=0.4, pauses=None, **fields):
    """Each word takes `pace` seconds. `pauses` gives the silence before some of them."""
    starts = []
    for place in range(len(text.split())):
        start += (pauses or {}).get(place, 0)
        starts.append(start)
        start += pace
    times = {"starts": starts, "ends": [time + pace for time in starts]}
    return Lattice.from_words(text.split(), **times, start=starts[0], end=start, **fields)


def translated(path, translation, alignment=None, score=0.0, **fields):
    """By default, word for word."""
    words = bare(translation)
    if alignment is None:
        alignment = [(n, n) for n in range(min(len(words), len(path.words)))]
    marks = [""] * len(words)
    return Segment(path, words, words, marks, translation, score, {}, alignment, (), **fields)


def document(*segments, language="de"):
    return Document(segments, "en", language)
