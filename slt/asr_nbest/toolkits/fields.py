"""Numbers and records in the toolkits' text files."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from slt.asr_nbest.scores import number_or_nan
from slt.asr_nbest.source import Source
from slt.core.errors import excerpt
from slt.lattices.build import LatticeError

NUMBER = r"[-+]?(?:\d++(?:[.,]\d*+)?+|\.\d++)(?:[eE][-+]?\d++)?+"
"""For telling formats. A decimal comma counts, so that it is reported."""

_LARGEST = 1e30


def numbers(texts: Sequence[str], what: str) -> list[float]:
    """Finite numbers, small enough to add up."""
    with suppress(ValueError):
        values = list(map(float, texts))
        if sum(map(abs, values)) < _LARGEST:
            return values
    return [number(text, what) for text in texts]


def number(text: str, what: str) -> float:
    value = number_or_nan(text)
    if not abs(value) < _LARGEST:
        raise LatticeError(f"the {what} {excerpt(text)} is not a number such as 0.25 or -1.5")
    return value


def mostly(pattern: Callable[[str], object], lines: Sequence[str]) -> bool:
    """Whether over half of the lines fit, so that a damaged file is still told."""
    return 2 * sum(map(bool, map(pattern, lines))) > len(lines)


def records(source: Source, boundary: re.Pattern[str]) -> Iterator[tuple[int, str]]:
    """The texts between boundaries, unless blank, each with the number of its first line.

    A boundary is a line feed, with a look at the line after it.
    """
    parts: list[str] = []
    first = lines = characters = 0
    for block in source.blocks():
        for place, part in enumerate(boundary.split("\n" + block.removesuffix("\n"))):
            if place:
                yield from _stripped(first, "".join(parts))
                parts, first, lines, characters = [], first + lines + 1, 0, 0
            parts.append(part)
            lines, characters = lines + part.count("\n"), characters + len(part)
            source.check_size(lines, first + 1, characters)
    yield from _stripped(first, "".join(parts))


def _stripped(first: int, text: str) -> Iterator[tuple[int, str]]:
    if rest := text.lstrip():
        yield first + text.count("\n", 0, len(text) - len(rest)), rest.rstrip()
