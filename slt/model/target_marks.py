"""Decides a translation's marks, from the recogniser's, the system's and the enricher's."""

from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from operator import itemgetter
from typing import TYPE_CHECKING

from slt.core.typography import localise_marks
from slt.enrich.heard import exclaims, marks_in
from slt.enrich.marks import (
    COMMA,
    EXCLAMATION,
    FULL_STOP,
    NONE,
    exclamation_mark,
    mark_class,
    written_marks,
)
from slt.model.fitting import Choice
from slt.model.mark_tokens import Draft

if TYPE_CHECKING:
    from slt.enrich.enricher import Enricher


def target_marks(
    choices: Sequence[Choice], source: str, target: str, enricher: "Enricher | None"
) -> list[list[str]]:
    """For each translation of bare words, the mark after each word, or the empty string."""
    carried = [carried_marks(choice, source) for choice in choices]
    drafts = [candidate for _, candidate in choices]
    marks = [list(getattr(draft, "marks", ()) or [NONE] * len(draft.words)) for draft in drafts]
    spans = [
        list(pairwise(sorted({0, *getattr(draft, "ends", ()), *ends, len(draft.words)})))
        for draft, ends in zip(drafts, carried, strict=True)
    ]
    open_spans = [
        (number, start, end)
        for number, draft in enumerate(drafts)
        if not (isinstance(draft, Draft) and draft.marks)
        for start, end in spans[number]
    ]
    if enricher and open_spans:
        sentences = [drafts[number].words[start:end] for number, start, end in open_spans]
        enriched = enricher.enrich_words(sentences, case=False)
        classes = {form: mark for mark, form in enumerate(written_marks(target))}
        for (number, start, end), one in zip(open_spans, enriched, strict=True):
            marks[number][start:end] = [
                classes[form] if form in classes else mark_class(form, target) for form in one.marks
            ]
    forms = (*written_marks(target), exclamation_mark(target))
    for own, ends, sentences_of in zip(marks, carried, spans, strict=True):
        closed = (enricher and enricher.punctuation) or any(own)
        for start, end in sentences_of:
            if end in ends:  # The recogniser heard one sentence here.
                own[start:end] = [*(min(mark, COMMA) for mark in own[start : end - 1]), ends[end]]
            elif closed:
                own[end - 1] = max(own[end - 1], FULL_STOP)
    written = [[forms[mark] for mark in own] for own in marks]
    for choice, own in zip(choices, written, strict=True):
        for place in _before_colons(choice):
            if own[place] == forms[COMMA]:
                own[place] = localise_marks([":"], target)[0]
    return written


def _before_colons(choice: Choice) -> list[int]:
    """The target words that end a phrase which had a colon. To the models, that is a comma."""
    path, candidate = choice
    return [
        end - 1
        for _, last, start, end in candidate.phrases
        if path.written and last and start < end and path.written[last - 1].endswith((":", "："))
    ]


def with_case(
    sentences: Sequence[Sequence[str]], marks: Sequence[Sequence[str]], enricher: "Enricher"
) -> list[list[str]]:
    """Restore the case of words whose marks are settled."""
    pairs = zip(sentences, marks, strict=True)
    tokens = [list(filter(None, chain.from_iterable(zip(*pair, strict=True)))) for pair in pairs]
    cased = []
    for own, enriched in zip(marks, enricher.enrich_words(tokens, punctuation=False), strict=True):
        places = list(accumulate((1 + bool(mark) for mark in own), initial=0))[:-1]
        cased.append([enriched.words[place] for place in places])
    return cased


def carried_marks(choice: Choice, language: str) -> dict[int, int]:
    """The recogniser's sentence marks, each by the number of target words that precede it.

    A mark follows the last phrase that translates anything before it. A comma is carried only
    where a sentence was cut, so that it does not become a full stop.
    """
    path, candidate = choice
    if path.written is None:
        return {}
    ends: dict[int, int] = {}
    cuts = {*getattr(candidate, "ends", ()), len(candidate.words)}
    phrases, reach = sorted(candidate.phrases, key=itemgetter(0), reverse=True), 0
    for position, mark in enumerate(marks_in(path.written, language)):
        while mark and phrases and phrases[-1][0] <= position:
            reach = max(reach, phrases.pop()[3])
        following = phrases[-1][0] if phrases else len(path.words)
        if mark and reach and (mark >= FULL_STOP or (reach in cuts and following == position + 1)):
            exclaimed = mark == FULL_STOP and exclaims(path.written, position)
            ends[reach] = max(EXCLAMATION if exclaimed else mark, ends.get(reach, NONE))
    return ends
