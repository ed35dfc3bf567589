"""Moses confusion networks: a slot of `word score` pairs on each line, then a blank line."""

import re
from collections.abc import Iterator
from itertools import chain
from math import exp
from pathlib import Path

from slt.asr_nbest.graphs import normalised, thinned
from slt.asr_nbest.limits import MAX_ARCS
from slt.asr_nbest.scores import Scale, number_or_nan, tell_scale
from slt.asr_nbest.source import Source
from slt.asr_nbest.words import nothing_said, surface_of
from slt.core.errors import excerpt
from slt.core.lattice import ASR, Lattice
from slt.lattices.build import from_slots

_WIDTHS = range(2, 7)  # the tokens of an alternative: its word, then one to five scores
_ROUNDING = 1e-3
_DECIMAL = re.compile(r"\d+\.\d+")
_SCORE = re.compile(r"-(?:inf|\d*[.,]?\d+)|0?[.,]\d+|[01](?:[.,]0*)?|1\.00\d+|-?[\d.]+[eE][-+]?\d+")
"""What may be a probability or its log. A decimal comma counts, so that it is reported."""


def matches(source: Source) -> bool:
    """Text can have lines like `chapter 1`, so this takes evidence that text would not give."""
    rows = _sample_rows(source)
    width = _width(rows)
    slots = [row for row in rows if _is_slot(row, width)]
    first_scores = [row[1] for row in rows if len(row) > 1 and _SCORE.fullmatch(row[1])]
    begun = len(first_scores)
    if ".cn" in Path(source.path).suffixes and 2 * begun >= len(rows) > 0:
        return True
    if any(_is_telling(slot, width) for slot in slots):
        return 2 * begun >= len(rows)
    if all(len(row) > 4 and row[1].isdigit() and _DECIMAL.fullmatch(row[2]) for row in rows):
        return False  # word times: a file, a channel, a start, a duration and a word
    if 4 * begun < 3 * len(rows) or 2 * len(slots) < len(rows):
        return False
    if not all(score.lstrip("-").isdigit() for score in first_scores):
        return len(rows) > 1 or source.head.endswith("\n\n")
    # With whole numbers only, the first score of a slot would say "certain".
    return len(slots) > 2 and {slot[1] for slot in slots} in ({"1"}, {"0"})


def read(source: Source) -> Iterator[Lattice]:
    width = _width(_sample_rows(source))
    if width > 2:
        source.note(f"Each word has {width - 1} scores; the first was used.")
    scale = tell_scale(source, lambda block: block.split()[1::width])
    slots: list[list[str]] = []
    count = number = size = 0
    most = width * MAX_ARCS
    for number, line in enumerate(source.lines(), 1):
        row = line.split(None, most)
        size += len(row)
        if size > most:
            source.check_size(MAX_ARCS + 1, number)
        if not row:
            yield _network(source, slots, width, scale, number - len(slots), str(count))
            slots, count, size = [], count + 1, 0
        elif len(row) % width:
            scores = "a score" if width == 2 else f"{width - 1} scores"
            cause = f"each word of a confusion network needs {scores}, but found "
            cause += f"{excerpt(' '.join(row))}; if this is plain text, pass --format text"
            raise source.error(cause, number)
        else:
            slots.append(row)
    if slots:
        yield _network(source, slots, width, scale, number + 1 - len(slots), str(count))


def _network(
    source: Source, slots: list[list[str]], width: int, scale: Scale, first_line: int, id: str
) -> Lattice:
    if not slots:
        return nothing_said(id=id)
    tokens = list(chain.from_iterable(slots))
    words = list(map(surface_of, tokens[::width]))
    scores: list[float] = []
    lattice = from_slots(words, [len(slot) // width for slot in slots], scores={ASR: scores}, id=id)
    scores += scale.convert(tokens[1::width], lambda arc: first_line + lattice.tails[arc])
    if not any(words):
        return nothing_said(id=id)
    lattice = thinned(source, lattice)
    # Slots that add up to one, as nearly all do, are left as they are.
    whole = max(scores) <= 0 and abs(sum(map(exp, scores)) - len(slots)) < _ROUNDING
    return lattice if whole else normalised(lattice)


def _sample_rows(source: Source) -> list[list[str]]:
    # Sixty tokens hold whole alternatives at any width, and end before a long line is cut short.
    return [line.split()[:60] for line in source.sample]


def _width(rows: list[list[str]]) -> int:
    """The width that fits most rows. Of two that fit, the narrower would take scores for words."""
    fits, width = max((sum(_is_slot(row, width) for row in rows), width) for width in _WIDTHS)
    return width if fits else 2


def _is_slot(row: list[str], width: int) -> bool:
    return len(row) % width == 0 and all(
        _SCORE.fullmatch(token) for place, token in enumerate(row) if place % width
    )


def _is_telling(slot: list[str], width: int) -> bool:
    """Whether the slot has an empty arc, or alternatives whose fractions add up to one."""
    scores = [number_or_nan(score.replace(",", ".")) for score in slot[1::width]]
    total = sum(exp(score) if score < 0 else score for score in scores)
    fractions = len(scores) > 1 and not any(score.is_integer() for score in scores)
    return "*EPS*" in slot or (fractions and abs(total - 1) < 0.02)
