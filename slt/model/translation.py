"""A model's translation component: a system, and the form of the words on each side of it."""

from dataclasses import asdict, dataclass

from slt.core.stored import Stored
from slt.decoder.system import PhraseSystem
from slt.model.text_form import TextForm


@dataclass(frozen=True)
class TranslationModel:
    source: TextForm
    target: TextForm
    system: PhraseSystem

    def store(self) -> Stored:
        forms = {"source": asdict(self.source), "target": asdict(self.target)}
        return Stored(forms, parts={"phrases": self.system.store()})

    @classmethod
    def restore(cls, stored: Stored) -> "TranslationModel":
        source, target = (TextForm(**stored.settings[side]) for side in ("source", "target"))
        return cls(source, target, PhraseSystem.restore(stored.parts["phrases"]))
