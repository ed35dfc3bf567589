"""Factors: a part of speech, an inflection or a lemma for each token of a text."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.errors import SltError
from slt.core.files import FilePath
from slt.core.tokens import mend_words
from slt.core.vocabulary import Vocabulary
from slt.lm.classes import RARE_CLASS, WordClasses
from slt.lm.keys import KeyNumbers, commonest_places, row_keys, span_keys
from slt.model.mark_tokens import MARK_TOKENS
from slt.training.annotations import FACTORS, Annotated, read_annotated
from slt.training.encoding import spoken_words
from slt.training.tagging import tag

_NO_VALUE = "<none>"
_WHOLE = 1 << 30
_CONTEXTS = ((1, 0), (1, 1), (2, 2), (_WHOLE, _WHOLE))
"""Words before and after a token by which it is found in annotated text, the surest last."""


class Stream(NamedTuple):
    """One factor of a text."""

    values: Array  # int32 [tokens], parallel to the text's own; `RARE_CLASS` stands for none
    names: Vocabulary
    classes: WordClasses
    """Each word's commonest value. That of an unknown word is guessed, unless it is a lemma."""


def factor_streams(
    sentences: Ragged,
    vocabulary: Vocabulary,
    language: str,
    factors: Sequence[str] = ("pos",),
    files: Sequence[FilePath] = (),
    encoding: str = "utf-8",
) -> dict[str, Stream]:
    """The named factors of a text, from annotated `files` or else from the tagger.

    The files need not match the text line by line, so the text may have been cleaned or cut.
    """
    if unknown := [name for name in factors if name not in FACTORS]:
        raise SltError(f"there is no factor {unknown[0]!r}; there are {', '.join(FACTORS)}")
    streams = {}
    if factors and not files:
        numbers, analyses = tag(sentences, vocabulary, language, set(factors) != {"pos"})
    for factor in factors:
        names, guessed = Vocabulary([_NO_VALUE]), factor != "lemma"
        if files:
            annotated = chain.from_iterable(read_annotated(path, encoding) for path in files)
            known = _encoded(annotated, factor, language, vocabulary, names)
            values = _carried(*known, sentences, vocabulary, names, guessed)
        else:
            values = names.add([getattr(analysis, factor) for analysis in analyses])[numbers]
        classes = WordClasses.commonest(sentences.values, vocabulary, values, guessed)
        streams[factor] = Stream(values, names, classes)
    return streams


def _encoded(
    annotated: Iterable[Annotated],
    factor: str,
    language: str,
    vocabulary: Vocabulary,
    names: Vocabulary,
) -> tuple[Ragged, Vocabulary, Array]:
    """Annotated text as bare words, in an extension of `vocabulary`, and each one's value."""
    words = Vocabulary(vocabulary.words)
    lengths: list[int] = []

    @cache
    def ids_of(written: str) -> list[int]:
        mended = mend_words(written, language).split()
        return words.add(list(chain.from_iterable(map(spoken_words, mended)))).tolist()

    number_of = cache(lambda value: int(names.add([value])[0]))

    def numbers() -> Iterator[int]:
        for sentence in annotated:
            tokens = [
                (word, number_of(values[factor]))
                for written, values in _with_clitics_joined(sentence, vocabulary)
                if factor in values
                for word in ids_of(written)
            ]
            lengths.append(len(tokens))
            yield from chain.from_iterable(tokens)

    ids, values = np.fromiter(numbers(), np.int32).reshape(-1, 2).T.copy()
    if not len(ids):
        raise SltError(f"the annotated files give no word a {factor}; add it, or drop that factor")
    return Ragged(offsets_of(lengths), ids), words, values


def _with_clitics_joined(sentence: Annotated, vocabulary: Vocabulary) -> Annotated:
    """Taggers write `do n't` and `it 's`, where we have one word."""
    joined: Annotated = []
    for written, values in sentence:
        written = written.replace("&apos;", "'").replace("’", "'")
        is_clitic = (written[:1] == "'" and written[1:].isalpha()) or written.lower() == "n't"
        if is_clitic and joined and (joined[-1][0] + written).lower() in vocabulary:
            host, own = joined.pop()
            written = host + written
            values = {name: f"{own[name]}+{values[name]}" for name in own if name in values}
        joined.append((written, values))
    return joined


def _carried(
    known: Ragged,
    words: Vocabulary,
    known_values: Array,
    sentences: Ragged,
    vocabulary: Vocabulary,
    names: Vocabulary,
    guessed: bool,
) -> Array:
    """Each token gets its commonest value in the widest context that the known text has too."""
    of_word = WordClasses.commonest(known.values, words, known_values, guessed).of(vocabulary.words)
    marks = vocabulary.encode(MARK_TOKENS[1:])
    marks = marks[marks >= 0]
    if not guessed:  # An unknown word is its own lemma.
        unknown = np.flatnonzero(of_word == RARE_CLASS)
        of_word[unknown] = names.add(vocabulary.decode(unknown))
    of_word[marks] = names.add(vocabulary.decode(marks))
    values, is_word = of_word[sentences.values], ~np.isin(sentences.values, marks)
    bare = Ragged(offsets_of(is_word)[sentences.offsets], sentences.values[is_word])
    places = np.flatnonzero(is_word)
    for context in _CONTEXTS:
        contexts = KeyNumbers()
        numbers, _ = contexts.add(_context_keys(known, *context))
        commonest = known_values[commonest_places(numbers, known_values)]
        found = contexts.find(_context_keys(bare, *context))
        values[places[found >= 0]] = commonest[found[found >= 0]]
    return values


def _context_keys(text: Ragged, before: int, after: int) -> Array:
    rows, places = text.row_numbers(), np.arange(len(text.values))
    starts = np.maximum(places - before, text.offsets[rows])
    if before == _WHOLE:
        keys = row_keys(text)[rows]
    else:
        keys = span_keys(
            text.values, starts, np.minimum(places + after + 1, text.offsets[rows + 1])
        )
    return keys + 2 * (places - starts).astype(np.uint64)  # Odd keys stay odd, and so never 0.
