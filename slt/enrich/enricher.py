"""Punctuation and case for bare words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from itertools import chain, pairwise, repeat, starmap
from typing import get_args

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.core.errors import SltError, excerpt
from slt.core.stored import Stored
from slt.core.tokens import spacing_of
from slt.core.vocabulary import Vocabulary
from slt.core.word_splitting import split_words
from slt.enrich.case import CaseModel
from slt.enrich.cues import Cues, bare_cues, checked_cues, cue_odds
from slt.enrich.marks import N_MARKS, NONE, typeset, written_marks
from slt.enrich.punctuation import Method, PunctuationModel, allowed_marks, in_closed_segment
from slt.enrich.spelling import LOWER, respell
from slt.enrich.stream import Stream, StreamReader
from slt.enrich.windows import CORE, MARGIN, Windows
from slt.lm.classes import WordClasses

# Case reads the marks of the windows on either side, and those read their margins.
_LOOK_BACK, _LOOK_AHEAD = 2 * CORE, CORE + 2 * MARGIN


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

    def part(self, span: slice) -> "Enriched":
        confidences = self.mark_confidences[span], self.case_confidences[span]
        return Enriched(self.words[span], self.marks[span], self.language, *confidences)


class Enricher:
    """Restores what it has a model for. Threads may share one."""

    def __init__(
        self, reader: StreamReader, punctuation: PunctuationModel | None, case: CaseModel | None
    ) -> None:
        self.reader, self.punctuation, self.case = reader, punctuation, case

    @property
    def language(self) -> str:
        return self.reader.language

    def using(self, method: Method) -> "Enricher":
        """This enricher with all that it has, or with its hidden n-grams alone, which is faster."""
        if method not in get_args(Method):
            raise SltError(f"the method is network or hidden-ngram, not {excerpt(method)}")
        if method == "network":
            return self
        punctuation = self.punctuation and replace(self.punctuation, network=None)
        return Enricher(self.reader, punctuation, self.case and replace(self.case, crf=None))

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
        segments, stream = self._read(sentences)
        heard = None if cues is None else bare_cues(stream, cues, segments.lengths)
        closed = in_closed_segment(stream)
        words = list(chain.from_iterable(sentences))
        whole = self._enriched(words, segments.offsets, stream, closed, heard, punctuation, case)
        return list(map(whole.part, starmap(slice, pairwise(segments.offsets.tolist()))))

    def enrich_stream(
        self,
        chunks: Iterable[Sequence[str]],
        punctuation: bool = True,
        case: bool = True,
        cues: Iterable[Cues | None] | None = None,
    ) -> Iterator[Enriched]:
        """Enrich the chunks as one endless segment, holding back no more than two windows.

        Joined, the pieces are the same however the words were divided among the chunks.
        """
        words: list[str] = []
        pauses, turns = np.empty(0), np.empty(0, bool)
        done = 0  # of `words`; those before it are only context

        def enriched() -> Enriched:
            segments, stream = self._read([words])
            heard = bare_cues(stream, [Cues(pauses, turns)], segments.lengths)
            closed = in_closed_segment(stream) & (len(words) <= CORE)  # Longer ones cannot wait.
            return self._enriched(
                words.copy(), segments.offsets, stream, closed, heard, punctuation, case
            )

        for chunk, own in zip(chunks, repeat(None) if cues is None else cues, strict=False):
            words += chunk
            new = checked_cues(own, len(chunk))
            pauses, turns = np.append(pauses, new.pauses), np.append(turns, new.speaker_changes)
            sure = (len(words) - _LOOK_AHEAD) // CORE * CORE
            if sure > done:
                yield enriched().part(slice(done, sure))
                dropped = max(0, sure - _LOOK_BACK)
                words, pauses, turns = words[dropped:], pauses[dropped:], turns[dropped:]
                done = sure - dropped
        if words:
            yield enriched().part(slice(done, None))

    def _enriched(
        self,
        words: list[str],
        offsets: Array,
        stream: Stream,
        closed: Array,
        heard: Cues | None,
        punctuation: bool,
        case: bool,
    ) -> Enriched:
        """The segments of `stream`, end to end. It recases their written `words` in place."""
        windows = Windows(stream, offsets)
        marks, new_marks = stream.marks, np.full(len(words), NONE)
        mark_confidences, case_confidences = np.ones((2, len(words)))
        if punctuation and self.punctuation:
            posteriors = self._posteriors(windows, closed, heard)
            marks = self.punctuation.decide(posteriors)
            hosted = np.flatnonzero((stream.hosts >= 0) & (stream.marks == NONE))
            new_marks[stream.hosts[hosted]] = marks[hosted]
            mark_confidences[stream.hosts[hosted]] = posteriors[hosted, marks[hosted]]
        if case and self.case:
            cases = self.case.probabilities(windows.stream, marks[windows.positions])
            cases = cases[windows.deciding]
            self._recase(self.case, stream, cases.argmax(axis=1), words)
            np.multiply.at(case_confidences, stream.sources, cases.max(axis=1))
        forms = np.array(written_marks(self.language), object)[new_marks]
        confidences = tuple(mark_confidences.tolist()), tuple(case_confidences.tolist())
        return Enriched(tuple(words), tuple(forms.tolist()), self.language, *confidences)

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
        heard = None if cues is None else bare_cues(stream, cues, segments.lengths)
        found = self._posteriors(
            Windows(stream, segments.offsets), in_closed_segment(stream), heard
        )
        probabilities[places[closing]] = found[closing]
        return [probabilities[start:end] for start, end in pairwise(segments.offsets.tolist())]

    def _read(self, sentences: Sequence[Sequence[str]]) -> tuple[Ragged, Stream]:
        written = Vocabulary()
        segments = written.add_sentences(sentences)
        return segments, self.reader.read(written, segments)

    def _posteriors(self, windows: Windows, closed: Array, heard: Cues | None) -> Array:
        """float64 [bare words, N_MARKS]. No mark is new where `closed`."""
        if not self.punctuation:
            return np.eye(N_MARKS)[windows.stream.marks[windows.deciding]]
        allowed = allowed_marks(windows.stream, closed[windows.positions] | windows.punctuated())
        scores = self.punctuation.scores(windows.stream, allowed)[windows.deciding]
        if heard is not None:
            scores *= cue_odds(heard, windows, self.punctuation.pause_power)
        return scores / reduce(np.add, scores.T)[:, None]

    def _recase(self, model: CaseModel, stream: Stream, tags: Array, words: list[str]) -> None:
        """Replace each written word that needs a capital."""

        @cache
        def recased(word: str, pieces: tuple[int, ...], tags: tuple[int, ...]) -> str:
            tagged = zip(pieces, tags, strict=True)
            bare = stream.vocabulary.words
            return respell(word, [model.spell(bare[n], tag, self.language) for n, tag in tagged])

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
