"""A back-off n-gram model with its words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from slt.core.arrays import Array, Ragged, frozen
from slt.core.jit import kernel
from slt.core.stored import Stored
from slt.core.vocabulary import Vocabulary
from slt.lm.automaton import build_table, list_levels, list_ngrams
from slt.lm.table import END, NO_CONTEXT, UNKNOWN, NgramTable, advance, begin_state
from slt.lm.trie import Level, Ngrams, levels_of

MAX_ORDER = 9

SPECIAL_WORDS = ("<unk>", "<s>", "</s>")
"""The first words of every model's vocabulary."""


@dataclass(frozen=True, eq=False, repr=False)
class NgramModel:
    """All scores are natural logs."""

    vocabulary: Vocabulary
    order: int
    table: NgramTable

    @classmethod
    def from_ngrams(cls, vocabulary: Vocabulary, orders: Sequence[Ngrams]) -> "NgramModel":
        """A model of the unigrams, bigrams and so on, whose rows may come in any order.

        An n-gram's prefix or suffix may be missing. Of repeated n-grams, the first counts.
        """
        if not 1 <= len(orders) <= MAX_ORDER:
            raise ValueError(f"the order must be from 1 to {MAX_ORDER}")
        if tuple(vocabulary.words[: len(SPECIAL_WORDS)]) != SPECIAL_WORDS:
            raise ValueError(f"the vocabulary must begin with {SPECIAL_WORDS}")
        if not np.array_equal(np.unique(orders[0].words), np.arange(len(vocabulary))):
            raise ValueError("the unigrams must be the words of the vocabulary")
        typed = []
        for words, log_probs, backoffs in orders:
            _check_ids(words, vocabulary)
            scores = np.asarray(log_probs, np.float32), np.asarray(backoffs, np.float32)
            typed.append(Ngrams(np.asarray(words, np.int32), *scores))
        return cls(vocabulary, len(orders), build_table(list(levels_of(typed))))

    def ngrams(self) -> Iterator[Ngrams]:
        """The n-grams of each order in turn, sorted by ids. Every prefix of one is among them."""
        return list_ngrams(self.table, self.order)

    def restricted(self, words: Array) -> "NgramModel":
        """The model without the longer n-grams that a text of these word ids cannot need."""
        wanted = np.arange(len(self.vocabulary)) < len(SPECIAL_WORDS)
        wanted[words] = True
        unigrams, *longer = list_levels(self.table, self.order)
        levels = [unigrams]
        rows = np.where(wanted, unigrams.words, -1)  # of the last order's n-grams, once kept
        for level in longer:
            level = level._replace(contexts=rows[level.contexts])
            kept = (level.contexts >= 0) & wanted[level.words]
            levels.append(Level(*(column[kept] for column in level)))
            rows = np.where(kept, np.cumsum(kept, dtype=np.int32) - 1, -1)
        return replace(self, table=build_table(levels))

    @property
    def n_ngrams(self) -> int:
        return len(self.table.unigrams) + int(np.count_nonzero(self.table.transitions["key"]))

    def store(self) -> Stored:
        arrays = {"words": self.vocabulary.to_array(), **self.table._asdict()}
        return Stored({"order": self.order}, arrays)

    @classmethod
    def restore(cls, stored: Stored) -> "NgramModel":
        table = NgramTable(*(frozen(stored.arrays[name]) for name in NgramTable._fields))
        return cls(Vocabulary.from_array(stored.arrays["words"]), stored.settings["order"], table)

    def encode(self, words: Sequence[str]) -> Array:
        """The ids of `words`, with that of `<unk>` for those that the model lacks."""
        return self.vocabulary.encode(words, UNKNOWN)

    def score(self, words: Sequence[str], bos: bool = True, eos: bool = True) -> float:
        """The log probability of `words`: after `<s>` if `bos`, and with `</s>` if `eos`."""
        sentence = Ragged(np.array([0, len(words)]), self.encode(words))
        return float(self.score_tokens(sentence, bos, eos).values.sum(dtype=np.float64))

    def score_tokens(self, sentences: Ragged, bos: bool = True, eos: bool = True) -> Ragged:
        """A float32 log probability for each of this model's ids; with `eos`, one more a row."""
        _check_ids(sentences.values, self.vocabulary)
        offsets = sentences.offsets - sentences.offsets[0] + eos * np.arange(sentences.n_rows + 1)
        scores = Ragged(offsets, np.empty(offsets[-1], np.float32))
        ids = frozen(np.asarray(sentences.values, np.int32))
        _score_tokens(self.table, frozen(sentences.offsets), ids, bos, eos, scores.values)
        return scores


def _check_ids(ids: Array, vocabulary: Vocabulary) -> None:
    if ids.size and not 0 <= ids.min() <= ids.max() < len(vocabulary):
        raise ValueError("a word id is outside the vocabulary")


@kernel
def _score_tokens(
    table: NgramTable, offsets: Array, words: Array, bos: bool, eos: bool, scores: Array
) -> None:
    done = 0
    for row in range(len(offsets) - 1):
        state = begin_state(table) if bos else NO_CONTEXT
        stop = offsets[row + 1]
        for position in range(offsets[row], stop + eos):
            scores[done], state = advance(table, state, words[position] if position < stop else END)
            done += 1
