"""Online pairwise ranking on shards, with l1/l2 selection (Simianer, Riezler and Dyer 2012)."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from slt.core.arrays import Array
from slt.core.executor import Executor
from slt.core.jit import inline, kernel
from slt.core.progress import task
from slt.tuning.sparse.settings import RankingSettings
from slt.tuning.sparse.shards import Scratch, Shard, pull_list, push_rule, score_list, weigh_rule


def rank_pairs(
    shards: Sequence[Shard], size: int, settings: RankingSettings, executor: Executor
) -> Array:
    """In each epoch every shard learns on its own, from the mixed weights of the one before."""
    random, weights = np.random.default_rng(settings.seed), np.zeros(size, np.float32)
    with task("Ranking pairs of translations", settings.epochs) as advance:
        for _ in range(settings.epochs):
            jobs = [(shard, random.permutation(len(shard.decoded.lists) - 1)) for shard in shards]
            learnt = executor.map(partial(learn_epoch, weights, settings), jobs)
            weights = mixed(learnt, size, settings.features)
            advance(1)
    return weights


def mixed(learnt: Iterable[Array], size: int, most: int) -> Array:
    """The shards' mean, for the `most` features whose weights have the greatest l2 norm."""
    (sums, squares), count = np.zeros((2, size), np.float32), 0
    for weights in learnt:
        sums += weights
        squares += weights**2
        count += 1
    if most < size:
        sums[np.argpartition(-squares, most)[most:]] = 0
    return sums / np.float32(count)


def learn_epoch(start: Array, settings: RankingSettings, job: tuple[Shard, Array]) -> Array:
    """The weights after one visit to each of a shard's lists, in the given order."""
    (shard, order), weights = job, start.copy()
    _learn(shard, order, float(settings.rate), float(settings.margin), shard.scratch(), weights)
    return weights


@kernel
def _learn(
    shard: Shard, order: Array, rate: float, margin: float, scratch: Scratch, weights: Array
) -> None:
    decoded = shard.decoded
    for number in order:
        first, end = decoded.rules.offsets[number], decoded.rules.offsets[number + 1]
        for rule in decoded.rules.values[first:end]:
            weigh_rule(shard, rule, weights, scratch.rules[rule])
        score_list(decoded, number, scratch.rules, scratch.scores)
        rewards = decoded.rewards[decoded.lists[number] : decoded.lists[number + 1]]
        _pull_pairs(rewards, scratch.scores, rate, margin, scratch.pulls)
        for rule in decoded.rules.values[first:end]:
            scratch.rules[rule] = 0.0
        pull_list(decoded, number, scratch.pulls, scratch.rules)
        for rule in decoded.rules.values[first:end]:
            push_rule(shard, rule, scratch.rules[rule], weights)


@inline
def _pull_pairs(rewards: Array, scores: Array, rate: float, margin: float, pulls: Array) -> None:
    """A perceptron's update, by what is at stake, for each pair that lacks the margin."""
    size = len(rewards)
    for one in range(size):
        pull = 0.0
        for other in range(size):
            stake, lead = rewards[one] - rewards[other], scores[one] - scores[other]
            pull += stake * (stake * lead < margin * abs(stake))
        pulls[one] = rate * pull / size**2
