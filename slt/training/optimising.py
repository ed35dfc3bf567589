"""The last stages of training: all that needs a development set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from slt.core.executor import Executor
from slt.core.stored import Stored
from slt.model.translation import TranslationModel
from slt.rescoring.engine import Rescoring
from slt.training.job import Job
from slt.training.material import Material
from slt.training.rescoring import train_rescoring
from slt.training.settings import rescoring_settings
from slt.training.workspace import Workspace
from slt.tuning.rescoring import tune_rescoring
from slt.tuning.tuner import DevSet, TuningSettings, tune

Record = Mapping[str, Any]


@dataclass(frozen=True)
class Optimiser:
    job: Job
    sets: Sequence[DevSet]
    key: object
    """Equal for an equal untuned model and equal `sets`."""
    work: Workspace
    executor: Executor

    def tuned(
        self, model: TranslationModel, title: str = "Tuning"
    ) -> tuple[TranslationModel, Record]:
        def make() -> Stored:
            tuned = tune(model, self.sets, TuningSettings(seed=self.job.seed), self.executor)
            return Stored({"weights": dict(tuned.weights), "record": tuned.record()})

        found = self.work.stage(title, self.key, make).settings
        return replace(model, system=model.system.with_weights(found["weights"])), found["record"]

    def with_second_pass(
        self, model: TranslationModel, material: Material
    ) -> tuple[TranslationModel, Record]:
        """`material` is in spoken order."""

        def make() -> Stored:
            settings, seed = rescoring_settings(self.job.recipe), self.job.seed
            untuned = train_rescoring(material, settings, self.executor, seed)
            rescoring, tuned = tune_rescoring(
                replace(model, rescoring=untuned),
                self.sets,
                TuningSettings(seed=seed),
                self.executor,
            )
            return Stored({"record": tuned.record()}, parts={"rescoring": rescoring.store()})

        stored = self.work.stage("Learning the second pass", self.key, make)
        rescoring = Rescoring.restore(stored.parts["rescoring"])
        return replace(model, rescoring=rescoring), stored.settings["record"]
