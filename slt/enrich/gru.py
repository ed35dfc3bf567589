"""A bidirectional layer of gated recurrent units (Cho and others, 2014), and its gradient.

Arrays are float32. Inside a layer, the second direction runs over reversed time, so that one
step serves both. The gates are reset, update and candidate.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array


class Layer(NamedTuple):
    inputs: Array  # [direction, gate, input, unit]
    recurrent: Array  # [direction, gate, unit, unit]
    biases: Array  # [direction, gate, 1, unit]


class Trace(NamedTuple):
    """What the gradient needs from a run."""

    inputs: Array  # [direction, 1, time * rows, input]
    carried: Array  # [direction, time, rows, 1]
    before: Array  # [direction, time, rows, unit], the state that each step starts from
    gates: Array  # [direction, gate, time, rows, unit]
    recalled: Array  # like `before`, the state's share in the candidate


def run_layer(
    layer: Layer, inputs: Array, joined: Array, rounded: Callable[[Array], Array] = np.asarray
) -> tuple[Array, Trace]:
    """The states [time, rows, 2 * units] for `inputs` [time, rows, input].

    `joined` [time, rows] is false at a segment's first word: no state crosses to or from it.
    `rounded` is applied to a state before it enters a matrix product.
    """
    n_steps, n_rows, n_inputs = inputs.shape
    both = np.stack([inputs, inputs[::-1]]).reshape(2, 1, -1, n_inputs)
    carried = np.stack([joined, np.roll(joined, -1, 0)[::-1]])[..., None].astype(inputs.dtype)
    gates = both @ layer.inputs
    gates += layer.biases
    gates = gates.reshape(2, 3, n_steps, n_rows, -1)
    before, recalled, states = np.empty((3, *gates[:, 0].shape), inputs.dtype)
    state = np.zeros_like(states[:, 0])
    for step in range(n_steps):
        state = np.multiply(state, carried[:, step], out=before[:, step])
        shares = rounded(state)[:, None] @ layer.recurrent
        recalled[:, step] = shares[:, 2]
        switches, candidate = gates[:, :2, step], gates[:, 2, step]
        switches += shares[:, :2]
        np.tanh(switches, out=switches)  # (1 + tanh x) / 2 is the logistic function of 2x
        switches += 1
        switches *= 0.5
        candidate += switches[:, 0] * shares[:, 2]
        np.tanh(candidate, out=candidate)
        state = np.add(state, switches[:, 1] * (candidate - state), out=states[:, step])
    outputs = np.concatenate([states[0], states[1, ::-1]], axis=-1)
    return outputs, Trace(both, carried, before, gates, recalled)


def layer_gradient(layer: Layer, trace: Trace, d_outputs: Array) -> tuple[Layer, Array]:
    """The loss's gradient by the weights and by the inputs. It uses up `trace`."""
    _, _, n_steps, n_rows, n_units = trace.gates.shape
    d_states = np.stack([d_outputs[..., :n_units], d_outputs[::-1, :, n_units:]])
    back = np.ascontiguousarray(layer.recurrent.swapaxes(2, 3))
    d_state = np.zeros_like(d_states[:, 0])
    d_shares = np.empty_like(trace.gates)
    for step in reversed(range(n_steps)):
        gates, shares = trace.gates[:, :, step], d_shares[:, :, step]
        reset, update, candidate = gates.swapaxes(0, 1)
        d_state += d_states[:, step]
        passed = d_state * update
        d_state -= passed
        d_candidate = passed * (1 - candidate * candidate)
        np.multiply(d_candidate, reset, out=shares[:, 2])
        np.multiply(shares[:, 2], trace.recalled[:, step], out=shares[:, 0])
        np.multiply(passed, candidate - trace.before[:, step], out=shares[:, 1])
        shares[:, :2] *= 2 - 2 * gates[:, :2]
        gates[:, :2], gates[:, 2] = shares[:, :2], d_candidate
        d_state += (shares @ back).sum(axis=1)
        d_state *= trace.carried[:, step]
    d_gates = trace.gates.reshape(2, 3, -1, n_units)
    gradient = Layer(
        trace.inputs.swapaxes(2, 3) @ d_gates,
        trace.before.reshape(2, 1, -1, n_units).swapaxes(2, 3) @ d_shares.reshape(d_gates.shape),
        np.ones((1, n_steps * n_rows), d_gates.dtype) @ d_gates,
    )
    d_both = (d_gates @ layer.inputs.swapaxes(2, 3)).sum(axis=1).reshape(2, n_steps, n_rows, -1)
    return gradient, d_both[0] + d_both[1, ::-1]
