"""Kaldi's n-best lists: `text`, `lm_cost` and `ac_cost`, which share keys `<utterance>-<rank>`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, pairwise
from math import inf, log
from pathlib import Path
from typing import NamedTuple

from slt.asr_nbest.folders import file_named
from slt.asr_nbest.source import Source
from slt.asr_nbest.toolkits.fields import number
from slt.asr_nbest.toolkits.kaldi_costs import FRAMES_PER_WORD, note_scale, usual_scale
from slt.asr_nbest.toolkits.kaldi_text import symbols_for
from slt.asr_nbest.words import words_in
from slt.core.errors import excerpt
from slt.core.lattice import Lattice
from slt.lattices.build import LatticeError, from_paths

_KEY = re.compile(r"(\S+)-([1-9][0-9]{0,5})")
_COSTS = ("lm_cost", "ac_cost")
_ROUNDING = 0.01  # Costs are written to seven digits.
_TIE = 1e-6


class _Entry(NamedTuple):
    rank: int
    words: list[str]
    graph: float
    acoustic: float


def matches(source: Source) -> bool:
    if source.is_folder:
        return _has_costs(source) and _text_in(source.folder) is not None
    rows = [words_in(line) or [""] for line in source.sample]
    keys = [key for row in rows if (key := _KEY.fullmatch(row[0]))]
    if not rows or len(keys) < len(rows):
        return False
    if _has_costs(source):
        return True
    # Utterances may be numbered like this too, but they do not say nearly the same.
    alike = [
        2 * len(set(one[1:]) & set(other[1:])) >= len(set(other[1:]))
        for (one, other), (key, later) in zip(pairwise(rows), pairwise(keys), strict=True)
        if key[1] == later[1]
    ]
    return any(key[2] == "1" for key in keys) and 3 * sum(alike) > 2 * len(alike)


def read(source: Source) -> Iterator[Lattice]:
    text = source
    if source.is_folder or Path(source.path).name in _COSTS:
        if (path := _text_in(source.folder)) is None:
            raise source.error("Kaldi's n-best lists need a file named text or text.int")
        text = source.enter_context(source.companion(path))
    lists = _lists(text, [_costs(source, name) for name in _COSTS] if _has_costs(source) else [])
    scale = source.options.acoustic_scale or _ranking_scale(list(lists.values()))
    if _has_costs(source):
        note_scale(source, scale)
    else:
        source.note(
            "Scores come from the ranks, since lm_cost and ac_cost are not beside the text."
        )
    for id, entries in lists.items():
        scores = [-entry.graph - scale * entry.acoustic for entry in entries]
        if source.options.acoustic_scale is None:  # The ranks stand.
            scores = list(accumulate(scores, lambda above, score: min(score, above - _TIE)))
        yield from_paths(zip((entry.words for entry in entries), scores, strict=True), id=id)


def _has_costs(source: Source) -> bool:
    return source.path != "-" and all(file_named(source.folder, name) for name in _COSTS)


def _text_in(folder: Path) -> Path | None:
    return file_named(folder, "text") or file_named(folder, "text.int")


def _costs(source: Source, name: str) -> dict[str, float]:
    costs = {}
    with source.companion(file_named(source.folder, name) or name) as file:
        for line, row in file.rows(held=True):
            try:
                costs[row[0]] = number(row[1] if len(row) == 2 else " ".join(row[1:]), "cost")
            except LatticeError as error:
                raise file.error(str(error), line) from None
    return costs


def _lists(text: Source, costs: list[dict[str, float]]) -> dict[str, list[_Entry]]:
    symbols, lists = symbols_for(text), defaultdict(list)
    for line, (key, *tokens) in text.rows(held=True):
        try:
            if not (parts := _KEY.fullmatch(key)):
                raise LatticeError(f"expected a key such as utterance-1 but found {excerpt(key)}")
            rank = int(parts[2])
            both = (costs[0].pop(key), costs[1].pop(key)) if costs else (rank * log(2), 0.0)
            lists[parts[1]].append(_Entry(rank, symbols.words(tokens), *both))
        except KeyError:
            cause = f"{excerpt(key)} is repeated here, or missing from lm_cost or ac_cost"
            raise text.error(cause, line) from None
        except LatticeError as error:
            raise text.error(str(error), line) from None
    if costs and costs[0]:
        raise text.error(f"{excerpt(next(iter(costs[0])))} is in lm_cost but not here")
    return {id: sorted(entries) for id, entries in lists.items()}


def _ranking_scale(lists: list[list[_Entry]]) -> float:
    """The acoustic scale nearest to the usual one by which the costs give the ranks."""
    words = sum(len(entries[0].words) + 1 for entries in lists)
    usual = usual_scale(sum(entries[0].acoustic for entries in lists), FRAMES_PER_WORD * words)
    low, high = 0.0, inf
    for entries in lists:
        for better, worse in pairwise(entries):
            gain, slack = worse.acoustic - better.acoustic, worse.graph - better.graph + _ROUNDING
            if gain > 0:
                low = max(low, -slack / gain)
            elif gain < 0:
                high = min(high, -slack / gain)
    return min(max(usual, low), high) if low <= high else usual
