"""Maximum expected BLEU training (He and Deng 2012) by RPROP (Wuebker et al. 2015)."""

from collections.abc import Sequence
from functools import partial
from math import exp

import numpy as np

from slt.core.arrays import Array
from slt.core.executor import Executor
from slt.core.jit import kernel
from slt.core.progress import task
from slt.tuning.sparse.settings import ExpectedBleuSettings
from slt.tuning.sparse.shards import Scratch, Shard, pull_list, push_rule, score_list, weigh_rule

_FIRST_STEP, _LARGEST_STEP = 0.02, 0.5
_FASTER, _SLOWER = np.float32(1.2), np.float32(0.5)


def maximise_expected_bleu(
    shards: Sequence[Shard], size: int, settings: ExpectedBleuSettings, executor: Executor
) -> Array:
    """Each weight has its own step, which grows while its gradient keeps its sign."""
    weights, last = np.zeros((2, size), np.float32)
    steps = np.full(size, _FIRST_STEP, np.float32)
    with task("Maximising expected BLEU", settings.iterations) as advance:
        for _ in range(settings.iterations):
            total = -np.float32(settings.regularisation) * weights
            for part in executor.map(partial(gradient, weights), shards):
                total += part
            signs = np.sign(total)
            steps[signs * last > 0] *= _FASTER
            steps[turned := signs * last < 0] *= _SLOWER
            last = np.where(turned, np.float32(0), signs)
            weights += last * np.minimum(steps, _LARGEST_STEP, out=steps)
            advance(1)
    return weights


def gradient(weights: Array, shard: Shard) -> Array:
    """Of the sum of the lists' expected rewards."""
    scratch, result = shard.scratch(), np.zeros_like(weights)
    _gradient(shard, weights, scratch, np.zeros_like(scratch.rules), result)
    return result


@kernel
def _gradient(shard: Shard, weights: Array, scratch: Scratch, pulled: Array, result: Array) -> None:
    decoded, pulls = shard.decoded, scratch.pulls
    for rule in range(len(pulled)):
        weigh_rule(shard, rule, weights, scratch.rules[rule])
    for number in range(len(decoded.lists) - 1):
        rewards = decoded.rewards[decoded.lists[number] : decoded.lists[number + 1]]
        score_list(decoded, number, scratch.rules, scratch.scores)
        top, mass, expected = -np.inf, 0.0, 0.0
        for score in scratch.scores[: len(rewards)]:
            top = max(top, score)
        for rank in range(len(rewards)):
            pulls[rank] = exp(scratch.scores[rank] - top)
            mass += pulls[rank]
            expected += pulls[rank] * rewards[rank]
        for rank in range(len(rewards)):
            pulls[rank] *= (rewards[rank] - expected / mass) / mass
        pull_list(decoded, number, pulls, pulled)
    for rule in range(len(pulled)):
        push_rule(shard, rule, pulled[rule], result)
