"""Line breaks for a text whose cue is already settled."""

from itertools import pairwise

import numpy as np

from slt.core.arrays import Array
from slt.subtitles.limits import Limits
from slt.subtitles.optimiser import PIECE, line_breaks
from slt.subtitles.pieces import Pieces, divide

_LINE, _LINE_BREAK = 0.6, 0.6  # the cost of one more line, and the weight of where it breaks


def records(lefts: list[int], rights: list[int], costs: list[float] | Array) -> Array:
    """Pieces as the optimiser takes them, with what line breaks depend on."""
    pieces = np.zeros(len(lefts), PIECE)
    pieces["left"], pieces["right"] = lefts, rights
    pieces["line_cost"] = _LINE + _LINE_BREAK * np.array(costs)
    return pieces


def break_lines(text: str, language: str, limits: Limits) -> list[str]:
    """A text that is too long gets more lines than the limit, never longer ones."""
    pieces = divide(text, language, limits.line_length)
    if len(pieces.text) <= limits.line_length:
        return [pieces.text] if pieces.text else []
    lines = max(limits.lines, _fewest_lines(pieces, limits.line_length))
    breaks = line_breaks(records(*pieces[1:]), limits.line_length, lines)
    return [pieces.part(*line) for line in pairwise(breaks)]


def _fewest_lines(pieces: Pieces, width: int) -> int:
    lines, margin = 1, 0
    for left, right in zip(pieces.lefts, pieces.rights, strict=True):
        if right - margin > width:
            lines, margin = lines + 1, left
    return lines
