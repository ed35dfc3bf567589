"""Metrics of transcripts: word errors, and the marks and case of the words that are right."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from slt.core.arrays import Array
from slt.core.errors import SltError
from slt.core.text import bare, cased_tokens, lower, primary_language, split_marks
from slt.core.tokens import spacing_of
from slt.evaluation.pairing import Paired
from slt.evaluation.resegment import CHARACTER
from slt.evaluation.result import Score, percent
from slt.lattices.oracle import oracle_path

MARKS = ("comma", "full stop", "question mark")
_NAMED = tuple(map(re.compile, ("COMMA|COLON|DASH|ELLIPSIS", "FULL STOP|EXCLAM|DANDA", "QUESTION")))
_RIGHT, _FOUND, _TRUE = range(3)


class Words(NamedTuple):
    """The words of a segment; in Chinese and Japanese, its characters."""

    bare: list[str]
    cased: list[str]
    marks: list[int]
    """What follows each: 0, or a place in `MARKS` counted from 1."""

    @classmethod
    def of(cls, text: str, language: str) -> "Words":
        cased: list[str] = []
        marks: list[int] = []
        for word in CHARACTER.findall(text) if spacing_of(language).unspaced else text.split():
            tokens = cased_tokens(word)
            cased += tokens
            marks += [0] * len(tokens)
            if marks and not word.isalnum():
                marks[-1] = max(marks[-1], _mark_of(split_marks(word)[2], language))
        return cls(list(map(lower, cased)), cased, marks)


@cache
def _mark_of(marks: str, language: str) -> int:
    """Any pause counts as a comma, and an exclamation mark as a full stop. The highest wins."""
    marks = re.sub("[¿¡]", "", re.sub(r"\.{3,}|-{2,}", ",", marks))
    if primary_language(language) == "el":
        marks = marks.replace(";", "?")
    names = " ".join(unicodedata.name(character, "") for character in marks)
    return max((mark for mark, name in enumerate(_NAMED, 1) if name.search(names)), default=0)


def _nearest(paired: Paired) -> list[tuple[Words, Words, float]]:
    """Each hypothesis, the reference with the fewest edits from it, and their mean length."""
    found = []
    for row, line in enumerate(paired.hypotheses.lines):
        words = Words.of(line, paired.language)
        wanted = [Words.of(texts.lines[row], paired.language) for texts in paired.references]
        nearest = min(wanted, key=lambda other: Levenshtein.distance(words.bare, other.bare))
        found.append((words, nearest, sum(len(other.bare) for other in wanted) / len(wanted)))
    return found


def _summed(
    name: str,
    signature: str,
    rows: Sequence[Sequence[float]] | Array,
    formula: Callable[[Array], float],
    details: Callable[[Array], dict[str, float]],
) -> Score:
    statistics = np.array(rows, np.float64)
    totals = statistics.sum(0)
    return Score(
        name, formula(totals), signature, details(totals), formula is _rate, statistics, formula
    )


def _rate(totals: Array) -> float:
    return percent(totals[0], totals[1])


def _counts(*names: str) -> Callable[[Array], dict[str, float]]:
    return lambda totals: dict(zip(names, totals.tolist(), strict=True))


def _signature(paired: Paired) -> str:
    unit = "char" if spacing_of(paired.language).unspaced else "word"
    return f"nrefs:{len(paired.references)}|unit:{unit}"


def wer(paired: Paired) -> Score:
    """Of bare words: the edits to the nearest reference, over the references' mean length."""
    rows = []
    for words, wanted, length in _nearest(paired):
        edits = [edit.tag for edit in Levenshtein.editops(wanted.bare, words.bare)]
        rows.append([len(edits), length, *map(edits.count, ("replace", "delete", "insert"))])
    details = _counts("edits", "words", "substitutions", "deletions", "insertions")
    return _summed("WER", _signature(paired), rows, _rate, details)


def oracle_wer(paired: Paired) -> Score:
    """The word error rate of the best path through each lattice."""
    lattices = paired.hypotheses.lattices
    if lattices is None:
        raise SltError(
            f"the oracle needs a recogniser's alternatives for each segment of the reference, but "
            f"{paired.hypotheses.name} gives none; score its lattices, networks or n-best lists, "
            "without --resegment"
        )
    rows = []
    for row, lattice in enumerate(lattices):
        wanted = [texts.lines[row] for texts in paired.references]
        edits = min(oracle_path(lattice, text).edits for text in wanted)
        rows.append([edits, sum(len(bare(text)) for text in wanted) / len(wanted)])
    signature = f"nrefs:{len(paired.references)}|unit:word"
    return _summed("Oracle WER", signature, rows, _rate, _counts("edits", "words"))


def punctuation(paired: Paired) -> Score:
    """Micro F1. A mark is right if the reference has it at the same place in the word alignment."""
    counts = np.zeros((len(paired), 1 + len(MARKS), 3))  # [segment, mark, right/found/true]
    for own, (words, wanted, _) in zip(counts, _nearest(paired), strict=True):
        own[:, _FOUND] = np.bincount(words.marks, minlength=len(own))
        own[:, _TRUE] = np.bincount(wanted.marks, minlength=len(own))
        for mark in _shared_marks(words, wanted):
            own[mark, _RIGHT] += 1

    def details(totals: Array) -> dict[str, float]:
        right, found, true = totals.reshape(-1, 3).sum(0)
        each = dict(zip(MARKS, map(_f1, totals.reshape(-1, 3)), strict=True))
        return {"precision": percent(right, found), "recall": percent(right, true)} | each

    rows = counts[:, 1:].reshape(len(paired), -1)
    signature = _signature(paired) + "|marks:comma+stop+question"
    return _summed("Punctuation F1", signature, rows, _f1, details)


def _shared_marks(words: Words, wanted: Words) -> list[int]:
    """A word that only one side has shares the gap after the word before it."""
    shared, found, true = list[int](), set[int](), set[int]()
    for tag, start, end, other_start, other_end in Levenshtein.opcodes(
        words.bare, wanted.bare
    ).as_list():
        own, other = words.marks[start:end], wanted.marks[other_start:other_end]
        if tag in ("equal", "replace"):
            shared += found & true
            shared += [a for a, b in zip(own[:-1], other[:-1], strict=True) if a == b]
            found, true = {own[-1]}, {other[-1]}
        else:
            found.update(own)
            true.update(other)
    return [*shared, *found & true]


def _f1(totals: Array) -> float:
    right, found, true = totals.reshape(-1, 3).sum(0)
    return percent(2 * right, found + true)


def case_errors(paired: Paired) -> Score:
    """Of the words with a letter that match the reference but for case, those that differ in it."""
    rows = []
    for words, wanted, _ in _nearest(paired):
        wrong = [
            words.cased[block.a + at] != wanted.cased[block.b + at]
            for block in Levenshtein.opcodes(words.bare, wanted.bare).as_matching_blocks()
            for at in range(block.size)
            if any(map(str.isalpha, words.bare[block.a + at]))
        ]
        rows.append([sum(wrong), len(wrong)])
    return _summed("Case errors", _signature(paired), rows, _rate, _counts("wrong", "words"))
