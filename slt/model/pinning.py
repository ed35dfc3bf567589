"""Keeps some words just as they are written while punctuation and case are restored."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from slt.core.document import Segment
from slt.core.engine import Candidate
from slt.core.text import bare_tokens
from slt.core.verbatim import verbatim
from slt.enrich.marks import FULL_STOP, mark_class, typeset
from slt.enrich.spelling import INITIAL, with_tag
from slt.model.finishing import as_decoded, finished
from slt.model.fitting import Choice
from slt.model.text_form import TextForm
from slt.model.translation import TranslationModel

if TYPE_CHECKING:
    from slt.enrich.enricher import Enricher

Pins = Mapping[int, Sequence[str]]
"""Groups of written words, by the position of the first. No mark comes inside a group."""

_PLACEHOLDER = re.compile(r"(?i)qzx(\d+)xzq")
_SENTENCE_START = re.compile(r"(?:^|[.?!]\W*\s)\W*$")


def pinned_as_decoded(choices: Sequence[Choice], pins: Sequence[Pins]) -> list[Segment]:
    """`as_decoded`, with the pinned words."""
    return as_decoded(
        [
            (path, _with_words(candidate, _by_position(own)))
            for (path, candidate), own in zip(choices, pins, strict=True)
        ]
    )


def pinned_finished(
    choices: Sequence[Choice],
    pins: Sequence[Pins],
    model: TranslationModel,
    enricher: "Enricher | None",
) -> list[Segment]:
    """`finished`, which sees a plain word for each pinned one. A sentence keeps its capital."""
    masked = [
        (path, _with_words(candidate, _stand_ins(candidate, own, model.target)))
        for (path, candidate), own in zip(choices, pins, strict=True)
    ]
    segments = finished(masked, model, enricher)
    return [
        _restored(segment, own, model.target, bool(enricher and enricher.case)) if own else segment
        for segment, own in zip(segments, pins, strict=True)
    ]


def _by_position(pins: Pins) -> dict[int, str]:
    return {j: word for first, words in pins.items() for j, word in enumerate(words, first)}


def _replaced(words: Sequence[str], new: Mapping[int, str]) -> list[str]:
    return [new.get(j, word) for j, word in enumerate(words)]


def _with_words(candidate: Candidate, new: Mapping[int, str]) -> Candidate:
    return replace(candidate, words=_replaced(candidate.words, new)) if new else candidate


def _stand_ins(candidate: Candidate, pins: Pins, form: TextForm) -> dict[int, str]:
    if form.punctuated:  # Such a text is tokenised anew, so positions do not last.
        return {j: f"qzx{j}xzq" for j in _by_position(pins)}
    return {j: (bare_tokens(candidate.words[j]) or ("x",))[-1] for j in _by_position(pins)}


def _restored(segment: Segment, pins: Pins, form: TextForm, capitals: bool) -> Segment:
    written, language = _by_position(pins), form.language
    words = _replaced(segment.words, written)
    if form.punctuated:
        text = _PLACEHOLDER.sub(lambda at: _filled(at, written, language), segment.translation)
        cased = _replaced(segment.cased, written)
        return replace(segment, words=words, cased=cased, translation=text)
    marks = list(segment.marks)
    for first, group in sorted(pins.items()):
        last = first + len(group) - 1
        marks[first:last] = [""] * (last - first)
        opens = first == 0 or mark_class(marks[first - 1], language) >= FULL_STOP
        if opens and capitals:
            written[first] = _opening(written[first], language)
        if marks[last] == "." and written[last].endswith("."):
            written[last] = written[last][:-1]
    cased = _replaced(segment.cased, written)
    text = typeset(cased, marks, language)
    return replace(segment, words=words, cased=cased, marks=marks, translation=text)


def _filled(placeholder: re.Match[str], written: Mapping[int, str], language: str) -> str:
    word = written.get(int(placeholder[1]), placeholder[0])
    opens = _SENTENCE_START.search(placeholder.string[: placeholder.start()])
    return _opening(word, language) if opens and placeholder[0][0] == "Q" else word


def _opening(word: str, language: str) -> str:
    """A word as it begins a sentence: `iPhone`, `x` and `a@b.com` do not change."""
    plain = word.partition("-")[0].islower() and len(word) > 1 and not verbatim(word)
    return with_tag(word, INITIAL, language) if plain else word
