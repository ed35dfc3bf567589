"""Written text as the ids of bare words. Each distinct written word is normalised only once."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from slt.asr_nbest.words import word_of
from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.executor import batched
from slt.core.number_words import tokens_with_symbols
from slt.core.numbers import number_reader
from slt.core.progress import task
from slt.core.text import bare_tokens
from slt.core.tokens import mend_words
from slt.core.vocabulary import Vocabulary
from slt.core.word_splitting import split_words
from slt.enrich.heard import written_mark
from slt.enrich.marks import NONE
from slt.lm.corpus import encode_text
from slt.training.numbers import restate_lines
from slt.training.sources import Text

Restating = Literal["numbers", "symbols", ""]

_BLOCK_LINES = 10_000


class Side(NamedTuple):
    """Sentences in one language."""

    vocabulary: Vocabulary
    sentences: Ragged  # int32
    marks: Array  # int8 [words]: the class of the mark that followed the word

    @property
    def breaks(self) -> Array:
        """bool [words]"""
        return self.marks > NONE

    def word_counts(self) -> Array:
        """int64 [vocabulary]"""
        return np.bincount(self.sentences.values, minlength=len(self.vocabulary))

    def take(self, rows: Array) -> "Side":
        marks = self.sentences._replace(values=self.marks).take(rows).values
        return Side(self.vocabulary, self.sentences.take(rows), marks)


def encode_side(
    texts: Sequence[Text], language: str, restate: Restating = "symbols"
) -> tuple[Side, list[int]]:
    """A row for each line of the texts, raw or tokenised, and how many lines each text has.

    A source has its `numbers` restated, as speech will have. A target has only its `symbols` named.
    """
    sizes = [0] * len(texts)

    def blocks() -> Iterator[str]:
        with task(f"Reading {language}") as advance:
            for number, text in enumerate(texts):
                for lines in batched(text.lines(), _BLOCK_LINES):
                    # An escape such as `&#10;` must not add a line.
                    mended = [mend_words(line, language).replace("\n", " ") for line in lines]
                    yield split_words("\n".join(mended) + "\n", language)
                    sizes[number] += len(lines)
                    advance(len(lines))

    lines, written = encode_text(blocks())
    tokens_of = spoken_words
    if restate and (reader := number_reader(language, spoken=restate == "numbers")):
        lines = restate_lines(lines, written, reader)
    elif restate:
        tokens_of = _spoken_with_symbols
    vocabulary = Vocabulary()
    words = vocabulary.add_sentences(list(map(tokens_of, written.words))).take(lines.values)
    sentences = Ragged(words.offsets[lines.offsets], words.values)

    # A mark that stands alone belongs to the word before it, like one that touches that word.
    inner, final = (
        np.array([NONE if w.isalnum() else written_mark(w, language, last) for w in written.words])
        for last in (False, True)
    )
    classes, lasts = inner[lines.values], lines.offsets[1:][lines.lengths > 0] - 1
    classes[lasts] = final[lines.values[lasts]]
    marked = np.flatnonzero(classes)
    line_starts = sentences.offsets[lines.offsets.searchsorted(marked, "right") - 1]
    marked = marked[words.offsets[marked + 1] > line_starts]
    marks = np.zeros(len(words.values), np.int8)
    np.maximum.at(marks, words.offsets[marked + 1] - 1, classes[marked].astype(np.int8))
    return Side(vocabulary, sentences, marks), sizes


def spoken_words(written: str) -> Sequence[str]:
    """The bare words that the same text would give if a recogniser had written it."""
    return bare_tokens(word_of(written))


def _spoken_with_symbols(written: str) -> Sequence[str]:
    return tokens_with_symbols(word_of(written))


def row_sums(rows: Ragged, values: Array) -> Array:
    """int64 [rows]: the sum of each row's `values`, which are parallel to the rows' own."""
    return np.diff(offsets_of(values)[rows.offsets])
