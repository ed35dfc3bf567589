"""Tunes one of a model folder's engines, and saves its weights there."""

from collections.abc import Sequence
from dataclasses import replace

from slt.core.executor import Executor
from slt.model.model import Model, save_weights
from slt.model.networks import save_tuned_weights
from slt.model.neural_routes import NeuralRoute, TwoPassRoute
from slt.model.rescoring import save_rescoring
from slt.model.routes import Options, chosen_engine
from slt.tuning.networks import tune_route
from slt.tuning.rescoring import tune_rescoring
from slt.tuning.settings import TuningSettings
from slt.tuning.tuner import DevSet, tune


class Tuning:
    """By default it tunes the engine that translates by default."""

    def __init__(
        self, model: Model, engine: str | None, settings: TuningSettings, executor: Executor
    ) -> None:
        self._model, self._settings, self._executor = model, settings, executor
        self._engine = chosen_engine(model, engine)
        options = Options(asr_nbest=settings.asr_nbest, threads=executor.threads)
        self._route: NeuralRoute | TwoPassRoute | None = None
        if self._engine == "neural":
            self._route = NeuralRoute(model, options)
        elif self._engine != "phrase":
            self._route = TwoPassRoute(model, options, self._engine)
        self.source_language = (self._route or model.translation).source.language

    def run(self, dev_sets: Sequence[DevSet]) -> bool:
        """Whether better weights were found."""
        model, route = self._model, self._route
        if not route:
            return self._tune_passes(dev_sets)
        tuned = tune_route(route, dev_sets, self._settings, self._executor)
        if better := tuned.weights != route.weights:
            save_tuned_weights(model, self._engine, tuned.weights, tuned.record())
        return better

    def _tune_passes(self, dev_sets: Sequence[DevSet]) -> bool:
        """The first pass and then the second. Nothing is saved until both are tuned."""
        old = new = self._model.translation
        only, executor = self._settings.only, self._executor
        old.whole_engine().with_weights(dict.fromkeys(only, 0.0))  # Refuses an unknown name.
        first_names = tuple(name for name in only if name in old.system.weights)
        second_names = tuple(name for name in only if name not in first_names)
        if first_names or not only:
            first = tune(old, dev_sets, replace(self._settings, only=first_names), executor)
            new = replace(old, system=old.system.with_weights(first.weights))
        better = new.system.weights != old.system.weights
        if old.rescoring and (second_names or not only):
            settings = replace(self._settings, only=second_names)
            rescoring, second = tune_rescoring(new, dev_sets, settings, executor)
            if rescoring.settings != old.rescoring.settings:
                save_rescoring(self._model, rescoring, second.record())
                better = True
        if new.system.weights != old.system.weights:
            save_weights(self._model, first.weights, first.record())
        return better
