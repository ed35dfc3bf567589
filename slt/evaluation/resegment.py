"""Cuts the translation of a talk into the reference's lines, with the fewest word errors.

The method is that of Matusov and others (2005). With one reference, the best cuts are where the
best alignment of the two whole texts passes from one line to the next.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain, pairwise

from rapidfuzz.distance import Levenshtein

from slt.core.errors import SltError
from slt.core.text import bare_tokens
from slt.core.tokens import spacing_of
from slt.core.vocabulary import Vocabulary
from slt.lattices.boundaries import ends_sentence

_WORD = re.compile(r"\S+")
_WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff“”"
CHARACTER = re.compile(rf"[{_WIDE}]|[^\s{_WIDE}]+")  # Words in other scripts stay whole.
_OPENING = frozenset("([{¿¡„‚«（「『《〈【")
_REACH = 12  # units by which a cut may move to a sentence's end
_ends_sentence = lru_cache(maxsize=1 << 16)(ends_sentence)


def resegment(hypothesis: str, references: Sequence[str], language: str = "") -> list[str]:
    """A line of the hypothesis, with its case and marks, for each line of the reference.

    Case and marks are no errors, but of equally good cuts nearby, one after a sentence is taken.
    Chinese and Japanese are compared by character. An empty reference gets an empty line.
    """
    if not references:
        if hypothesis.strip():
            raise SltError("the reference has no lines to cut the translation into")
        return []
    text, vocabulary = " ".join(hypothesis.split()), Vocabulary()
    units, starts = _units(text, language)
    lines = vocabulary.add_sentences([_units(line, language)[0] for line in references])
    ids = vocabulary.add(units).tolist()
    lengths = _prefix_lengths(ids, lines.values.tolist())
    cuts = [lengths[offset] if offset else 0 for offset in lines.offsets.tolist()]
    cuts[-1] = len(units)
    places = [0, *starts[1:], len(text)] if units else [0]
    closes = [False, *(_ends_sentence(text[a:b]) for a, b in pairwise(places))]
    _prefer_sentences(cuts, ids, lines.to_lists(), closes)
    bounds = [*(places[cut] for cut in cuts[:-1]), len(text)]
    return [text[a:b].strip() for a, b in pairwise(bounds)]


def resegment_talks(
    hypotheses: Mapping[str, str],
    references: Sequence[str],
    talks: Sequence[str],
    language: str = "",
) -> list[str]:
    """`resegment` each talk on its own. `talks` names the talk of each line of the reference."""
    rows: dict[str, list[int]] = {}
    for row, (talk, _) in enumerate(zip(talks, references, strict=True)):
        rows.setdefault(talk, []).append(row)
    for talk in chain(hypotheses, rows):
        if talk not in rows or talk not in hypotheses:
            has, lacks = ("reference", "translation")[:: 1 if talk in rows else -1]
            raise SltError(f"the {has} has a talk {talk!r}, but the {lacks} does not")
    lines: dict[int, str] = {}
    for talk, own in rows.items():
        cut = resegment(hypotheses[talk], [references[row] for row in own], language)
        lines |= dict(zip(own, cut, strict=True))
    return [lines[row] for row in range(len(references))]


def _prefix_lengths(hypothesis: list[int], reference: list[int]) -> list[int]:
    """For each prefix of the reference, the most hypothesis units that one best alignment gives."""
    lengths = [0] * (len(reference) + 1)
    for tag, start, end, first, last in Levenshtein.opcodes(reference, hypothesis).as_list():
        in_step = tag in ("equal", "replace")
        lengths[start : end + 1] = range(first, last + 1) if in_step else [last] * (end - start + 1)
    return lengths


def _units(text: str, language: str) -> tuple[list[str], list[int]]:
    """What is compared, and where each unit starts, with any marks that open it."""
    unspaced = spacing_of(language).unspaced
    units, starts, opened = [], [], None
    for match in (CHARACTER if unspaced else _WORD).finditer(text):
        if tokens := bare_tokens(match[0]):
            units.append(" ".join(tokens))
            starts.append(match.start() if opened is None else opened)
            opened = None
        elif opened is None and (match[0] in _OPENING or (unspaced and match[0] == "“")):
            opened = match.start()
    return units, starts


def _prefer_sentences(
    cuts: list[int], units: list[int], lines: list[list[int]], closes: list[bool]
) -> None:
    """Move cuts to the nearest places that `closes` a sentence, where that adds no error."""
    full = [number for number, line in enumerate(lines) if line]
    for first, second in pairwise(full):
        start, cut, end = cuts[first], cuts[second], cuts[second + 1]
        near = [
            at for at in range(max(start, cut - _REACH), min(end, cut + _REACH) + 1) if closes[at]
        ]
        if near and not closes[cut]:
            errors = {
                at: Levenshtein.distance(units[start:at], lines[first])
                + Levenshtein.distance(units[at:end], lines[second])
                for at in (cut, *near)
            }
            *_, best = min((n, not closes[at], abs(at - cut), at) for at, n in errors.items())
            cuts[first + 1 : second + 1] = [best] * (second - first)
