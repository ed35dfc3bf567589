"""A phrase-based system: the components that the search reads, and their weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from slt.core.engine import Engine, Weights
from slt.core.stored import Stored
from slt.decoder.base import System
from slt.decoder.beam import DEFAULT_SIZE
from slt.decoder.features import distortion, phrase, recogniser, sequence
from slt.decoder.sequence_model import NO_SEQUENCES, SequenceModel, Sequences
from slt.decoder.target_model import TargetModel
from slt.lm.model import NgramModel
from slt.phrases.table import PhraseTable

# Moses's untuned weights. All other features start at 0.
_STARTING_WEIGHTS = {"word_penalty": -1.0, "phrase_penalty": 0.2, "unknown_words": 1.0}
_TABLE_WEIGHT, _LANGUAGE_MODEL_WEIGHT, _REORDERING_WEIGHT = 0.2, 0.5, 0.3
_SEQUENCE_WEIGHT = 0.25


@dataclass(frozen=True)
class PhraseSystem(System):
    distortion_limit: int | None = 6
    table_limit: int | None = 20
    """How many translations of a source phrase are tried."""
    arc_scores: Sequence[str] = ()
    """The `Lattice.scores` that are features, besides the recogniser's."""
    walls_at_marks: Sequence[str] = ()
    """The source tokens across which nothing is reordered."""
    sequences: Sequences = NO_SEQUENCES

    def __post_init__(self) -> None:
        # These can be edited in a manifest, and the search indexes by them without checking.
        for limit, least in ((self.distortion_limit, 0), (self.table_limit, 1)):
            if limit is not None and not (isinstance(limit, int) and least <= limit < 1 << 20):
                raise ValueError(f"{limit!r} cannot be a limit")
        if len(self.weights) != len(self._names(self.table)):
            raise ValueError("two features have the same name")
        if (
            not self.language_models
            or len(self.table.score_names) != self.table.rows.scores.shape[1]
        ):
            raise ValueError("a system needs a language model, and a name for each score")
        if self.sequence_models and len(self.sequences.shapes) != len(self.table):
            raise ValueError("the sequence models were scored for another table")

    @property
    def sequence_models(self) -> Sequence[SequenceModel]:
        return self.sequences.models

    @classmethod
    def build(
        cls,
        table: PhraseTable,
        language_models: Mapping[str, NgramModel] | Sequence[TargetModel],
        weights: Weights | None = None,
        distortion_limit: int | None = 6,
        table_limit: int | None = 20,
        *,
        arc_scores: Sequence[str] = (),
        walls_at_marks: Sequence[str] = (),
        sequence_models: Sequence[SequenceModel] = (),
    ) -> "PhraseSystem":
        """Needs at least one language model. Features without a weight get a starting one."""
        if isinstance(language_models, Mapping):
            language_models = [TargetModel.build(*item, table) for item in language_models.items()]
        starting = _STARTING_WEIGHTS | dict.fromkeys(table.score_names, _TABLE_WEIGHT)
        starting |= dict.fromkeys((distortion.NAME, *table.reordering_names), _REORDERING_WEIGHT)
        starting |= {m.name: _LANGUAGE_MODEL_WEIGHT / len(language_models) for m in language_models}
        starting |= {m.name: _SEQUENCE_WEIGHT / len(sequence_models) for m in sequence_models}
        names = _feature_names(table, language_models, arc_scores, sequence_models)
        own = {name: starting.get(name, 0.0) for name in names}
        settings = distortion_limit, table_limit, tuple(arc_scores), tuple(walls_at_marks)
        sequences = Sequences.of_table(sequence_models, table)
        system = cls(table, language_models, own, *settings, sequences)
        return system.starting_from(weights or {})

    def engine(self, beam: int = DEFAULT_SIZE) -> Engine:
        from slt.decoder.engine import PhraseDecoder

        return PhraseDecoder(self, beam)

    def with_rows(self, table: PhraseTable) -> "PhraseSystem":
        """`with_table` for a table with other rows, for which every n-gram model is scored anew."""
        return replace(
            self,
            table=table,
            language_models=[model.for_table(table) for model in self.language_models],
            sequences=Sequences.of_table(self.sequence_models, table),
            weights=self._weights_for(table),
        )

    def _names(self, table: PhraseTable) -> list[str]:
        return _feature_names(table, self.language_models, self.arc_scores, self.sequence_models)

    def store(self) -> Stored:
        models = self.language_models
        parts = {"table": self.table.store()} | {model.name: model.store() for model in models}
        return Stored(
            settings={
                "language_models": [model.name for model in models],
                "distortion_limit": self.distortion_limit,
                "table_limit": self.table_limit,
                "arc_scores": list(self.arc_scores),
                "walls_at_marks": list(self.walls_at_marks),
                "weights": dict(self.weights),
            },
            parts=parts | ({"sequences": self.sequences.store()} if self.sequence_models else {}),
        )

    @classmethod
    def restore(cls, stored: Stored) -> "PhraseSystem":
        settings, parts = stored.settings, stored.parts
        table = PhraseTable.restore(parts["table"])
        models = [TargetModel.restore(name, parts[name]) for name in settings["language_models"]]
        sequences = Sequences.restore(parts["sequences"]) if "sequences" in parts else NO_SEQUENCES
        # The manifest may have been edited, so its weights are checked and put in order.
        arc_scores = tuple(settings.get("arc_scores", ()))
        zeros = dict.fromkeys(_feature_names(table, models, arc_scores, sequences.models), 0.0)
        marks = tuple(settings.get("walls_at_marks", ()))
        limits = settings["distortion_limit"], settings["table_limit"]
        system = cls(table, models, zeros, *limits, arc_scores, marks, sequences)
        return system.with_weights(settings["weights"])


def _feature_names(
    table: PhraseTable,
    language_models: Sequence[TargetModel],
    arc_scores: Sequence[str],
    sequence_models: Sequence[SequenceModel],
) -> list[str]:
    names = [*table.score_names, *phrase.PENALTIES, *(model.name for model in language_models)]
    names += [distortion.NAME, *table.reordering_names, *recogniser.NAMES, *arc_scores]
    names += [model.name for model in sequence_models]
    return [*names, *sequence.COUNTS] if sequence_models else names
