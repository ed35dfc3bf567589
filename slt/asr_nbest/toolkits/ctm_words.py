"""The lines of one channel of a CTM file, as segments."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from math import inf, log
from operator import itemgetter
from typing import Any

from slt.asr_nbest.graphs import normalised
from slt.asr_nbest.source import Source
from slt.asr_nbest.toolkits.fields import number, numbers
from slt.asr_nbest.words import clean_token, nothing_said
from slt.core.errors import excerpt
from slt.core.lattice import ASR, EMPTY, Lattice
from slt.lattices.build import LatticeError, from_arcs
from slt.lattices.split import split_long

Row = tuple[int, list[str]]  # a line's number and fields
Word = tuple[str, Any, Any, float | None, str | None]  # with start, end, confidence and speaker
Slot = tuple[float, float, list[list[Word]]]  # start, end and alternatives

LONGEST_UTTERANCE = 40.0
"""A file of up to so many seconds is one utterance. A longer one is a recording, and is cut."""

PAUSE = 1.0
MAX_WORDS = 50

_MARKERS = ("<ALT_BEGIN>", "<ALT>", "<ALT_END>")
_TAG = re.compile(r"(?<=[^\\]);.+")
_NOTHING: Word = (EMPTY, None, None, None, None)
_LEAST_CONFIDENCE = 1e-4


def segments(source: Source, rows: list[Row], cut: bool, turns: bool) -> Iterator[Lattice]:
    """With `turns`, another channel speaks too, so that even a short file is cut at its pauses."""
    slots = sorted(_slots(source, rows), key=itemgetter(0))
    if not slots:
        yield nothing_said(start=0.0, end=0.0) if turns else nothing_said()
    elif not cut or (slots[-1][1] <= LONGEST_UTTERANCE and not turns):
        yield _lattice(slots)
    else:
        source.note(f"Recordings were cut at pauses of {PAUSE:g} s, and to {MAX_WORDS} words.")
        pauses = [i for i in range(1, len(slots)) if slots[i][0] - slots[i - 1][1] >= PAUSE]
        for first, last in pairwise([0, *pauses, len(slots)]):
            yield from split_long(_lattice(slots[first:last]), MAX_WORDS)


@lru_cache(maxsize=1 << 16)
def spelling(token: str) -> str:
    """Without a `;tag`, or the brackets of an optional word. `@` is no word."""
    token = _TAG.sub("", token).replace("\\;", ";")
    if len(token) > 2 and token[0] == "(" and token[-1] == ")":
        token = token[1:-1]
    return EMPTY if token == "@" else clean_token(token)


def _word(row: list[str]) -> Word:
    start, duration = numbers(row[2:4], "time")
    if duration < 0 or len(row) > 8:
        raise LatticeError(f"expected a start, a duration and a word in {excerpt(' '.join(row))}")
    confidence = number(row[5], "confidence") if len(row) > 5 and row[5] != "NA" else None
    speaker = row[7] if len(row) > 7 and row[7] not in ("NA", "unknown") else None
    return spelling(row[4]), start, round(start + duration, 4), confidence, speaker


def _slots(source: Source, rows: list[Row]) -> Iterator[Slot]:
    choice: list[list[Word]] | None = None
    for line, row in rows:
        try:
            if row[4][0] != "<" or (marker := row[4].upper()) not in _MARKERS:
                word = _word(row)
                if word[0] and choice is None:
                    yield word[1], word[2], [[word]]
                elif word[0] and choice is not None:
                    choice[-1].append(word)
            elif choice is None and marker == "<ALT_BEGIN>":
                choice = [[]]
            elif choice is None or marker == "<ALT_BEGIN>":
                raise LatticeError(f"{marker} is out of place; alternates do not nest")
            elif marker == "<ALT>":
                choice.append([])
            else:
                if words := [word for alternative in choice for word in alternative]:
                    yield min(word[1] for word in words), max(word[2] for word in words), choice
                    source.note("Alternates weigh as their confidences, or else equally.")
                choice = None
        except LatticeError as error:
            raise source.error(str(error), line) from None
    if choice is not None:
        raise source.error("an <ALT_BEGIN> has no <ALT_END>", rows[-1][0])


def _lattice(slots: list[Slot]) -> Lattice:
    span = {"start": slots[0][0], "end": max(map(itemgetter(1), slots))}
    if all(len(slot[2]) == 1 for slot in slots):
        words, fields = _columns([word for slot in slots for word in slot[2][0]])
        return Lattice.from_words(words, **fields, **span)
    arcs: list[Word] = []
    tails, heads, scores = [], [], []
    for place, (_, _, choice) in enumerate(slots):
        for branch, (own, weight) in enumerate(zip(choice, _weights(choice), strict=True)):
            nodes = [place, *((place, branch, step) for step in range(1, len(own))), place + 1]
            arcs += own or [_NOTHING]
            tails += nodes[:-1]
            heads += nodes[1:]
            scores += [weight, *[0.0] * (len(nodes) - 2)]
    words, fields = _columns(arcs)
    fields |= span | {"scores": {ASR: scores}}
    return normalised(from_arcs(words, tails, heads, 0, [len(slots)], **fields))


def _columns(arcs: list[Word]) -> tuple[list[str], dict[str, Any]]:
    words, *details = map(list, zip(*arcs, strict=True))
    named = zip(("starts", "ends", "confidences", "speakers"), details, strict=True)
    return words, {name: column for name, column in named if column.count(None) < len(column)}


def _weights(choice: list[list[Word]]) -> list[float]:
    """The log of each alternative's mean confidence. An empty one has what the others leave."""
    known = [[inf if word[3] is None else word[3] for word in words] for words in choice]
    if not all(0 <= confidence <= 1 for words in known for confidence in words):
        return [-1e-6 * rank for rank in range(len(choice))]  # The first wins the tie.
    means = [sum(words) / len(words) if words else None for words in known]
    rest = 1 - sum(filter(None, means))
    return [log(max(rest if mean is None else mean, _LEAST_CONFIDENCE)) for mean in means]
