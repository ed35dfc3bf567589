"""A phrase-based system: the components that the search reads, and their weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isfinite

from slt.core.arrays import Array, frozen
from slt.core.engine import Weights
from slt.core.errors import SltError
from slt.core.lattice import ASR
from slt.core.stored import Stored
from slt.decoder.features import distortion, phrase, recogniser, reordering
from slt.decoder.features.language_model import score_phrases
from slt.lm.model import NgramModel
from slt.phrases.table import PhraseTable

# Moses's untuned weights. All other features start at 0.
_STARTING_WEIGHTS = {"word_penalty": -1.0, "phrase_penalty": 0.2, "unknown_words": 1.0}
_STARTING_WEIGHTS |= dict.fromkeys((distortion.NAME, *reordering.NAMES), 0.3)
_TABLE_WEIGHT, _LANGUAGE_MODEL_WEIGHT = 0.2, 0.5

_ASR_SHARE = 0.6
"""An untuned recogniser weight, as a share of `weight_scale`.

From 0.3 to 0.6, BLEU is the same on Fisher lattices and on combined recognisers; the higher share
keeps more of the words that were heard clearly."""


@dataclass(frozen=True)
class TargetModel:
    """A language model, with its scores for the target phrases of one table."""

    name: str
    ngrams: NgramModel
    steps: Array

    @classmethod
    def build(cls, name: str, ngrams: NgramModel, table: PhraseTable) -> "TargetModel":
        ids, targets = ngrams.encode(table.target_vocabulary.words), table.rows.targets
        steps = score_phrases(ngrams.table, targets._replace(values=ids[targets.values]))
        return cls(name, ngrams, steps)


@dataclass(frozen=True)
class PhraseSystem:
    table: PhraseTable
    language_models: Sequence[TargetModel]
    weights: Weights
    """One for each feature, in the order of the feature vector."""
    distortion_limit: int | None = 6
    table_limit: int | None = 20
    """How many translations of a source phrase are tried."""

    def __post_init__(self) -> None:
        # These can be edited in a manifest, and the search indexes by them without checking.
        for limit, least in ((self.distortion_limit, 0), (self.table_limit, 1)):
            if limit is not None and not (isinstance(limit, int) and least <= limit < 1 << 20):
                raise ValueError(f"{limit!r} cannot be a limit")
        if len(self.weights) != len(
            _feature_names(self.table, [m.name for m in self.language_models])
        ):
            raise ValueError("two features have the same name")
        if (
            not self.language_models
            or len(self.table.score_names) != self.table.rows.scores.shape[1]
        ):
            raise ValueError("a system needs a language model, and a name for each score")

    @classmethod
    def build(
        cls,
        table: PhraseTable,
        language_models: Mapping[str, NgramModel],
        weights: Weights | None = None,
        distortion_limit: int | None = 6,
        table_limit: int | None = 20,
    ) -> "PhraseSystem":
        """Needs at least one language model. Features without a weight get a starting one."""
        names = _feature_names(table, list(language_models))
        starting = _STARTING_WEIGHTS | dict.fromkeys(table.score_names, _TABLE_WEIGHT)
        starting |= dict.fromkeys(language_models, _LANGUAGE_MODEL_WEIGHT / len(language_models))
        system = cls(
            table,
            [TargetModel.build(name, ngrams, table) for name, ngrams in language_models.items()],
            {name: starting.get(name, 0.0) for name in names},
            distortion_limit,
            table_limit,
        ).with_weights(weights or {})
        if ASR in (weights or {}):
            return system
        return system.with_weights({ASR: _ASR_SHARE * system.weight_scale})

    @property
    def weight_scale(self) -> float:
        """The size of the weights that choose among the translations of one known word sequence."""
        left_out = ("unknown_words", *recogniser.NAMES)
        return sum(abs(weight) for name, weight in self.weights.items() if name not in left_out)

    def with_weights(self, weights: Weights) -> "PhraseSystem":
        """The same system with the named weights changed."""
        for name, weight in weights.items():
            if name not in self.weights:
                raise SltError(
                    f"the model has no feature {name!r}; it has {', '.join(self.weights)}"
                )
            if not isfinite(weight):
                raise SltError(f"the weight of {name} must be a finite number, not {weight}")
        changed = {name: float(weights.get(name, weight)) for name, weight in self.weights.items()}
        return replace(self, weights=changed)

    def store(self) -> Stored:
        models = self.language_models
        return Stored(
            settings={
                "language_models": [model.name for model in models],
                "distortion_limit": self.distortion_limit,
                "table_limit": self.table_limit,
                "weights": dict(self.weights),
            },
            arrays={f"{model.name}_steps": model.steps for model in models},
            parts={"table": self.table.store()} | {m.name: m.ngrams.store() for m in models},
        )

    @classmethod
    def restore(cls, stored: Stored) -> "PhraseSystem":
        settings, arrays, parts = stored.settings, stored.arrays, stored.parts
        table = PhraseTable.restore(parts["table"])
        models = [
            TargetModel(name, NgramModel.restore(parts[name]), frozen(arrays[f"{name}_steps"]))
            for name in settings["language_models"]
        ]
        # The manifest may have been edited, so its weights are checked and put in order.
        zeros = dict.fromkeys(_feature_names(table, settings["language_models"]), 0.0)
        system = cls(table, models, zeros, settings["distortion_limit"], settings["table_limit"])
        return system.with_weights(settings["weights"])


def _feature_names(table: PhraseTable, language_models: Sequence[str]) -> list[str]:
    names = [*table.score_names, *phrase.PENALTIES, *language_models, distortion.NAME]
    return [*names, *(reordering.NAMES if table.has_reordering else ()), *recogniser.NAMES]
