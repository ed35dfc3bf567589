"""The last stages of training: all that needs a development set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from slt.core.arrays import Array
from slt.core.stored import Stored
from slt.decoder.base import System
from slt.model.translation import TranslationModel
from slt.phrases.table import PhraseTable
from slt.rescoring.engine import Rescoring
from slt.training.basis import Basis
from slt.training.material import Material
from slt.training.rescoring import train_rescoring
from slt.training.settings import rescoring_settings, sparse_settings
from slt.training.sparse import learn_sparse
from slt.training.systems import SystemMaker
from slt.tuning.rescoring import tune_rescoring
from slt.tuning.tuner import DevSet, TuningSettings, tune

Records = dict[str, Any]
"""What each step achieved, for a model's manifest."""

_LISTED_FEATURES = 30


@dataclass(frozen=True)
class Optimiser:
    maker: SystemMaker
    basis: Basis
    spoken: Material
    """The basis's material, in spoken order."""
    sets: Sequence[DevSet]
    key: object
    """Equal for an equal untuned model and equal `sets`."""

    def optimised(self, model: TranslationModel, seed: int) -> tuple[TranslationModel, Records]:
        """`seed` is that of the last tuning of each pass."""
        job, records = self.maker.job, Records()
        if job.recipe.sparse != "none":
            model, _ = self._tuned(model, job.seed, "Tuning the dense features")
            model, records["sparse"] = self._with_sparse(model)
        model, records["tuning"] = self._tuned(model, seed, "Tuning")
        if job.recipe.has_second_pass:
            model, records["rescoring_tuning"] = self._with_second_pass(model, seed)
        return model, records

    def _tuned(
        self, model: TranslationModel, seed: int, title: str
    ) -> tuple[TranslationModel, Records]:
        def make() -> Stored:
            tuned = tune(model, self.sets, TuningSettings(seed=seed), self.maker.executor)
            return Stored({"weights": dict(tuned.weights), "record": tuned.record()})

        found = self.maker.stage(title, (self.key, seed), make).settings
        return replace(model, system=model.system.with_weights(found["weights"])), found["record"]

    def _with_sparse(self, model: TranslationModel) -> tuple[TranslationModel, Records]:
        maker, system = self.maker, model.system
        basis = self.basis.take(np.flatnonzero(self.basis.selected))
        classes = basis.both_classes()

        def without(pairs: Array, folder: Path) -> System:
            return maker.stand_in(basis.take(pairs), folder)

        def make() -> Stored:
            settings = sparse_settings(maker.job)
            learnt = learn_sparse(
                model,
                self.sets,
                basis.material,
                settings,
                maker.executor,
                maker.scratch,
                classes,
                without,
            )
            listing = learnt.listing
            record = {
                "features": len(listing.names),
                "strongest": listing.strongest(_LISTED_FEATURES),
            }
            found = {"weights": dict(learnt.system.weights), "record": record}
            return Stored(found, parts={"table": learnt.system.table.store()})

        stored = maker.stage("Learning sparse features", self.key, make)
        system = system.with_table(PhraseTable.restore(stored.parts["table"]))
        system = system.with_weights(stored.settings["weights"])
        return replace(model, system=system), stored.settings["record"]

    def _with_second_pass(
        self, model: TranslationModel, seed: int
    ) -> tuple[TranslationModel, Records]:
        job, stage, executor = self.maker.job, self.maker.stage, self.maker.executor
        settings = rescoring_settings(job.recipe)

        def learn() -> Stored:
            return train_rescoring(self.spoken, settings, executor, job.seed).store()

        def make() -> Stored:
            untuned = replace(model, rescoring=Rescoring.restore(learnt))
            rescoring, tuned = tune_rescoring(
                untuned, self.sets, TuningSettings(seed=seed), executor
            )
            return Stored({"settings": rescoring.settings, "record": tuned.record()})

        learnt = stage("Learning the second pass", (self.key, settings), learn)
        found = stage("Tuning the second pass", (self.key, settings, seed), make).settings
        rescoring = Rescoring.restore(replace(learnt, settings=learnt.settings | found["settings"]))
        return replace(model, rescoring=rescoring), found["record"]
