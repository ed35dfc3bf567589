"""What phrase-based and chart systems share: a table, language models and weights."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from slt.core.engine import Engine, Weights, changed_weights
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
    def _names(self, table: PhraseTable) -> list[str]:
        """The features that the system would have with this table, in order."""

    @abstractmethod
    def store(self) -> Stored: ...

    @property
    def weight_scale(self) -> float:
        """The size of the weights that choose among the translations of one known word sequence."""
        left_out = ("unknown_words", *recogniser.NAMES)
        return sum(abs(weight) for name, weight in self.weights.items() if name not in left_out)

    def with_table(self, table: PhraseTable) -> Self:
        """The system with other scores for the same rows. A new feature has the weight 0."""
        return replace(self, table=table, weights=self._weights_for(table))

    def _weights_for(self, table: PhraseTable) -> Weights:
        return {name: self.weights.get(name, 0.0) for name in self._names(table)}

    def with_weights(self, weights: Weights) -> Self:
        """The same system with the named weights changed."""
        return replace(self, weights=changed_weights(self.weights, weights))

    def starting_from(self, weights: Weights) -> Self:
        """`with_weights`, and a recogniser's weight in proportion to the rest unless given."""
        system = self.with_weights(weights)
        if ASR in weights:
            return system
        return system.with_weights({ASR: _ASR_SHARE * system.weight_scale})
