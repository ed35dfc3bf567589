"""A bidirectional layer of gated recurrent units (Cho and others, 2014), and its gradient.

Arrays are float32. Inside a layer, the second direction runs over reversed time, so that one
step serves both. The gates are reset, update and candidate.
"""

from typing import Any, NamedTuple

import numpy as np

from slt.core.arrays import Array, frozen
from slt.core.jit import inline, kernel

_HALF, _SATURATED = np.float32(0.5), np.float32(4.97)
_ODD = tuple(map(np.float32, [378, 17325, 135135]))
_EVEN = tuple(map(np.float32, [28, 3150, 62370, 135135]))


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


def run_layer(layer: Layer, inputs: Array, joined: Array, grid: int = 0) -> tuple[Array, Trace]:
    """The states [time, rows, 2 * units] for `inputs` [time, rows, input].

    `joined` [time, rows] is false at a segment's first word: no state crosses to or from it.
    With a `grid`, states are rounded to multiples of its inverse.
    """
    n_steps, n_rows, n_inputs = inputs.shape
    both = np.stack([inputs, inputs[::-1]]).reshape(2, 1, -1, n_inputs)
    carried = np.stack([joined, np.roll(joined, -1, 0)[::-1]])[..., None].astype(inputs.dtype)
    gates = (both @ layer.inputs).reshape(2, 3, n_steps, n_rows, -1)
    before, recalled = np.empty((2, *gates[:, 0].shape), inputs.dtype)
    before[:, 0] = 0
    trace = Trace(both, carried, before, gates, recalled)
    outputs = np.empty((n_steps, n_rows, 2, gates.shape[-1]), inputs.dtype)
    biases = frozen(layer.biases)
    for step in range(n_steps):
        _step(trace, step, before[:, step, None] @ layer.recurrent, biases, grid, outputs)
    return outputs.reshape(n_steps, n_rows, -1), trace


@kernel
def _step(trace: Trace, step: int, shares: Array, biases: Array, grid: int, outputs: Array) -> None:
    """Turn the inputs' shares in the gates, and the states' `shares`, into gates and new states.

    Each loop touches few arrays, so that it compiles to vector instructions.
    """
    gates, scale = trace.gates, np.float32(grid)
    n_steps, n_rows, _, n_units = outputs.shape
    for side in range(2):
        for row in range(n_rows):
            for gate in range(2):  # (1 + tanh x) / 2 is the logistic function of 2x.
                switch, share = gates[side, gate, step, row], shares[side, gate, row]
                for u in range(n_units):
                    total = switch[u] + share[u] + biases[side, gate, 0, u]
                    switch[u] = _HALF + _HALF * _tanh(total)
            reset, update = gates[side, 0, step, row], gates[side, 1, step, row]
            candidate, recalled = gates[side, 2, step, row], trace.recalled[side, step, row]
            for u in range(n_units):
                recalled[u] = shares[side, 2, row, u]
            for u in range(n_units):
                candidate[u] = _tanh(candidate[u] + reset[u] * recalled[u] + biases[side, 2, 0, u])
            old = trace.before[side, step, row]
            new = outputs[n_steps - 1 - step if side else step, row, side]
            for u in range(n_units):
                state = old[u] + update[u] * (candidate[u] - old[u])
                new[u] = np.rint(state * scale) / scale if grid else state
            if step + 1 < n_steps:
                kept, carried = (
                    trace.before[side, step + 1, row],
                    trace.carried[side, step + 1, row, 0],
                )
                for u in range(n_units):
                    kept[u] = new[u] * carried


@inline
def _tanh(x: Any) -> Any:
    """A Padé approximant, within 1e-4."""
    x = min(max(x, -_SATURATED), _SATURATED)
    square = x * x
    odd = ((square + _ODD[0]) * square + _ODD[1]) * square + _ODD[2]
    return x * odd / (((_EVEN[0] * square + _EVEN[1]) * square + _EVEN[2]) * square + _EVEN[3])


def layer_gradient(layer: Layer, trace: Trace, d_outputs: Array) -> tuple[Layer, Array]:
    """The loss's gradient by the weights and by the inputs. It uses up `trace`."""
    _, _, n_steps, n_rows, n_units = trace.gates.shape
    back = np.ascontiguousarray(layer.recurrent.swapaxes(2, 3))
    d_outputs = np.ascontiguousarray(d_outputs).reshape(n_steps, n_rows, 2, n_units)
    d_state = np.zeros_like(trace.before[:, 0])
    d_shares = np.empty_like(trace.gates)
    returned = np.zeros_like(trace.gates[:, :, 0])
    for step in reversed(range(n_steps)):
        _step_back(trace, step, d_outputs, returned, d_state, d_shares)
        np.matmul(d_shares[:, :, step], back, out=returned)
    d_gates = trace.gates.reshape(2, 3, -1, n_units)
    gradient = Layer(
        trace.inputs.swapaxes(2, 3) @ d_gates,
        trace.before.reshape(2, 1, -1, n_units).swapaxes(2, 3) @ d_shares.reshape(d_gates.shape),
        np.ones((1, n_steps * n_rows), d_gates.dtype) @ d_gates,
    )
    d_both = (d_gates @ layer.inputs.swapaxes(2, 3)).sum(axis=1).reshape(2, n_steps, n_rows, -1)
    return gradient, d_both[0] + d_both[1, ::-1]


@kernel
def _step_back(
    trace: Trace, step: int, d_outputs: Array, returned: Array, d_state: Array, d_shares: Array
) -> None:
    """Turn a step's gates into their gradients, and fill in those of the states' shares.

    From the step after it come `d_state` [direction, rows, unit], which bypassed the gates, and
    `returned` [direction, gate, rows, unit], which went through them.
    """
    gates = trace.gates
    n_steps, n_rows, _, n_units = d_outputs.shape
    for side in range(2):
        for row in range(n_rows):
            d, given = (
                d_state[side, row],
                d_outputs[n_steps - 1 - step if side else step, row, side],
            )
            carried = trace.carried[side, min(step + 1, n_steps - 1), row, 0]
            for gate in range(3):
                through = returned[side, gate, row]
                for u in range(n_units):
                    d[u] += through[u]
            for u in range(n_units):
                d[u] = d[u] * carried + given[u]
            reset, update = gates[side, 0, step, row], gates[side, 1, step, row]
            candidate, old = gates[side, 2, step, row], trace.before[side, step, row]
            d_reset, d_update = d_shares[side, 0, step, row], d_shares[side, 1, step, row]
            d_recalled, recalled = d_shares[side, 2, step, row], trace.recalled[side, step, row]
            for u in range(n_units):
                d_update[u] = d[u] * (candidate[u] - old[u]) * _slope(update[u])
            for u in range(n_units):
                passed = d[u] * update[u]
                d[u] -= passed
                candidate[u] = passed - passed * candidate[u] * candidate[u]
            for u in range(n_units):
                d_recalled[u] = candidate[u] * reset[u]
            for u in range(n_units):
                reset[u] = d_reset[u] = candidate[u] * recalled[u] * _slope(reset[u])
            for u in range(n_units):
                update[u] = d_update[u]


@inline
def _slope(switch: Any) -> Any:
    """The derivative of a gate that has this value."""
    return (switch - switch * switch) / _HALF
