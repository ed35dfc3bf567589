"""Punctuation and case for bare words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, pairwise, starmap

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.core.stored import Stored
from slt.core.tokens import spacing_of
from slt.core.vocabulary import Vocabulary
from slt.core.word_splitting import split_words
from slt.enrich.case import CaseModel
from slt.enrich.cues import Cues, cue_odds
from slt.enrich.marks import N_MARKS, NONE, typeset, written_marks
from slt.enrich.punctuation import PunctuationModel
from slt.enrich.spelling import LOWER, respell
from slt.enrich.stream import Stream, StreamReader
from slt.lm.classes import WordClasses


@dataclass(frozen=True)
class Enriched:
    """One segment, with an entry for each word that came in, so that word alignments hold."""

    words: tuple[str, ...]  # cased, with any marks that they came with
    marks: tuple[str, ...]  # the new mark after each word, or ""
    language: str
    mark_confidences: tuple[float, ...]  # the probability of each mark, or of its absence
    case_confidences: tuple[float, ...]  # the probability of each word's case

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
        self,
        sentences: Sequence[Sequence[str]],
        punctuation: bool = True,
        case: bool = True,
        cues: Sequence[Cues | None] | None = None,
    ) -> list[Enriched]:
        """Enrich segments, each on its own. Capitals and marks that are there already stay."""
        words = list(chain.from_iterable(sentences))
        new_marks = [""] * len(words)
        mark_confidences, case_confidences = np.ones((2, len(words)))
        segments, stream = self._read(sentences)
        marks = stream.marks
        if punctuation and self.punctuation:
            posteriors = self._posteriors(segments, stream, cues)
            marks = self.punctuation.decide(stream, posteriors)
            hosted = np.flatnonzero(stream.hosts >= 0)
            mark_confidences[stream.hosts[hosted]] = posteriors[hosted, marks[hosted]]
            new = np.flatnonzero(marks != stream.marks)
            forms = written_marks(self.language)
            for host, mark in zip(stream.hosts[new].tolist(), marks[new].tolist(), strict=True):
                new_marks[host] = forms[mark]
        if case and self.case:
            self._recase(self.case, stream, marks, words)
        of_marks, of_case = tuple(mark_confidences.tolist()), tuple(case_confidences.tolist())
        return [
            Enriched(tuple(words[s]), tuple(new_marks[s]), self.language, of_marks[s], of_case[s])
            for s in starmap(slice, pairwise(segments.offsets.tolist()))
        ]

    def mark_probabilities(
        self, sentences: Sequence[Sequence[str]], cues: Sequence[Cues | None] | None = None
    ) -> list[Array]:
        """For each segment, float64 [words, (none, comma, full stop, question)].

        Marks that are written already are certain. A segment's last word ends a sentence.
        """
        segments, stream = self._read(sentences)
        probabilities = np.eye(N_MARKS)[np.full(len(segments.values), NONE)]
        places = np.where(stream.hosts >= 0, stream.hosts, stream.sources)
        closing = np.diff(stream.sources, append=-1) != 0  # the last bare word of a written one
        probabilities[places[closing]] = self._posteriors(segments, stream, cues)[closing]
        return [probabilities[start:end] for start, end in pairwise(segments.offsets.tolist())]

    def _read(self, sentences: Sequence[Sequence[str]]) -> tuple[Ragged, Stream]:
        written = Vocabulary()
        segments = written.add_sentences(sentences)
        return segments, self.reader.read(written, segments)

    def _posteriors(
        self, segments: Ragged, stream: Stream, cues: Sequence[Cues | None] | None
    ) -> Array:
        if not self.punctuation:
            return np.eye(N_MARKS)[stream.marks]
        odds = 1.0 if cues is None else cue_odds(stream, cues, segments.lengths)
        return self.punctuation.posteriors(stream, odds)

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
        models = {
            "classes": self.reader.classes,
            "punctuation": self.punctuation,
            "case": self.case,
        }
        return Stored(settings, parts={name: m.store() for name, m in models.items() if m})

    @classmethod
    def restore(cls, stored: Stored) -> "Enricher":
        punctuation, case = stored.parts.get("punctuation"), stored.parts.get("case")
        classes = WordClasses.restore(stored.parts["classes"])
        return cls(
            StreamReader(stored.settings["language"], stored.settings["abbreviations"], classes),
            PunctuationModel.restore(punctuation) if punctuation else None,
            CaseModel.restore(case) if case else None,
        )
