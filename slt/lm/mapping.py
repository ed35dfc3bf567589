"""What a language model sees in place of words: their classes or factors, or folded digits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of, span_positions
from slt.core.stored import Stored
from slt.core.vocabulary import Vocabulary
from slt.lm.classes import WordClasses
from slt.lm.endings import fold_digits
from slt.lm.keys import KeyNumbers, commonest_places, row_keys, span_keys


class Readings(NamedTuple):
    """The phrases whose words do not all have their commonest class."""

    keys: Array  # sorted `span_keys` of the phrases, in the ids of the classes' vocabulary
    classes: Ragged  # int32


@dataclass(frozen=True)
class WordMapping:
    """From words to symbols. Without `classes`, a symbol is the word with its digits folded."""

    classes: WordClasses | None = None
    readings: Readings | None = None

    @classmethod
    def of_factor(
        cls,
        classes: WordClasses,
        text: Ragged,
        factors: Array,
        phrases: Ragged,
        vocabularies: tuple[Vocabulary, Vocabulary],
    ) -> "WordMapping":
        """A mapping that gives each of `phrases` the `factors` that it most often has in `text`.

        `classes` has each word's commonest factor. `vocabularies` are of the text and the phrases.
        """
        words, wanted = classes.vocabulary.encode(vocabularies[0].words)[text.values], KeyNumbers()
        wanted.add(_phrase_keys(classes, phrases, vocabularies[1]))
        n_unusual = offsets_of(factors != classes.classes[words])
        room = np.repeat(text.offsets[1:], text.lengths) - np.arange(len(words))
        places, lengths = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        for length in range(1, phrases.lengths.max(initial=0) + 1):
            starts = np.flatnonzero(room >= length)
            numbers = wanted.find(span_keys(words, starts, starts + length))
            doubtful = np.zeros(len(wanted) + 1, np.bool_)  # The last is for unwanted phrases.
            doubtful[numbers[n_unusual[starts + length] > n_unusual[starts]]] = True
            doubtful[-1] = False
            starts, numbers = starts[doubtful[numbers]], numbers[doubtful[numbers]]
            sequences, _ = KeyNumbers().add(span_keys(factors, starts, starts + length))
            starts = starts[commonest_places(numbers, sequences)]
            places.append(starts[n_unusual[starts + length] > n_unusual[starts]])
            lengths.append(np.full(len(places[-1]), length))
        starts, sizes = np.concatenate(places), np.concatenate(lengths)
        keys = span_keys(words, starts, starts + sizes)
        order = np.argsort(keys)
        read = factors[span_positions(starts[order], sizes[order])].astype(np.int32)
        return cls(classes, Readings(keys[order], Ragged(offsets_of(sizes[order]), read)))

    def symbols(self, words: Sequence[str]) -> list[str]:
        """The symbol of each word, out of context."""
        if self.classes is None:
            return list(map(fold_digits, words))
        return list(map(str, self.classes.of(words).tolist()))

    def map(self, rows: Ragged, vocabulary: Vocabulary) -> tuple[Ragged, Vocabulary]:
        """Phrases or sentences in symbols."""
        if self.classes is None:
            symbols = Vocabulary()
            ids = symbols.add(self.symbols(vocabulary.words))
            return rows._replace(values=ids[rows.values]), symbols
        values = self.classes.of(vocabulary.words)[rows.values]
        largest = self.classes.classes.max()
        if self.readings and len(known := self.readings.keys):
            keys = _phrase_keys(self.classes, rows, vocabulary)
            places = np.minimum(known.searchsorted(keys), len(known) - 1)
            found = np.flatnonzero(known[places] == keys)
            read = self.readings.classes.take(places[found])
            values[span_positions(rows.offsets[found], read.lengths)] = read.values
            largest = max(largest, self.readings.classes.values.max())
        return rows._replace(values=values), class_symbols(largest + 1)

    def store(self) -> Stored:
        arrays = {}
        if self.readings:
            arrays = {"keys": self.readings.keys, **self.readings.classes._asdict()}
        return Stored({}, arrays, {"classes": self.classes.store()} if self.classes else {})

    @classmethod
    def restore(cls, stored: Stored) -> "WordMapping":
        arrays, classes = stored.arrays, stored.parts.get("classes")
        return cls(
            WordClasses.restore(classes) if classes else None,
            Readings(arrays["keys"], Ragged(arrays["offsets"], arrays["values"]))
            if arrays
            else None,
        )


def class_symbols(n_classes: int) -> Vocabulary:
    """The words of a model over classes."""
    return Vocabulary(map(str, range(n_classes)))


def _phrase_keys(classes: WordClasses, phrases: Ragged, vocabulary: Vocabulary) -> Array:
    words = classes.vocabulary.encode(vocabulary.words)[phrases.values]
    return row_keys(phrases._replace(values=words))
