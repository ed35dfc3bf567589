"""Written text as the ids of bare words. Each distinct written word is normalised only once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from slt.asr_nbest.words import word_of
from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.executor import batched
from slt.core.progress import task
from slt.core.text import bare_tokens, split_marks
from slt.core.tokens import mend_words
from slt.core.vocabulary import Vocabulary
from slt.core.word_splitting import split_words
from slt.enrich.marks import NONE, mark_class
from slt.lm.corpus import encode_text
from slt.training.sources import Text

_BLOCK_LINES = 10_000


class Side(NamedTuple):
    """Sentences in one language."""

    vocabulary: Vocabulary
    sentences: Ragged  # int32
    breaks: Array  # bool [words]: punctuation followed the word

    def take(self, rows: Array) -> "Side":
        breaks = self.sentences._replace(values=self.breaks).take(rows).values
        return Side(self.vocabulary, self.sentences.take(rows), breaks)


def encode_side(texts: Sequence[Text], language: str) -> tuple[Side, list[int]]:
    """A row for each line of the texts, raw or tokenised, and how many lines each text has."""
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
    vocabulary = Vocabulary()
    words = vocabulary.add_sentences(list(map(spoken_words, written.words))).take(lines.values)
    sentences = Ragged(words.offsets[lines.offsets], words.values)

    # A mark that stands alone belongs to the word before it, like one that touches that word.
    marked = np.array([_ends_in_mark(word, language) for word in written.words], bool)
    breaks = np.zeros(len(words.values) + 1, bool)
    breaks[words.offsets[1:][marked[lines.values]]] = True
    return Side(vocabulary, sentences, breaks[1:]), sizes


def spoken_words(written: str) -> Sequence[str]:
    """The bare words that the same text would give if a recogniser had written it."""
    return bare_tokens(word_of(written))


def _ends_in_mark(word: str, language: str) -> bool:
    return not word[-1].isalnum() and mark_class(split_marks(word)[2], language) != NONE


def row_sums(rows: Ragged, values: Array) -> Array:
    """int64 [rows]: the sum of each row's `values`, which are parallel to the rows' own."""
    return np.diff(offsets_of(values)[rows.offsets])


def row_digests(rows: Ragged) -> Array:
    """int64 [rows]: equal for equal rows, and otherwise almost never."""
    lengths = rows.lengths
    of_word = np.random.default_rng(0).integers(1 << 63, size=rows.values.max(initial=0) + 1)
    of_place = np.random.default_rng(1).integers(1 << 63, size=lengths.max(initial=0)) | 1
    places = np.arange(len(rows.values)) - np.repeat(rows.offsets[:-1], lengths)
    return row_sums(rows, of_word[rows.values] * of_place[places])
