"""A linear-chain CRF over hashed attributes, trained for likelihood by AdaGrad."""

import math
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, frozen
from slt.core.jit import kernel, subroutine

ABSENT = 0
"""An attribute that counts for nothing, for templates that hold for some items only."""

_EPOCHS = 4
_RATE = 0.05
_DAMPING = 0.5  # AdaGrad's first sum of squares; it keeps rare attributes from leaping
_NEGLIGIBLE = 0.005  # an error that is not worth an update
_MOST_BUCKETS = 1 << 21


class Crf(NamedTuple):
    weights: Array  # float32 [buckets, tags]; an attribute's low bits choose its bucket
    transitions: Array  # float32 [tag, next tag]

    def marginals(self, offsets: Array, attributes: Array) -> Array:
        """float64 [items, tags], for sequences with these attributes, uint32 [items, templates]."""
        marginals, factors = np.empty((2, len(attributes), len(self.transitions)))
        pairs = np.zeros(self.transitions.shape)
        links = np.exp(self.transitions, dtype=np.float64)
        inputs = frozen(self.weights), links, frozen(offsets), frozen(attributes)
        _fill_marginals(*inputs, factors, marginals, pairs)
        return marginals


@kernel
def _fill_marginals(
    weights: Array,
    links: Array,  # float64 [tag, next tag], the exponentials of the transitions
    offsets: Array,
    attributes: Array,
    factors: Array,  # float64 [items, tags], scratch
    marginals: Array,
    pairs: Array,  # float64 [tag, next tag], to which expected counts are added
) -> None:
    n_tags = len(links)
    for sequence in range(len(offsets) - 1):
        start, end = offsets[sequence], offsets[sequence + 1]
        # Forward. `factors` gets what reaches each tag from the item before.
        for item in range(start, end):
            total = 0.0
            for tag in range(n_tags):
                score, reaching = 0.0, 1.0 * (item == start)
                for attribute in attributes[item]:
                    score += weights[attribute & (len(weights) - 1), tag]
                for before in range(n_tags if item > start else 0):
                    reaching += marginals[item - 1, before] * links[before, tag]
                factors[item, tag] = reaching
                marginals[item, tag] = reaching * math.exp(score)
                total += marginals[item, tag]
            for tag in range(n_tags):
                marginals[item, tag] /= total
        # Backward: a tag's marginal is shared out as its forward mass came in.
        for item in range(end - 1, start, -1):
            for before in range(n_tags):
                total = 0.0
                for tag in range(n_tags):
                    share = marginals[item - 1, before] * links[before, tag] / factors[item, tag]
                    pairs[before, tag] += share * marginals[item, tag]
                    total += share * marginals[item, tag]
                marginals[item - 1, before] = total


def train_crf(offsets: Array, attributes: Array, tags: Array, n_tags: int) -> Crf:
    """Fit sequences of tagged items. The same items always give the same model."""
    n_buckets = min(1 << (4 * attributes.size).bit_length(), _MOST_BUCKETS)
    crf = Crf(*(np.zeros((rows, n_tags), np.float32) for rows in (n_buckets, n_tags)))
    squares = Crf(*(np.full_like(array, _DAMPING) for array in crf))
    scratch = *np.empty((2, len(tags), n_tags)), np.zeros((n_tags, n_tags))
    items = frozen(offsets), frozen(attributes), frozen(tags.astype(np.int8))
    random, links = np.random.default_rng(0), np.ones((n_tags, n_tags))
    for _ in range(_EPOCHS):
        order = random.permutation(len(offsets) - 1)
        _epoch(crf, squares, frozen(crf.weights), links, order, *items, *scratch)
    return crf


@kernel
def _epoch(
    crf: Crf,
    squares: Crf,  # the sum of each weight's squared gradients
    weights: Array,  # the CRF's own, read-only, so that `_fill_marginals` is compiled once
    links: Array,
    order: Array,
    offsets: Array,
    attributes: Array,
    tags: Array,
    factors: Array,
    marginals: Array,
    pairs: Array,
) -> None:
    for sequence in order:
        bounds = offsets[sequence : sequence + 2]
        _fill_marginals(weights, links, bounds, attributes, factors, marginals, pairs)
        for item in range(bounds[0], bounds[1]):
            if item > bounds[0]:
                pairs[tags[item - 1], tags[item]] -= 1
            for tag in range(len(links)):
                error = marginals[item, tag] - (tag == tags[item])
                if abs(error) > _NEGLIGIBLE:
                    for attribute in attributes[item]:
                        bucket = attribute & (len(weights) - 1)
                        if bucket != ABSENT:
                            _step(crf.weights, squares.weights, bucket, tag, error)
        for before in range(len(links)):
            for tag in range(len(links)):
                _step(crf.transitions, squares.transitions, before, tag, pairs[before, tag])
                links[before, tag] = math.exp(crf.transitions[before, tag])
                pairs[before, tag] = 0.0


@subroutine
def _step(weights: Array, squares: Array, row: int, tag: int, error: float) -> None:
    squares[row, tag] += error * error
    weights[row, tag] -= _RATE * error / math.sqrt(squares[row, tag])
