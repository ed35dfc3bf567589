"""What phrase-based and chart systems share: a table, language models and weights."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isfinite
from typing import Self

from slt.core.engine import Engine, Weights
from slt.core.errors import SltError
from slt.core.lattice import ASR
from slt.core.stored import Stored
from slt.decoder.beam import DEFAULT_SIZE
from slt.decoder.features import recogniser
from slt.decoder.target_model import TargetModel
from slt.phrases.table import PhraseTable

_ASR_SHARE = 0.6
"""An untuned recogniser weight, as a share of `weight_scale`.

From 0.3 to 0.6, BLEU is the same on Fisher lattices and on combined recognisers; the higher share
keeps more of the words that were heard clearly."""


@dataclass(frozen=True)
class System(ABC):
    table: PhraseTable
    language_models: Sequence[TargetModel]
    """The first is over words."""
    weights: Weights
    """One for each feature, in the order of the feature vector."""

    @abstractmethod
    def engine(self, beam: int = DEFAULT_SIZE) -> Engine: ...

    @abstractmethod
    def with_table(self, table: PhraseTable) -> Self:
        """The system with other scores for the same rows. A new feature has the weight 0."""

    @abstractmethod
    def store(self) -> Stored: ...

    @property
    def weight_scale(self) -> float:
        """The size of the weights that choose among the translations of one known word sequence."""
        left_out = ("unknown_words", *recogniser.NAMES)
        return sum(abs(weight) for name, weight in self.weights.items() if name not in left_out)

    def with_weights(self, weights: Weights) -> Self:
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

    def starting_from(self, weights: Weights) -> Self:
        """`with_weights`, and a recogniser's weight in proportion to the rest unless given."""
        system = self.with_weights(weights)
        if ASR in weights:
            return system
        return system.with_weights({ASR: _ASR_SHARE * system.weight_scale})
