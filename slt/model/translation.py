"""A model's translation component: a system, and the form of the words on each side of it."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any

from slt.core.engine import Engine
from slt.core.stored import Stored
from slt.decoder.base import System
from slt.decoder.beam import DEFAULT_SIZE
from slt.decoder.system import PhraseSystem
from slt.model.compounds import Compounds
from slt.model.text_form import TextForm

if TYPE_CHECKING:
    from slt.decoder.order.word_order import WordOrder
    from slt.enrich.heard import Punctuator
    from slt.rescoring.engine import Rescoring

PHRASES, CHART, RESCORING = "phrases", "chart", "rescoring"
_PUNCTUATING = "punctuating"

_PARTS = {
    PHRASES: ("slt.decoder.system", "PhraseSystem"),
    CHART: ("slt.decoder.chart.system", "ChartSystem"),
    RESCORING: ("slt.rescoring.engine", "Rescoring"),
    "order": ("slt.decoder.order.word_order", "WordOrder"),
    "compounds": ("slt.model.compounds", "Compounds"),
}
"""The class of each part. It is imported only for a model that has the part."""


@dataclass(frozen=True)
class TranslationModel:
    source: TextForm
    target: TextForm
    system: System
    punctuating: System | None = None
    """A system that gives a marked source its marks, in place of the enricher."""
    source_enricher: Callable[[], "Punctuator | None"] = field(default=lambda: None, compare=False)
    """Opens another component of the model, which bare systems need only for long segments."""
    rescoring: "Rescoring | None" = None
    order: "WordOrder | None" = None
    compounds: Compounds | None = None

    @property
    def is_reversed(self) -> bool:
        """Whether the system's phrases and n-grams run from right to left."""
        return self.order is not None and self.order.reverse

    def engine(self, beam: int = DEFAULT_SIZE) -> Engine:
        """The first pass, in spoken order."""
        engine = self.system.engine(beam)
        return self.order.around(engine) if self.order else engine

    def whole_engine(self, beam: int = DEFAULT_SIZE) -> Engine:
        """The first pass, and the second if there is one."""
        if self.rescoring is None:
            return self.engine(beam)
        from slt.rescoring.engine import RescoringEngine

        return RescoringEngine(self.engine(beam), self.rescoring)

    @property
    def system_part(self) -> str:
        return PHRASES if isinstance(self.system, PhraseSystem) else CHART

    def store(self) -> Stored:
        forms = {"source": asdict(self.source), "target": asdict(self.target)}
        parts, names = {self.system_part: self.system}, (_PUNCTUATING, *_PARTS)
        parts |= {name: part for name in names if (part := getattr(self, name, None))}
        return Stored(forms, parts={name: part.store() for name, part in parts.items()})

    @classmethod
    def restore(cls, stored: Stored) -> "TranslationModel":
        source, target = (TextForm(**stored.settings[side]) for side in ("source", "target"))
        parts = {name: _restored(name, part) for name, part in stored.parts.items()}
        return cls(source, target, parts.pop(CHART if CHART in parts else PHRASES), **parts)


def _restored(part: str, stored: Stored) -> Any:
    if part == _PUNCTUATING:
        part = CHART if "grammar" in stored.parts else PHRASES
    module, name = _PARTS[part]
    return getattr(import_module(module), name).restore(stored)
