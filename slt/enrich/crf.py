"""A linear-chain CRF over numbered attributes: trained by CRFsuite, kept and decoded as arrays."""

import tempfile
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, frozen
from slt.core.jit import inline, kernel

_ITERATIONS = 40


class Crf(NamedTuple):
    attributes: Array  # uint64 [attributes], sorted
    weights: Array  # float32 [attributes, tags]
    transitions: Array  # float32 [tag, next tag]

    def tag(self, offsets: Array, attributes: Array) -> Array:
        """The best tags (int8 [items]) of sequences with these attributes [items, templates]."""
        shape = len(attributes), len(self.transitions)
        tags = np.empty(len(attributes), np.int8)
        known, weights, transitions = map(frozen, self)
        items = frozen(offsets), frozen(attributes)
        _viterbi(known, weights, transitions, *items, np.zeros(shape), tags)
        return tags


@kernel
def _viterbi(
    known: Array,
    weights: Array,
    transitions: Array,
    offsets: Array,
    attributes: Array,
    scores: Array,  # float64 [items, tags], zeroed; becomes the best score of a path to each
    tags: Array,
) -> None:
    n_tags = len(transitions)
    for sequence in range(len(offsets) - 1):
        start, end = offsets[sequence], offsets[sequence + 1]
        for item in range(start, end):
            if item > start:
                for tag in range(n_tags):
                    before = _best(scores[item - 1], transitions[:, tag], 1.0)
                    scores[item, tag] = scores[item - 1, before] + transitions[before, tag]
            for attribute in attributes[item]:
                row = _find(known, attribute)
                if row >= 0:
                    for tag in range(n_tags):
                        scores[item, tag] += weights[row, tag]
        following = 0
        for item in range(end - 1, start - 1, -1):
            following = _best(scores[item], transitions[:, following], 1.0 * (item < end - 1))
            tags[item] = following


@inline
def _best(scores: Array, transitions: Array, factor: float) -> int:
    """The first tag with the highest `scores + factor * transitions`."""
    best = 0
    for tag in range(1, len(scores)):
        if scores[tag] + factor * transitions[tag] > scores[best] + factor * transitions[best]:
            best = tag
    return best


@inline
def _find(known: Array, attribute: int) -> int:
    low, high = 0, len(known)
    while low < high:
        middle = (low + high) // 2
        if known[middle] < attribute:
            low = middle + 1
        else:
            high = middle
    return low if low < len(known) and known[low] == attribute else -1


def train_crf(offsets: Array, attributes: Array, tags: Array, n_tags: int) -> Crf:
    """Fit sequences of tagged items, as `Crf.tag` takes and gives them."""
    import pycrfsuite

    known, numbers, counts = np.unique(attributes, return_inverse=True, return_counts=True)
    weights = np.zeros((len(known), n_tags), np.float32)
    transitions = np.zeros((n_tags, n_tags), np.float32)
    if len(tags):
        # Not the perceptron: CRFsuite shuffles for it with C's `rand`, which we cannot seed.
        settings = {"c1": 0.2, "c2": 0.1, "max_iterations": _ITERATIONS}
        trainer = pycrfsuite.Trainer("lbfgs", settings, verbose=False)
        names = np.array([b"%d" % n if c > 1 else b"" for n, c in enumerate(counts)], object)
        items = names[numbers.reshape(attributes.shape)]
        labels = list(map(str, tags.tolist()))
        for start, end in pairwise(offsets.tolist()):
            rows = [list(filter(None, row)) for row in items[start:end].tolist()]
            trainer.append(rows, labels[start:end])
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder) / "model.crfsuite")
            trainer.train(path)
            tagger = pycrfsuite.Tagger()
            with tagger.open(path):
                learned = tagger.info()
        for (attribute, tag), weight in learned.state_features.items():
            weights[int(attribute), int(tag)] = weight
        for (tag, following), weight in learned.transitions.items():
            transitions[int(tag), int(following)] = weight
    used = weights.any(axis=1)
    return Crf(known[used], weights[used], transitions)
