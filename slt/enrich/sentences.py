"""Cuts speech into sentences, keeping its times, speakers, talks and alternatives."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, pairwise
from math import ceil
from operator import attrgetter

import numpy as np

from slt.core.arrays import Array
from slt.core.errors import SltError
from slt.core.lattice import Lattice
from slt.core.text import split_marks
from slt.enrich.heard import Heard, Punctuator
from slt.enrich.marks import COMMA, FULL_STOP
from slt.lattices.joining import concatenate, with_word_times
from slt.lattices.split import Cuttable

MAX_WORDS = 60
LONG_PAUSE = 3.0
"""No sentence goes on after so many seconds of silence."""

_PAUSE = 0.7  # seconds; it ends a sentence where there is no model to ask
_LIKELY = 0.45  # the probability at which a model's sentence end is taken
_COMMA_SHARE = 0.1  # of a comma's probability, which counts when length forces a cut
_WINDOW_LIMITS, _LOOK_AHEAD_LIMITS = 40, 2  # in multiples of the length limit

Span = tuple[int, int]


class SentenceCutter:
    """The recogniser's own marks decide; where it wrote none, `punctuator`, or else pauses.

    A cut that would lose alternatives is made only for length, a new speaker or a long pause.
    """

    def __init__(
        self, language: str, punctuator: Punctuator | None = None, max_words: int = MAX_WORDS
    ) -> None:
        if max_words < 1:
            raise SltError(f"a sentence must be allowed 1 word or more, not {max_words}")
        self.language, self.punctuator, self.max_words = language, punctuator, max_words

    def recut(self, chunks: Iterable[Lattice]) -> Iterator[Lattice]:
        """The sentences, numbered from 0, however the words were divided among the chunks."""
        talks = groupby((chunk for chunk in chunks if chunk.words), attrgetter("talk"))
        sentences = chain.from_iterable(self._of_talk(talk) for _, talk in talks)
        return (replace(sentence, id=str(number)) for number, sentence in enumerate(sentences))

    def divide(self, lattice: Lattice) -> list[Lattice]:
        """The sentences of one segment. Up to the length limit, only its own marks cut it."""
        cuttable = Cuttable(lattice)
        heard = Heard.of(cuttable.spoken, self.language)
        lossless = np.array(cuttable.lossless, bool)
        if len(heard.words) > self.max_words:
            return cuttable.pieces(self._cuts(heard, lossless))
        return cuttable.pieces(_before_next((heard.marks[:-1] >= FULL_STOP) & lossless[1:]))

    def _of_talk(self, chunks: Iterable[Lattice]) -> Iterator[Lattice]:
        waiting: list[Lattice] = []
        length = 0
        for chunk in chunks:
            waiting.append(with_word_times(chunk))
            length += chunk.final
            if length > _WINDOW_LIMITS * self.max_words:
                *done, rest = self._pieces(waiting, whole=False)
                yield from done
                waiting, length = [rest], rest.final * bool(done)
        yield from (piece for piece in self._pieces(waiting, whole=True) if any(piece.words))

    def _pieces(self, chunks: Sequence[Lattice], whole: bool) -> list[Lattice]:
        """Unless the talk is `whole`, the last piece is what cannot be decided yet.

        Each window starts at a cut and has a fixed size, so chunks leave no trace in the result.
        """
        cuttable = Cuttable(concatenate(chunks))
        heard = Heard.of(cuttable.spoken, self.language)
        lossless = np.array(cuttable.lossless, bool)
        size = _WINDOW_LIMITS * self.max_words
        sure = size - _LOOK_AHEAD_LIMITS * self.max_words
        cuts, start = [], 0
        while len(heard.words) - start > size:
            found = self._cuts(heard.part(start, start + size), lossless[start : start + size])
            cuts += [start + cut for cut in found if cut <= sure]
            start = cuts[-1]
        if whole and heard.words:
            found = self._cuts(heard.part(start, len(heard.words)), lossless[start:])
            cuts += [start + cut for cut in found]
        return cuttable.pieces(cuts)

    def _cuts(self, heard: Heard, lossless: Array) -> list[int]:
        """The words, after the first, that begin a sentence."""
        free = np.append(lossless[1:], True) & heard.parted  # bool [words]: a cut may follow
        written = heard.marks >= FULL_STOP
        certain = (written & free) | heard.turns | (abs(heard.pauses) >= LONG_PAUSE)
        spans = list(pairwise([0, *_before_next(certain[:-1]), len(free)]))
        # A recogniser that punctuates is trusted, except over a stretch where it forgot to.
        doubtful = [
            (start, end)
            for start, end in spans
            if end - start > self.max_words or not (written[end - 1] or written[max(start - 1, 0)])
        ]
        odds, merits = self._opinions(heard, doubtful)
        ends = certain | (free & (odds >= 1))
        merits = merits + 2 * written + 4 * free + 8 * heard.parted
        spans = list(pairwise([0, *_before_next(ends[:-1]), len(free)]))
        return [cut for span in spans for cut in self._shortened(merits, *span)][:-1]

    def _opinions(self, heard: Heard, spans: Sequence[Span]) -> tuple[Array, Array]:
        """For each word: a number that is 1 or more if a sentence ends, and one up to 2 to rank."""
        odds, commas = np.zeros(len(heard.words)), (heard.marks == COMMA) * 1.0
        if self.punctuator is None:
            for start, end in spans:
                odds[start:end] = np.nan_to_num(heard.pauses[start:end]).clip(0) / _PAUSE
        elif spans:
            parts = [heard.part(*span) for span in spans]
            words = [[*part.words[:-1], split_marks(part.words[-1])[1]] for part in parts]
            found = self.punctuator.mark_probabilities(words, [part.cues for part in parts])
            for (start, end), probabilities in zip(spans, found, strict=True):
                odds[start:end] = probabilities[:, FULL_STOP:].sum(axis=1) / _LIKELY
                commas[start:end] = probabilities[:, COMMA]
        return odds, np.minimum(odds, 1) + _COMMA_SHARE * commas

    def _shortened(self, merits: Array, start: int, end: int) -> Iterator[int]:
        """The ends of a sentence's parts, none of them too long. Among equals, they are even."""
        least = max(1, self.max_words // 10)
        while end - start > self.max_words:
            places = np.arange(start + least, min(start + self.max_words, end - least) + 1)
            even = start + (end - start) / ceil((end - start) / self.max_words)
            start = int(places[np.lexsort((-abs(places - even), merits[places - 1]))[-1]])
            yield start
        yield end


def _before_next(flags: Array) -> list[int]:
    return (np.flatnonzero(flags) + 1).tolist()
