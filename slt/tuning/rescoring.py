"""Tunes the second pass. Its candidates do not depend on its weights, so they are found once."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.core.engine import Constraints, Engine, KBestLists, Weights
from slt.core.errors import SltError
from slt.core.executor import Executor
from slt.core.lattice import Lattice
from slt.evaluation.formulas import Formula
from slt.model.translation import TranslationModel
from slt.rescoring.engine import MBR, Rescoring
from slt.tuning.decoding import Segments
from slt.tuning.loop import Loop, Trial
from slt.tuning.settings import TuningSettings
from slt.tuning.tuner import DevSet, Tuned, prepare, reported

_FIRST_PASS = "first pass"
_ROUNDS = 2
_MBR_SCALES = (0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0)  # over the first pass's `weight_scale`


@dataclass(frozen=True)
class _Remembering:
    """An `Engine` that decodes each batch once. The first pass is one feature, of weight 1."""

    first: Engine
    second: Rescoring
    batches: dict[tuple[int, ...], tuple[KBestLists, Array]] = field(default_factory=dict)

    @property
    def weights(self) -> Weights:
        return {_FIRST_PASS: 1.0, **self.second.weights}

    def with_weights(self, weights: Weights) -> "_Remembering":
        return replace(self, second=self.second.with_weights(_own(weights)))

    def decode(
        self,
        lattices: Sequence[Lattice],
        k: int = 1,
        constraints: Sequence[Constraints] | None = None,
    ) -> KBestLists:
        if (key := tuple(map(id, lattices))) not in self.batches:
            lists = self.first.decode(lattices, self.second.depth)
            self.batches[key] = _reduced(lists), self.second.values(lattices, lists)
        return self.second.choose(*self.batches[key], k)


def _own(weights: Weights) -> Weights:
    return {name: weight for name, weight in weights.items() if name != _FIRST_PASS}


def _reduced(lists: KBestLists) -> KBestLists:
    nothing = Ragged(np.zeros_like(lists.words.offsets), np.zeros(0, np.int32))
    first = lists.offsets, lists.scores, [_FIRST_PASS], lists.scores[:, None]
    return KBestLists(*first, lists.vocabulary, lists.words, nothing, nothing, nothing)


def tune_rescoring(
    model: TranslationModel,
    dev_sets: Sequence[DevSet],
    settings: TuningSettings,
    executor: Executor,
) -> tuple[Rescoring, Tuned]:
    """A second pass that translates the sets at least as well as the model's own does.

    The scorers' weights come first, and then the scale of the minimum-Bayes-risk choice, if on.
    """
    if not (given := model.rescoring):
        raise SltError("the model has no second pass to tune")
    if not dev_sets:
        raise SltError("tuning needs a development set")
    given.with_weights(dict.fromkeys(settings.only, 0.0))  # Refuses a name that it lacks.
    free = set(settings.only or given.weights)
    segments, engine = prepare(model, dev_sets, settings), _Remembering(model.engine(), given)
    executor = Executor(executor.threads)  # The lists are remembered in this process.
    formula = Formula(segments.references.metric.kind)

    def trial_of(second: Rescoring) -> Trial:
        return _trial(replace(engine, second=second), segments, executor)

    start, tuned = trial_of(given), given
    if free - {MBR}:
        rounds = replace(settings, k=max(given.depth, 2), iterations=_ROUNDS)
        plain = engine.with_weights({MBR: 0.0})
        _, found = Loop(plain, segments, rounds, executor, free - {MBR}, lambda weights: 1.0).run()
        tuned = given.with_weights({**_own(found.weights), MBR: given.weights[MBR]})
    if MBR in settings.only or (MBR in free and given.weights[MBR]):
        unit, tuned = model.system.weight_scale or 1.0, tuned.with_weights({MBR: 1.0})
        options = [replace(tuned, mbr_scale=scale / unit) for scale in _MBR_SCALES]
        tuned = options[_peak([formula.gain(trial_of(one).totals) for one in options])]
    end = trial_of(tuned)
    if formula.gain(end.totals) <= formula.gain(start.totals):
        tuned, end = given, start
    return tuned, reported(dev_sets, start, end, settings)


def _trial(engine: _Remembering, segments: Segments, executor: Executor) -> Trial:
    pool = segments.decode(engine, 1, executor, "Rescoring")
    return Trial(engine.second.weights, pool.statistics)


def _peak(gains: Sequence[float]) -> int:
    """Where the gains are highest, once each is averaged with its neighbours against noise."""
    return int(np.convolve(np.pad(gains, 1, "edge"), [1, 2, 1], "valid").argmax())
