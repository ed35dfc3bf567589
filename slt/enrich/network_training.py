"""Training the punctuation network."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array
from slt.core.jit import kernel
from slt.core.progress import task
from slt.core.vocabulary import Vocabulary
from slt.enrich.gru import Layer, layer_gradient, run_layer
from slt.enrich.marks import N_MARKS
from slt.enrich.network import (
    INPUT_LIMIT,
    N_SHARED_ROWS,
    UNKNOWN_ROW,
    WEIGHT_LIMIT,
    Network,
    small_products,
    softmax,
)

_INPUTS, _LAYERS = 96, 2
_FEW_UNITS, _MANY_UNITS, _LONG_TRAINING = 64, 96, 5_000_000  # words read; more units need more
_STEPS, _ROWS = 64, 32  # the shape of a batch
_MATRIX_RATE, _VECTOR_RATE, _EMBEDDING_RATE = 0.018, 0.003, 0.15
_MOMENTUM, _DECAY = 0.9, 0.04
_DROPOUT, _WORD_DROPOUT = 0.15, 0.05


class Examples(NamedTuple):
    rows: Array  # int32 [vocabulary, 4], from `embedding_rows`
    words: Array  # int32 [words], indices of `rows`
    evidence: Array  # float32 [words, features], from `evidence_of`
    marks: Array  # int8 [words]


def train_network(lexicon: Vocabulary, examples: Examples, n_read: int) -> Network:
    """Minimise cross entropy over `n_read` words. The rate falls to zero, to average out noise."""
    random = np.random.default_rng(0)
    units = _MANY_UNITS if n_read >= _LONG_TRAINING else _FEW_UNITS
    network = initial_network(lexicon, examples.evidence.shape[1], units, random)
    optimiser = _Optimiser(network)
    n_batches = math.ceil(n_read / (_STEPS * _ROWS))
    batches = _batches(len(examples.words), random)
    # Drawing a mask costs as much as a layer does, so each is a slice of one long draw.
    size = _STEPS * _ROWS * network.embeddings.shape[1]
    masks = ((random.random(8 * size) >= _DROPOUT) / (1 - _DROPOUT)).astype(np.float32)
    with task("Training the punctuation network", n_batches) as advance, small_products():
        for number, positions in zip(range(n_batches), batches, strict=False):
            rows = examples.rows[examples.words[positions]]  # [time, rows, 4]
            rows[random.random(positions.shape) < _WORD_DROPOUT, 0] = UNKNOWN_ROW
            mask = masks[random.integers(7 * size) :][:size].reshape(*positions.shape, -1)
            vectors = network.embeddings.take(rows.transpose(2, 0, 1), axis=0).sum(axis=0)
            vectors = vectors.clip(-INPUT_LIMIT, INPUT_LIMIT) * mask
            inputs = np.concatenate([vectors, examples.evidence[positions]], axis=-1)
            _, gradients, d_inputs = loss_gradient(network, inputs, examples.marks[positions])
            pace = min((number + 1) / 20, 1, 1.5 * (1 - number / n_batches))
            optimiser.step(gradients, rows, d_inputs[..., : mask.shape[-1]] * mask, pace)
            advance(1)
    return network.rounded()


def initial_network(
    lexicon: Vocabulary, n_features: int, units: int, random: np.random.Generator
) -> Network:
    def drawn(*shape: int) -> Array:
        return random.standard_normal(shape, np.float32) * 0.7 / math.sqrt(shape[-2])

    layers = [
        Layer(drawn(2, 3, n, units), drawn(2, 3, units, units), 0 * drawn(2, 3, 1, units))
        for n in [_INPUTS] + [2 * units] * (_LAYERS - 1)
    ]
    embeddings = np.zeros((N_SHARED_ROWS + len(lexicon), _INPUTS - n_features), np.float32)
    output = drawn(2 * units, N_MARKS)
    return Network(lexicon, embeddings, layers, output, np.array([2, 0, 0, -2], np.float32))


def dense_weights(network: Network) -> list[Array]:
    return [*(w for layer in network.layers for w in layer), network.output, network.output_biases]


def loss_gradient(
    network: Network, inputs: Array, marks: Array
) -> tuple[float, list[Array], Array]:
    """A batch's summed loss, and its gradient by the `dense_weights` and by the inputs."""
    joined = inputs[..., -1] == 0  # The last feature flags a segment's first word.
    states, traces = inputs, []
    for layer in network.layers:
        states, trace = run_layer(layer, states, joined)
        traces.append(trace)
    states = states.reshape(marks.size, -1)
    errors = softmax(states @ network.output + network.output_biases)
    right = np.arange(marks.size), marks.ravel()
    loss = -float(np.log(errors[right] + 1e-30).sum())
    errors[right] -= 1
    gradients = [states.T @ errors, errors.sum(axis=0)]
    d_states = (errors @ network.output.T).reshape(*marks.shape, -1)
    for layer, trace in zip(network.layers[::-1], traces[::-1], strict=True):
        gradient, d_states = layer_gradient(layer, trace, d_states)
        gradients[:0] = gradient
    return loss, gradients, d_states


def _batches(n_words: int, random: np.random.Generator) -> Iterator[Array]:
    """Positions [time, rows], without end. Each pass cuts the text in other places."""
    while True:
        starts = random.permutation(np.arange(random.integers(_STEPS), n_words + _STEPS, _STEPS))
        starts = np.resize(starts, (math.ceil(len(starts) / _ROWS), _ROWS))
        for row in starts:
            yield (row + np.arange(_STEPS)[:, None]) % n_words


class _Optimiser:
    """Muon (Jordan and others, 2024) for layers' matrices, Adagrad for embeddings, else Adam."""

    def __init__(self, network: Network) -> None:
        self.embeddings, self.weights = network.embeddings, dense_weights(network)
        self.means = [np.zeros_like(weights) for weights in self.weights]
        self.squares = [np.zeros_like(weights) for weights in self.weights]
        self.row_squares = np.full(len(self.embeddings), 1e-3, np.float32)
        self.steps = 0

    def step(self, gradients: list[Array], rows: Array, d_vectors: Array, pace: float) -> None:
        self.steps += 1
        for weights, gradient, mean, square in zip(
            self.weights, gradients, self.means, self.squares, strict=True
        ):
            mean += (1 - _MOMENTUM) * (gradient - mean)
            if weights.ndim == 4 and weights.shape[2] > 1:
                direction = _orthogonalised(mean + (1 - _MOMENTUM) * (gradient - mean))
                weights -= pace * _MATRIX_RATE * (direction + _DECAY * weights)
            else:
                square += max(0.01, 1 / self.steps) * (gradient * gradient - square)
                weights -= pace * _VECTOR_RATE * mean / (np.sqrt(square) + 1e-6)
            weights.clip(-WEIGHT_LIMIT, WEIGHT_LIMIT, out=weights)
        d_vectors = d_vectors.reshape(-1, self.embeddings.shape[1])
        sizes = np.einsum("ij,ij->i", d_vectors, d_vectors) / d_vectors.shape[1]
        rate = pace * _EMBEDDING_RATE
        _adagrad(
            self.embeddings, self.row_squares, rows.reshape(len(sizes), -1), d_vectors, sizes, rate
        )


def _orthogonalised(matrices: Array) -> Array:
    """Tall matrices with their singular values moved near 1, by Newton-Schulz steps."""
    matrices = matrices / (np.linalg.norm(matrices, axis=(2, 3), keepdims=True) + 1e-12)
    for _ in range(4):
        gram = matrices.swapaxes(2, 3).copy() @ matrices
        matrices = 3.4445 * matrices + matrices @ (2.0315 * gram @ gram - 4.775 * gram)
    return matrices


@kernel
def _adagrad(
    embeddings: Array, squares: Array, rows: Array, gradients: Array, sizes: Array, rate: float
) -> None:
    """Move each word's `rows` against its gradient, whose mean square is in `sizes`."""
    for word in range(len(rows)):
        for row in rows[word]:
            squares[row] += sizes[word]
            step = np.float32(rate / math.sqrt(squares[row]))
            for column in range(embeddings.shape[1]):
                embeddings[row, column] -= step * gradients[word, column]
