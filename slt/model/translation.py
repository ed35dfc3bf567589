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


@dataclass(frozen=True)
class TranslationModel:
    source: TextForm
    target: TextForm
    system: PhraseSystem
    punctuating: PhraseSystem | None = None
    """A system that gives a marked source its marks, in place of the enricher."""
    source_enricher: Callable[[], "Punctuator | None"] = field(default=lambda: None, compare=False)
    """Opens another component of the model, which bare systems need only for long segments."""

    def engine(self, beam: int = DEFAULT_SIZE) -> Engine:
        """The first pass."""
        return self.system.engine(beam)

    def store(self) -> Stored:
        forms = {"source": asdict(self.source), "target": asdict(self.target)}
        systems = {"phrases": self.system, "punctuating": self.punctuating}
        return Stored(forms, parts={name: one.store() for name, one in systems.items() if one})

    @classmethod
    def restore(cls, stored: Stored) -> "TranslationModel":
        source, target = (TextForm(**stored.settings[side]) for side in ("source", "target"))
        systems = {name: PhraseSystem.restore(part) for name, part in stored.parts.items()}
        return cls(source, target, systems["phrases"], systems.get("punctuating"))
