"""Writes a recogniser's words as a network expects them: with capitals and marks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from slt.core.lattice import Lattice
from slt.core.text import lower, primary_language, split_marks
from slt.enrich.cues import Cues
from slt.enrich.heard import Heard, marks_in
from slt.enrich.marks import FULL_STOP, written_marks
from slt.neural.sentences import Word

if TYPE_CHECKING:
    from slt.enrich.enricher import Enricher

_LONGEST_ACRONYM = 5


@dataclass(frozen=True)
class Wording:
    """What the recogniser wrote stays. With no enricher, a sentence gets a capital and a stop."""

    language: str
    enricher: Callable[[], "Enricher | None"]

    def __call__(self, paths: Sequence[Lattice]) -> list[list[Word]]:
        spans = list(map(_written_spans, paths))
        texts = list(map(_texts, paths, spans))
        bare = [n for n, own in enumerate(texts) if own and not self._is_written(own)]
        if bare and (enricher := self.enricher()):
            cues = [self._cues(paths[n], spans[n]) for n in bare]
            enriched = enricher.enrich_words([texts[n] for n in bare], cues=cues)
            for n, one in zip(bare, enriched, strict=True):
                texts[n] = [word + mark for word, mark in zip(one.words, one.marks, strict=True)]
        for n in bare:
            texts[n] = self._as_sentence(texts[n])
        return [
            [
                Word(text, span, None, mark >= FULL_STOP)
                for text, span, mark in zip(own, where, marks_in(own, self.language), strict=True)
            ]
            for own, where in zip(texts, spans, strict=True)
        ]

    def _is_written(self, texts: Sequence[str]) -> bool:
        return bool(marks_in(texts, self.language)[-1]) and not "".join(texts).islower()

    def _cues(self, path: Lattice, spans: Sequence[range]) -> Cues:
        heard, lasts = Heard.of(path, self.language), np.array([span[-1] for span in spans])
        return Cues(heard.pauses[lasts], heard.turns[lasts])

    def _as_sentence(self, texts: Sequence[str]) -> list[str]:
        words = list(texts)
        english = primary_language(self.language) == "en"
        for place, word in enumerate(words):
            core = split_marks(word)[1].partition("'")[0]
            if core.isalpha() and core.islower() and (not place or (english and core == "i")):
                words[place] = word.replace(core, core.capitalize(), 1)
        if not marks_in(words, self.language)[-1]:
            words[-1] += written_marks(self.language)[FULL_STOP]
        return words


def _written_spans(path: Lattice) -> list[range]:
    """The arcs of each written word. Only the first of them has its text."""
    firsts = [arc for arc, text in enumerate(path.written or path.words) if text or not arc]
    return [range(*span) for span in pairwise([*firsts, len(path.words)])]


def _texts(path: Lattice, spans: Sequence[range]) -> list[str]:
    written = path.written or path.words
    texts = [_text(written[span[0]], path.words[span.start : span.stop]) for span in spans]
    whole = " ".join(texts)
    shouted = whole.isupper() and (len(texts) > 1 or len(whole) > _LONGEST_ACRONYM)
    return list(map(lower, texts)) if shouted else texts


def _text(written: str, tokens: Sequence[str]) -> str:
    """A number of several words is given in digits: networks garble `nineteen ninety five`."""
    if tokens[0][0].isdigit() and " " in written and not any(map(str.isdigit, written)):
        before, _, after = split_marks(written)
        return before + " ".join(tokens) + after
    return written or " ".join(tokens)
