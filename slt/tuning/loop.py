"""Decode, merge, optimise, and again. It needs nothing of an engine but the `Engine` contract."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np

from slt.core.arrays import Array
from slt.core.engine import Engine, Weights
from slt.core.executor import Executor
from slt.core.progress import log, task
from slt.evaluation.formulas import Formula
from slt.evaluation.metrics import length_ratio
from slt.tuning.decoding import Segments
from slt.tuning.mert import mert
from slt.tuning.mira import mira
from slt.tuning.pool import Pool
from slt.tuning.pro import pro
from slt.tuning.problem import Optimiser, Problem
from slt.tuning.risk import risk
from slt.tuning.settings import TuningSettings

_OPTIMISERS: dict[str, Optimiser] = {"mira": mira, "mert": mert, "pro": pro, "risk": risk}


@dataclass(frozen=True)
class Trial:
    """Weights, and the statistics [segments, statistics] of the translations that they gave."""

    weights: Weights
    statistics: Array

    @property
    def totals(self) -> Array:
        return self.statistics.sum(axis=0, dtype=np.float64)


@dataclass(frozen=True)
class Loop:
    engine: Engine
    segments: Segments
    settings: TuningSettings
    executor: Executor
    free: Collection[str]
    """The features whose weights may change."""
    scale_of: Callable[[Weights], float]
    """The size of some weights. Tuning keeps it, so those that it leaves keep their meaning."""
    hasty: Engine | None = None
    """The engine with a narrower search, to make the rounds' lists."""

    def run(self, first_guess: Weights | None = None) -> tuple[Trial, Trial]:
        """The engine's own weights, and tuned ones that translate no worse.

        `first_guess` changes some weights for the first round, to bring candidates into the lists
        that the engine's own would never show.
        """
        start = self._try(self.engine.weights, "Translating with the starting weights")
        rounds, proposals = self._rounds({**start.weights, **(first_guess or {})})
        if not proposals:
            return start, start
        metric = Formula(self.segments.references.metric.kind)
        best_round = max(rounds, key=lambda trial: metric.gain(trial.totals))
        for weights in (self._mean(proposals[len(proposals) // 2 :]), best_round.weights):
            trial = self._try(weights, "Translating with the tuned weights")
            if metric.gain(trial.totals) > metric.gain(start.totals):
                return start, trial
        return start, start

    def _try(self, weights: Weights, title: str) -> Trial:
        pool = self.segments.decode(self.engine.with_weights(weights), 1, self.executor, title)
        return Trial(dict(weights), pool.statistics)

    def _rounds(self, weights: Weights) -> tuple[list[Trial], list[Weights]]:
        """What each round decoded with, and the weights that it proposed."""
        settings, metric = self.settings, self.segments.references.metric
        random = np.random.default_rng(settings.seed)
        rounds, proposals, pool = [], [], None
        for number in range(1, settings.iterations + 1):
            title = f"Round {number} of {settings.iterations}"
            engine = (self.hasty or self.engine).with_weights(weights)
            lists = self.segments.decode(engine, settings.k, self.executor, f"{title}: translating")
            rounds.append(Trial(weights, lists.statistics[lists.offsets[:-1]]))
            known = 0 if pool is None else len(pool.features)
            pool = lists if pool is None else pool.merged(lists)
            totals = rounds[-1].totals
            log.info(
                f"{title}: {metric.title} {metric.score(totals):.2f}, "
                f"length ratio {length_ratio(totals):.3f}, {len(pool.features):,} candidates"
            )
            with task(f"{title}: optimising"):
                proposal = self._optimise(pool, weights, random)
            if proposal is None:
                log.info("The candidates do not differ in any feature that is being tuned.")
                break
            proposals.append(weights := proposal)
            if len(pool.features) == known and number > settings.iterations // 2:
                break
        return rounds, proposals

    def _optimise(
        self, pool: Pool, weights: Weights, random: np.random.Generator
    ) -> Weights | None:
        names, old, steps = list(weights), np.array(list(weights.values())), pool.steps()
        is_free = np.array([name in self.free for name in names]) & (steps > 0)
        if not is_free.any():
            return None
        # A held weight that is out of all proportion is a ban, which says nothing about scale.
        effects = abs(old) * steps
        is_ban = ~is_free & (
            effects > 10 * np.median(effects[effects > 0]) if effects.any() else False
        )
        size = effects[~is_ban].sum() or 1.0
        formula = Formula(self.segments.references.metric.kind, float(self.settings.length_doubt))
        units = np.divide(1.0, steps, out=np.zeros_like(steps), where=is_free)
        prior = np.array([self.engine.weights[name] for name in names])
        problem = Problem(pool, formula, old / size, units, random, self.executor, prior)
        new = np.where(is_free, size * _OPTIMISERS[self.settings.optimiser](problem), old)
        if not effects[~is_free & ~is_ban].any():  # Otherwise the held weights set the scale.
            moved = {name: float(new[at]) for at, name in enumerate(names) if is_free[at]}
            before, after = (
                self.scale_of({name: weights[name] for name in moved}),
                self.scale_of(moved),
            )
            new[is_free] *= before / after if before and after else 1.0
        return dict(zip(names, new.tolist(), strict=True))

    @staticmethod
    def _mean(proposals: list[Weights]) -> Weights:
        # As offsets from the first, so that a weight that never changed is not even rounded.
        return {
            name: weight + sum(other[name] - weight for other in proposals) / len(proposals)
            for name, weight in proposals[0].items()
        }
