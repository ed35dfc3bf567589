"""SRILM's n-best lists, a file for each utterance: three columns, NBestList1.0 or NBestList2.0."""

import re
from collections.abc import Iterator
from dataclasses import replace
from math import inf, log

from slt.asr_nbest.folders import utterance_of
from slt.asr_nbest.source import Source
from slt.asr_nbest.toolkits.fields import NUMBER, mostly, number, numbers
from slt.asr_nbest.words import clean_token, nothing_said
from slt.core.errors import excerpt
from slt.core.lattice import Lattice
from slt.lattices.build import LatticeError, from_paths

_HEADERS = ("NBestList1.0", "NBestList2.0")
_COLUMNS = re.compile(rf"{NUMBER}\s++{NUMBER}\s++(\d{{1,6}})(?:\s++(?![\d.\s]*$)|$)")
_TELLING = re.compile(r"(?:\S++\s++-\S++|-\S++\s++0(?:\.0*)?)\s++\d++\s++\S")  # logs, and a word
_ACOUSTIC_SCALE = 1 / 8  # SRILM weighs its language model 8 times by default.
_BYTELOG = 1024 * log(1.0001)
_TIMED_TOKEN = ("(", "st:", "et:", "g:", "a:", ")")
_TIMED_WIDTH = 11  # word ( st: S et: E g: G a: A )

Hypothesis = tuple[list[str], float]


def matches(source: Source) -> bool:
    lines = source.sample
    if any(line in _HEADERS for line in lines):
        return True
    return mostly(_COLUMNS.match, lines) and any(map(_TELLING.match, lines))


def read(source: Source) -> Iterator[Lattice]:
    scale = source.options.acoustic_scale or _ACOUSTIC_SCALE
    form, size = None, 0
    hypotheses: list[Hypothesis] = []
    for line, row in source.rows():
        try:
            if row[0] in _HEADERS:
                if hypotheses or form:
                    raise LatticeError("a second list starts here; give each a file in one folder")
                form = row[0]
            else:
                hypotheses.append(_bytelog(row, scale, form) if form else _columns(row, scale))
                size += len(hypotheses[-1][0]) + 1
                source.check_size(size, line)
        except LatticeError as error:
            raise source.error(str(error), line) from None
    kind = "the bytelog" if form else "the acoustic score, plus the language model's"
    source.note(f"Scores are {scale:.3g} times {kind}, normalised; see --acoustic-scale.")
    id = utterance_of(source.path)
    if not any(any(words) for words, _ in hypotheses):
        yield nothing_said(id=id)
    else:
        yield _timed(hypotheses, id) if form == _HEADERS[1] else from_paths(hypotheses, id=id)


def _columns(row: list[str], scale: float) -> Hypothesis:
    if len(row) < 3 or not row[2].isdigit():
        found = excerpt(" ".join(row))
        raise LatticeError(f"expected `acoustic lm count words` but found {found}")
    acoustic, language = numbers(row[:2], "score")
    return list(map(clean_token, row[3:])), log(10) * (scale * acoustic + language)


def _bytelog(row: list[str], scale: float, form: str) -> Hypothesis:
    if row[0][0] != "(" or row[0][-1] != ")":
        raise LatticeError(f"expected `(score) words` but found {excerpt(' '.join(row))}")
    score = scale * _BYTELOG * number(row[0][1:-1], "score")
    return _timed_words(row[1:]) if form == _HEADERS[1] else list(map(clean_token, row[1:])), score


def _timed_words(row: list[str]) -> list[str]:
    """Each word as `word start end`. Phones and states lie within their word, and are left out."""
    count = len(row) // _TIMED_WIDTH
    marks = [row[place::_TIMED_WIDTH] for place in (1, 2, 4, 6, 8, 10)]
    if len(row) % _TIMED_WIDTH or marks != [[mark] * count for mark in _TIMED_TOKEN]:
        raise LatticeError("expected each word to be followed by `( st: S et: E g: G a: A )`")
    starts, ends = row[3::_TIMED_WIDTH], row[5::_TIMED_WIDTH]
    words, last_end = [], -inf
    numbers(starts, "time")
    for place, end in enumerate(numbers(ends, "time")):
        if end > last_end:
            last_end = end
            if word := clean_token(row[place * _TIMED_WIDTH]):
                words.append(f"{word} {starts[place]} {ends[place]}")
    return words


def _timed(hypotheses: list[Hypothesis], id: str) -> Lattice:
    best: dict[tuple[str, ...], Hypothesis] = {}
    for hypothesis in sorted(hypotheses, key=lambda one: one[1], reverse=True):
        best.setdefault(tuple(label.partition(" ")[0] for label in hypothesis[0]), hypothesis)
    lattice = from_paths(best.values(), id=id)
    labels = [label.split(" ") for label in lattice.words]
    starts = [float(label[1]) if label[0] else None for label in labels]
    ends = [float(label[2]) if label[0] else None for label in labels]
    times = [time for time in starts + ends if time is not None]
    words = [label[0] for label in labels]
    return replace(lattice, words=words, starts=starts, ends=ends, start=min(times), end=max(times))
