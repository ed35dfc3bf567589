"""A hierarchical or string-to-tree system: what the chart search reads, and its weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from slt.core.arrays import Array, frozen
from slt.core.engine import Engine, Weights
from slt.core.stored import Stored
from slt.decoder.base import System
from slt.decoder.beam import DEFAULT_SIZE
from slt.decoder.features import phrase, recogniser
from slt.decoder.target_model import TargetModel
from slt.lm.model import NgramModel
from slt.phrases.rules.grammar import Grammar
from slt.phrases.table import MOSES_SCORES, PhraseTable

GLUE = "glue"
"""The feature that counts the constituents which are joined in spoken order."""

# All other features start at 0.
_STARTING_WEIGHTS = {
    **dict(zip(MOSES_SCORES, (0.2, 0.05, 0.27, 0.07), strict=True)),
    "has_gaps": 0.1,
    "word_penalty": -0.6,
    "phrase_penalty": -0.2,
    "unknown_words": 1.0,
    GLUE: 0.1,
}
_LANGUAGE_MODEL_WEIGHT = 0.24

_UNKNOWN_LABELS, _UNKNOWN_LABEL_SHARE = 8, 0.03


@dataclass(frozen=True)
class ChartSystem(System):
    labels: Sequence[str]
    heads: Array
    """As in `Grammar`."""
    unknown_labels: Sequence[int]
    """Those that a copied or fixed word may have."""
    span_limit: int | None = 20
    """How many source words one rule may cover, with its gaps."""
    rule_limit: int | None = 20
    """How many rules of a source side are tried."""
    arc_scores: Sequence[str] = ()
    """The `Lattice.scores` that are features, besides the recogniser's."""

    def __post_init__(self) -> None:
        # These can be edited in a manifest, and the search indexes by them without checking.
        for limit in (self.span_limit, self.rule_limit):
            if limit is not None and not (isinstance(limit, int) and 1 <= limit < 1 << 20):
                raise ValueError(f"{limit!r} cannot be a limit")
        if not self.unknown_labels or not set(self.unknown_labels) <= set(range(len(self.labels))):
            raise ValueError("unknown words need some of the grammar's labels")
        if len(self.weights) != len(self._names(self.table)):
            raise ValueError("two features have the same name")
        if not self.language_models or self.table.rows.scores.shape != (
            len(self.heads),
            len(self.table.score_names),
        ):
            raise ValueError("a system needs a language model, and a name for each score")

    @property
    def grammar(self) -> Grammar:
        return Grammar(self.table, self.labels, self.heads)

    @classmethod
    def build(
        cls,
        grammar: Grammar,
        language_models: Mapping[str, NgramModel] | Sequence[TargetModel],
        weights: Weights | None = None,
        span_limit: int | None = 20,
        rule_limit: int | None = 20,
        *,
        arc_scores: Sequence[str] = (),
    ) -> "ChartSystem":
        """Needs at least one language model. Features without a weight get a starting one."""
        table, models = grammar.table, language_models
        if isinstance(models, Mapping):
            models = [TargetModel.build(*item, table) for item in models.items()]
        starting = _STARTING_WEIGHTS | {
            m.name: _LANGUAGE_MODEL_WEIGHT / len(models) for m in models
        }
        own = {name: starting.get(name, 0.0) for name in _feature_names(table, models, arc_scores)}
        labels = tuple(grammar.labels), frozen(grammar.heads), _labels_of_rare_words(grammar)
        system = cls(table, models, own, *labels, span_limit, rule_limit, tuple(arc_scores))
        return system.starting_from(weights or {})

    def engine(self, beam: int = DEFAULT_SIZE) -> Engine:
        from slt.decoder.chart.engine import ChartDecoder

        return ChartDecoder(self, beam)

    def _names(self, table: PhraseTable) -> list[str]:
        return _feature_names(table, self.language_models, self.arc_scores)

    def store(self) -> Stored:
        models = self.language_models
        return Stored(
            settings={
                "language_models": [model.name for model in models],
                "unknown_labels": list(self.unknown_labels),
                "span_limit": self.span_limit,
                "rule_limit": self.rule_limit,
                "arc_scores": list(self.arc_scores),
                "weights": dict(self.weights),
            },
            parts={"grammar": self.grammar.store()} | {m.name: m.store() for m in models},
        )

    @classmethod
    def restore(cls, stored: Stored) -> "ChartSystem":
        settings, parts = stored.settings, stored.parts
        grammar, arc_scores = Grammar.restore(parts["grammar"]), tuple(settings["arc_scores"])
        models = [TargetModel.restore(name, parts[name]) for name in settings["language_models"]]
        # The manifest may have been edited, so its weights are checked and put in order.
        zeros = dict.fromkeys(_feature_names(grammar.table, models, arc_scores), 0.0)
        labels = grammar.labels, grammar.heads, tuple(settings["unknown_labels"])
        limits = settings["span_limit"], settings["rule_limit"]
        system = cls(grammar.table, models, zeros, *labels, *limits, arc_scores)
        return system.with_weights(settings["weights"])


def _feature_names(
    table: PhraseTable, language_models: Sequence[TargetModel], arc_scores: Sequence[str]
) -> list[str]:
    names = [*table.score_names, *phrase.PENALTIES, *(model.name for model in language_models)]
    return [*names, GLUE, *recogniser.NAMES, *arc_scores]


def _labels_of_rare_words(grammar: Grammar) -> tuple[int, ...]:
    """The commonest heads among the words that have the fewest rules of their own."""
    offsets = grammar.table.trie.rows[1 : len(grammar.table.source_vocabulary) + 2]
    counts = np.diff(offsets)
    rare = np.repeat(counts == counts[counts > 0].min(initial=len(grammar.heads)), counts)
    votes = np.bincount(grammar.heads[offsets[0] : offsets[-1]][rare], minlength=1)
    best, *others = np.argsort(-votes, kind="stable")[:_UNKNOWN_LABELS].tolist()
    return best, *(label for label in others if votes[label] > _UNKNOWN_LABEL_SHARE * votes.sum())
