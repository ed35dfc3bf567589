"""Tunes one of a model folder's engines, and saves its weights there."""

from collections.abc import Sequence

from slt.core.executor import Executor
from slt.model.model import Model, save_weights
from slt.model.networks import save_tuned_weights
from slt.model.neural_routes import NeuralRoute, TwoPassRoute
from slt.model.routes import Options, chosen_engine
from slt.tuning.networks import tune_route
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
        if route:
            tuned = tune_route(route, dev_sets, self._settings, self._executor)
            if better := tuned.weights != route.weights:
                save_tuned_weights(model, self._engine, tuned.weights, tuned.record())
        else:
            tuned = tune(model.translation, dev_sets, self._settings, self._executor)
            if better := tuned.weights != model.translation.system.weights:
                save_weights(model, tuned.weights, tuned.record())
        return better
