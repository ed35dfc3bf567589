"""Punctuation and case for bare words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, pairwise

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.stored import Stored
from slt.core.tokens import spacing_of
from slt.core.vocabulary import Vocabulary
from slt.core.word_splitting import split_words
from slt.enrich.case import CaseModel
from slt.enrich.marks import typeset, written_marks
from slt.enrich.punctuation import PunctuationModel
from slt.enrich.spelling import LOWER, respell
from slt.enrich.stream import Stream, StreamReader


@dataclass(frozen=True)
class Enriched:
    """One segment, with an entry for each word that came in, so that word alignments hold."""

    words: tuple[str, ...]  # cased, with any marks that they came with
    marks: tuple[str, ...]  # the new mark after each word, or ""
    language: str

    @property
    def text(self) -> str:
        return typeset(self.words, self.marks, self.language)


class Enricher:
    """Restores what it has a model for. Threads may share one."""

    def __init__(
        self, reader: StreamReader, punctuation: PunctuationModel | None, case: CaseModel | None
    ) -> None:
        self.reader, self.punctuation, self.case = reader, punctuation, case

    @property
    def language(self) -> str:
        return self.reader.language

    def enrich(self, text: str, punctuation: bool = True, case: bool = True) -> str:
        """Enrich each line of a text. Doing so again changes nothing."""
        segments = [self._written_words(line) for line in text.split("\n")]
        return "\n".join(line.text for line in self.enrich_words(segments, punctuation, case))

    def _written_words(self, line: str) -> list[str]:
        """A line's words, divided as they will be in the enriched line."""
        words = split_words(line, self.language).split()
        if spacing_of(self.language).unspaced:
            return words
        return typeset(words, [""] * len(words), self.language).split()

    def enrich_words(
        self, sentences: Sequence[Sequence[str]], punctuation: bool = True, case: bool = True
    ) -> list[Enriched]:
        """Enrich segments, each on its own. Capitals and marks that are there already stay."""
        words = list(chain.from_iterable(sentences))
        new_marks = [""] * len(words)
        written = Vocabulary()
        segments = Ragged(offsets_of(map(len, sentences)), written.add(words))
        stream = self.reader.read(written, segments)
        marks = stream.marks
        if punctuation and self.punctuation:
            marks = self.punctuation.predict(stream)
            new = np.flatnonzero(marks != stream.marks)
            forms = written_marks(self.language)
            for host, mark in zip(stream.hosts[new].tolist(), marks[new].tolist(), strict=True):
                new_marks[host] = forms[mark]
        if case and self.case:
            self._recase(self.case, stream, marks, words)
        return [
            Enriched(tuple(words[start:end]), tuple(new_marks[start:end]), self.language)
            for start, end in pairwise(segments.offsets.tolist())
        ]

    def _recase(self, model: CaseModel, stream: Stream, marks: Array, words: list[str]) -> None:
        """Replace each written word that needs a capital."""

        @cache
        def recased(word: str, pieces: tuple[int, ...], tags: tuple[int, ...]) -> str:
            tagged = zip(pieces, tags, strict=True)
            bare = stream.vocabulary.words
            return respell(word, [model.spell(bare[n], tag, self.language) for n, tag in tagged])

        tags = model.predict(stream, marks)
        changed = np.unique(stream.sources[tags != LOWER])
        starts = np.searchsorted(stream.sources, changed).tolist()
        ends = np.searchsorted(stream.sources, changed, "right").tolist()
        all_pieces, all_tags = tuple(stream.words.tolist()), tuple(tags.tolist())
        for number, start, end in zip(changed.tolist(), starts, ends, strict=True):
            words[number] = recased(words[number], all_pieces[start:end], all_tags[start:end])

    def store(self) -> Stored:
        settings = {"language": self.language, "abbreviations": sorted(self.reader.abbreviations)}
        models = {"punctuation": self.punctuation, "case": self.case}
        return Stored(settings, parts={name: m.store() for name, m in models.items() if m})

    @classmethod
    def restore(cls, stored: Stored) -> "Enricher":
        punctuation, case = stored.parts.get("punctuation"), stored.parts.get("case")
        return cls(
            StreamReader(stored.settings["language"], stored.settings["abbreviations"]),
            PunctuationModel.restore(punctuation) if punctuation else None,
            CaseModel.restore(case) if case else None,
        )
