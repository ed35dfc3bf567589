"""BLEU, chrF and word error rate as per-segment statistics, which add up to a corpus's score.

BLEU (13a tokens, exponential smoothing) and chrF are sacrebleu's defaults.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.errors import SltError
from slt.core.vocabulary import Vocabulary
from slt.evaluation import formulas, matching
from slt.evaluation.formulas import BLEU, CHRF, COUNTS, WER, Formula


@dataclass(frozen=True)
class Metric:
    title: str
    kind: int
    n_statistics: int
    units_of: Callable[[str], Sequence[str]]
    """What is compared of one word."""

    def score(self, totals: Array) -> float:
        """The value, in percent, of the summed statistics of some segments."""
        return abs(Formula(self.kind).gain(totals))


@cache
def _tokeniser_13a() -> Callable[[str], str]:
    from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

    return Tokenizer13a()


@lru_cache(maxsize=1 << 17)
def _tokens_13a(word: str) -> Sequence[str]:
    # None of its rules looks past a space, so it can be applied word by word.
    return (word,) if word.isalnum() else _tokeniser_13a()(word).split()


METRICS = {
    "bleu": Metric("BLEU", BLEU, COUNTS + 2 * formulas.BLEU_ORDER, _tokens_13a),
    "chrf": Metric("chrF", CHRF, COUNTS + 3 * formulas.CHRF_ORDER, tuple),
    "wer": Metric("WER", WER, COUNTS + 1, str.split),
}


def length_ratio(totals: Array) -> float:
    """The hypotheses' length over the references', in the metric's units."""
    return float(totals[formulas.LENGTH] / (totals[formulas.REFERENCE_LENGTH] or 1))


def check_counts(
    inputs: str, n_inputs: int, references: str, n_references: int, hint: str = ""
) -> None:
    """Refuse a file of references that does not have a line for each segment of its input."""
    if n_inputs != n_references:
        raise SltError(
            f"{inputs} has {n_inputs:,} segments, but {references} has {n_references:,} lines; "
            f"a reference needs one line for each segment, in the same order{hint}"
        )


class References:
    """One or more references for each segment, ready to be compared with. Thread-safe."""

    def __init__(self, metric: Metric, segments: Sequence[Sequence[str]]) -> None:
        self.metric, self._vocabulary = metric, Vocabulary()
        self._groups = offsets_of(map(len, segments))
        if not np.diff(self._groups).all():
            raise ValueError("every segment needs a reference")
        self._units = self._vocabulary.add_sentences(
            [
                list(chain.from_iterable(map(metric.units_of, text.split())))
                for text in chain.from_iterable(segments)
            ]
        )

    def __len__(self) -> int:
        return len(self._groups) - 1

    def of_texts(self, texts: Sequence[str]) -> Array:
        """The statistics [segments, statistics] of one hypothesis for each segment."""
        check_counts("the translation", len(texts), "the reference", len(self))
        vocabulary = Vocabulary()
        words = vocabulary.add_sentences([text.split() for text in texts])
        return self.of_lists(words, vocabulary.words, np.arange(len(texts) + 1))

    def of_lists(
        self, words: Ragged, vocabulary: Sequence[str], lists: Array, first: int = 0
    ) -> Array:
        """The statistics [hypotheses, statistics] of rows of ids in `vocabulary`.

        Rows `lists[i]` to `lists[i + 1]` translate segment `first + i`.
        """
        groups = self._groups[first : first + len(lists)]
        if len(groups) != len(lists):
            raise ValueError("there are more lists than references")
        most_units = int(np.diff(self._units.offsets[groups]).max(initial=0))
        rows = np.zeros((words.n_rows, self.metric.n_statistics))
        sides = (self._encode(words, vocabulary), lists, self._units, groups)
        if self.metric.kind == BLEU:
            matching.bleu_statistics(*sides, matching.new_table(most_units), rows)
        elif self.metric.kind == CHRF:
            trial = np.zeros(self.metric.n_statistics)
            matching.chrf_statistics(*sides, matching.new_table(most_units), trial, rows)
        else:
            matching.wer_statistics(*sides, np.zeros(most_units + 1, np.int64), rows)
        return rows

    def _encode(self, words: Ragged, vocabulary: Sequence[str]) -> Ragged:
        is_used = np.zeros(len(vocabulary), bool)
        is_used[words.values] = True
        units = [self.metric.units_of(vocabulary[word]) for word in is_used.nonzero()[0].tolist()]
        ids = self._vocabulary.encode(chain.from_iterable(units))
        spelt = Ragged(offsets_of(map(len, units)), ids).take((is_used.cumsum() - 1)[words.values])
        return Ragged(spelt.offsets[words.offsets], spelt.values)
