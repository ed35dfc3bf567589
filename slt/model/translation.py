"""A model's translation component: a system, and the form of the words on each side of it."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING

from slt.core.engine import Engine
from slt.core.stored import Stored
from slt.decoder.beam import DEFAULT_SIZE
from slt.decoder.system import PhraseSystem
from slt.model.text_form import TextForm

if TYPE_CHECKING:
    from slt.enrich.heard import Punctuator
    from slt.rescoring.engine import Rescoring

RESCORING = "rescoring"


@dataclass(frozen=True)
class TranslationModel:
    source: TextForm
    target: TextForm
    system: PhraseSystem
    punctuating: PhraseSystem | None = None
    """A system that gives a marked source its marks, in place of the enricher."""
    source_enricher: Callable[[], "Punctuator | None"] = field(default=lambda: None, compare=False)
    """Opens another component of the model, which bare systems need only for long segments."""
    rescoring: "Rescoring | None" = None

    def engine(self, beam: int = DEFAULT_SIZE) -> Engine:
        """The first pass."""
        return self.system.engine(beam)

    def whole_engine(self, beam: int = DEFAULT_SIZE) -> Engine:
        """The first pass, and the second if there is one."""
        if self.rescoring is None:
            return self.engine(beam)
        from slt.rescoring.engine import RescoringEngine

        return RescoringEngine(self.engine(beam), self.rescoring)

    def store(self) -> Stored:
        forms = {"source": asdict(self.source), "target": asdict(self.target)}
        systems = {"phrases": self.system, "punctuating": self.punctuating}
        parts = {name: one.store() for name, one in systems.items() if one}
        if self.rescoring:
            parts[RESCORING] = self.rescoring.store()
        return Stored(forms, parts=parts)

    @classmethod
    def restore(cls, stored: Stored) -> "TranslationModel":
        source, target = (TextForm(**stored.settings[side]) for side in ("source", "target"))
        parts, rescoring = dict(stored.parts), None
        if RESCORING in parts:
            from slt.rescoring.engine import Rescoring

            rescoring = Rescoring.restore(parts.pop(RESCORING))
        systems = {name: PhraseSystem.restore(part) for name, part in parts.items()}
        punctuating = systems.get("punctuating")
        return cls(source, target, systems["phrases"], punctuating, rescoring=rescoring)
