"""Python Lattice Format: on each line, a tuple of nodes, each a tuple of `(word, score, jump)`.

A line is split at its arcs by a regular expression; nothing is evaluated.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from operator import add

from slt.asr_nbest.graphs import thinned
from slt.asr_nbest.scores import Scale, tell_scale
from slt.asr_nbest.source import Source
from slt.asr_nbest.words import nothing_said, surface_of
from slt.core.errors import excerpt
from slt.core.lattice import ASR, Lattice
from slt.lattices.build import LatticeError, from_arcs

_QUOTED = r"""'[^'\\]*+(?:\\.[^'\\]*+)*+'|"[^"\\]*+(?:\\.[^"\\]*+)*+\""""
_ARC = re.compile(
    rf"\(\s*+({_QUOTED})\s*+,([^,()]++),(?:\s*+-?\d*+\.?\d*+(?:[eE][-+]?\d++)?\s*+,(?!\s*+\)))*+"
    r"\s*+(\d{1,9}+)[\s,]*+\)"
)
_FIRST_SCORE = re.compile(r"""['"]\s*+,([^,()'"]++),""")
_ESCAPE = re.compile(r"\\(.)")
_LIKE_PLF = re.compile(r"""\(\s*\(\s*\(\s*['"]|\([(\s]*\([^,()]+,\s*-?[\d.]+\s*,\s*-?\d+\s*\)""")
_NO_ARCS = re.compile(r"\s*+(?:\(\s*+\))?\s*+")

# What stands before the first arc, between two and after the last, once spaces are taken out.
_OPENING = re.compile(r"\(\(")
_BETWEEN = re.compile(r",|,?\),(?:\(\),)*\(")
_CLOSING = re.compile(r",?\)(?:,\(\))*,?\)")


def matches(source: Source) -> bool:
    lines = [line for line in source.sample if line != "()"]
    if not lines:
        return bool(source.sample)
    alike = [bool(_LIKE_PLF.match(line) or _ARC.search(line, 0, 200)) for line in lines]
    return bool(_LIKE_PLF.match(lines[0])) or 2 * sum(alike) >= len(alike)


def read(source: Source) -> Iterator[Lattice]:
    scale = tell_scale(source, _FIRST_SCORE.findall)
    for number, line in enumerate(source.lines(), 1):
        try:
            source.check_size(line.count("("), number)
            yield thinned(source, _lattice(line, number, scale))
        except LatticeError as error:
            raise source.error(str(error), number) from None


def _lattice(line: str, number: int, scale: Scale) -> Lattice:
    id = str(number - 1)
    parts = _ARC.split(line)  # brackets, word, score, jump, brackets, ..., brackets
    if len(parts) == 1:
        if not _NO_ARCS.fullmatch(line):
            raise _malformed(line)
        return nothing_said(id=id)
    _nodes_closed(parts[0], _OPENING)
    tails = list(accumulate(map(_step, parts[4:-1:4]), initial=0))
    final = tails[-1] + _nodes_closed(parts[-1], _CLOSING) - 1
    jumps = list(map(_jump, parts[3::4]))
    heads = list(map(add, tails, jumps))
    words = list(map(_word, parts[1::4]))
    scores = {ASR: scale.convert(parts[2::4], lambda arc: number)}
    if max(heads) > final:
        word = parts[1 + 4 * heads.index(max(heads))]
        cause = f"the arc of {excerpt(word[1:-1])} jumps past the end of the lattice"
        raise LatticeError(cause + "; a jump counts nodes from the arc's own")
    if len(set(tails)) == len(set(heads)) == final:
        lattice = Lattice(words, tails, heads, scores, id=id)
    else:
        final = final if final in heads else _last_node(tails, final)
        lattice = from_arcs(words, tails, heads, 0, [final], scores=scores, id=id)
    return lattice if any(lattice.words) else nothing_said(id=id)


def _last_node(tails: list[int], final: int) -> int:
    """Some writers spell out the final node, as `()`."""
    return final - 1 if tails[-1] == final - 2 else final


@lru_cache(maxsize=1 << 16)
def _word(quoted: str) -> str:
    return surface_of(_ESCAPE.sub(r"\1", quoted[1:-1]).strip())


@lru_cache(maxsize=1 << 10)
def _jump(digits: str) -> int:
    if not int(digits):
        raise LatticeError("the lattice is cyclic: an arc has a jump of 0")
    return int(digits)


@lru_cache(maxsize=64)
def _step(brackets: str) -> int:
    return _nodes_closed(brackets, _BETWEEN)


@lru_cache(maxsize=64)
def _nodes_closed(brackets: str, expected: re.Pattern[str]) -> int:
    if not expected.fullmatch("".join(brackets.split())):
        raise _malformed(brackets)
    return brackets.count(")")


def _malformed(text: str) -> LatticeError:
    if arc := text.lstrip("(), \t"):
        cause = f"expected a PLF arc such as ('word', 0.5, 1) but found {excerpt(arc)}"
    else:
        cause = f"the brackets and commas of this PLF lattice do not match at {excerpt(text)}"
        cause += "; the line may be cut short"
    return LatticeError(cause)
