from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from slt.core.arrays import offsets_of
from slt.core.vocabulary import Vocabulary
from slt.enrich.gru import Layer, run_layer
from slt.enrich.network import Network, embedding_rows, evidence_of
from slt.enrich.network_training import dense_weights, initial_network, loss_gradient


def textbook_states(layer, direction, inputs):
    state = np.zeros(layer.recurrent.shape[-1])
    for vector in inputs:
        given = vector @ layer.inputs[direction] + layer.biases[direction, :, 0]
        recalled = state @ layer.recurrent[direction]
        reset, update = 1 / (1 + np.exp(-2 * (given + recalled)[:2]))
        state = (1 - update) * state + update * np.tanh(given[2] + reset * recalled[2])
        yield state


def test_a_layer_runs_both_ways_within_each_segment():
    random = np.random.default_rng(0)
    layer = Layer(*(random.normal(size=(2, 3, n, 4)) for n in (5, 4, 1)))
    inputs, joined = random.normal(size=(7, 1, 5)), np.arange(7)[:, None] != 3
    found = run_layer(layer, inputs, joined)[0][:, 0]
    for span in slice(0, 3), slice(3, 7):
        forward = list(textbook_states(layer, 0, inputs[span, 0]))
        backward = list(textbook_states(layer, 1, inputs[span, 0][::-1]))[::-1]
        np.testing.assert_allclose(found[span], np.hstack([forward, backward]), atol=1e-3)


def test_gradients_equal_finite_differences():
    random = np.random.default_rng(0)
    network = initial_network(Vocabulary(), 8, 64, random)
    layers = [Layer(*(weights.astype(float) for weights in layer)) for layer in network.layers]
    network = replace(
        network, layers=layers, output=network.output.astype(float), output_biases=np.zeros(4)
    )
    inputs = random.normal(size=(6, 3, layers[0].inputs.shape[2]))
    inputs[..., -1] = random.random((6, 3)) < 0.3
    marks = random.integers(4, size=(6, 3))
    loss, gradients, d_inputs = loss_gradient(network, inputs, marks)
    arrays = [*dense_weights(network), inputs[..., :-1]]
    for array, gradient in zip(arrays, [*gradients, d_inputs[..., :-1]], strict=True):
        nudge = 1e-8 * random.normal(size=array.shape)
        array += nudge
        before, loss = loss, loss_gradient(network, inputs, marks)[0]
        assert loss - before == pytest.approx((nudge * gradient).sum(), rel=1e-3)


def test_a_segment_gets_the_same_bits_in_any_batch():
    random = np.random.default_rng(0)
    words = list("abcdef")
    network = initial_network(Vocabulary(words[:4]), 8, 64, random)
    network.embeddings[:] = random.normal(size=network.embeddings.shape)
    network = Network.restore(network.rounded().store())
    rows = embedding_rows(network.lexicon, words, np.arange(6))
    offsets = offsets_of([0, 1, 50, *random.integers(12, size=200)])
    text = random.integers(6, size=offsets[-1])
    evidence = evidence_of(random.random((2, len(text), 4)), offsets)
    together = network.probabilities(rows, text, evidence, offsets)
    for start, end in pairwise(offsets[:20]):
        alone = text[start:end], evidence[start:end], np.array([0, end - start])
        assert np.array_equal(network.probabilities(rows, *alone), together[start:end])
