"""The punctuation network: recurrent layers over embeddings and hidden-ngram posteriors.

BLAS adds in an order that depends on a batch's shape and on the threads. So weights and
activations are rounded to grids on which float32 products and sums are exact, in any order.
"""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from typing import Any
from zlib import crc32

import numpy as np

from slt.core.arrays import Array
from slt.core.stored import Stored
from slt.core.vocabulary import Vocabulary
from slt.enrich.gru import Layer, run_layer
from slt.enrich.marks import N_MARKS

N_SHARED_ROWS = 1 << 13
"""The embeddings' first rows, shared by hashing among classes, affixes and the unknown word."""

UNKNOWN_ROW = 0

# A row of at most 256 products, each a multiple of 2**-15 and at most 2, sums within 24 bits.
WEIGHT_LIMIT, _WEIGHT_STEPS, _STATE_STEPS = 2, 256, 128
INPUT_LIMIT, _INPUT_STEPS = 4, 32
_BATCH_WORDS = 12_000
_LEAST_POSTERIOR = 1e-4


@dataclass(frozen=True)
class Network:
    lexicon: Vocabulary  # the words that have a row of their own
    embeddings: Array  # [N_SHARED_ROWS + lexicon, width]
    layers: Sequence[Layer]
    output: Array  # [last layer's states, N_MARKS]
    output_biases: Array  # [N_MARKS]

    def rounded(self) -> "Network":
        """The form in which a trained network is used and stored."""

        def on_grid(weights: Array) -> Array:
            return _round(weights.clip(-WEIGHT_LIMIT, WEIGHT_LIMIT), _WEIGHT_STEPS)

        layers = [Layer(on_grid(w), on_grid(u), biases) for w, u, biases in self.layers]
        embeddings = self.embeddings.astype(np.float16)
        return Network(self.lexicon, embeddings, layers, on_grid(self.output), self.output_biases)

    def probabilities(self, rows: Array, words: Array, evidence: Array, offsets: Array) -> Array:
        """float64 [words, N_MARKS]. `words` index `rows`, which are from `embedding_rows`."""
        vectors = self.embeddings[rows].sum(axis=1, dtype=np.float32)
        vectors, evidence = (
            _round(part.clip(-INPUT_LIMIT, INPUT_LIMIT), _INPUT_STEPS)
            for part in (vectors, evidence)
        )
        scores = np.empty((len(words), N_MARKS))
        with small_products():
            for positions, inside in _batches(offsets):
                states = np.concatenate([vectors[words[positions]], evidence[positions]], axis=-1)
                for layer in self.layers:
                    states = run_layer(layer, states, inside, _STATE_STEPS)[0]
                scores[positions[inside]] = states[inside] @ self.output
        return softmax(scores + self.output_biases)

    def store(self) -> Stored:
        arrays = {"embeddings": self.embeddings, "output": self.output}
        arrays |= {"output_biases": self.output_biases, "lexicon": self.lexicon.to_array()}
        parts = {f"layer{n}": Stored(arrays=one._asdict()) for n, one in enumerate(self.layers)}
        return Stored(arrays=arrays, parts=parts)

    @classmethod
    def restore(cls, stored: Stored) -> "Network":
        arrays = {name: np.asarray(array) for name, array in stored.arrays.items()}
        layers = [Layer(**stored.parts[f"layer{n}"].arrays) for n in range(len(stored.parts))]
        return cls(Vocabulary.from_array(arrays.pop("lexicon")), layers=layers, **arrays)


def embedding_rows(lexicon: Vocabulary, words: Sequence[str], classes: Array) -> Array:
    """int32 [words, 4]: the rows for a word itself, its class and its two endings."""
    own = lexicon.encode(words, UNKNOWN_ROW - N_SHARED_ROWS) + N_SHARED_ROWS
    first = N_SHARED_ROWS // 8  # The rows before it are for classes.
    endings = [[crc32(word[-n:].encode(), n) for word in words] for n in (2, 4)]
    hashed = first + np.array(endings, np.int64) % (N_SHARED_ROWS - first)
    return np.column_stack([own, classes + 1, *hashed]).astype(np.int32)


def evidence_of(posteriors: Sequence[Array], offsets: Array) -> Array:
    """float32 [words, features]: each model's log odds for the marks, and the segments' edges."""
    logs = [np.log(one.astype(np.float32) + _LEAST_POSTERIOR) for one in posteriors]
    edges = np.zeros(offsets[-1] + 1, np.float32)
    edges[offsets] = 1
    odds = [(one[:, 1:] - one[:, :1] + 4) / 4 for one in logs]
    return np.column_stack([*odds, edges[1:], edges[:-1]])


def softmax(scores: Array) -> Array:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def small_products() -> AbstractContextManager[Any]:
    """The setting for many small matrix products: BLAS's threads would only spin and wait."""
    # Once glibc has freed a block this large, it keeps smaller ones instead of returning their
    # pages after each batch. Those page faults would take a third of the time.
    np.empty(31 << 20, np.uint8)
    return _blas().limit(limits=1, user_api="blas")


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _round(values: Array, steps: int) -> Array:
    return np.rint(values * steps) * (1 / steps)


def _batches(offsets: Array) -> Iterator[tuple[Array, Array]]:
    """Segments of like length: positions [time, rows], and which of them are not padding."""
    lengths = np.diff(offsets)
    waiting = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    while len(waiting):
        longest = lengths[waiting[0]]
        rows, waiting = np.split(waiting, [max(1, _BATCH_WORDS // longest)])
        steps = np.arange(longest)[:, None]
        inside = steps < lengths[rows]
        yield offsets[rows] + steps * inside, inside
