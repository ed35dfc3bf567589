"""What the reviewer may set for a whole project."""

import json
from dataclasses import dataclass, field, replace
from math import isfinite

import msgspec

from slt.core.errors import SltError
from slt.core.text import bare, lower
from slt.model.glossary import Glossary, Term
from slt.subtitles.limits import Limits


@dataclass(frozen=True)
class Settings:
    """Make others with `dataclasses.replace`, which raises SltError for a bad value."""

    model: str
    """The model's folder."""
    audio: str | None = None
    """The audio or video file."""
    glossary: tuple[Term, ...] = ()
    """Such as the `terms` of `Glossary.read`."""
    limits: Limits = field(default_factory=Limits)
    asr_weight: float | None = None
    """The weight of the recogniser's score. None leaves the model's own."""

    def __post_init__(self) -> None:
        terms = tuple(term._replace(line=None) if term.line else term for term in self.glossary)
        object.__setattr__(self, "glossary", terms)
        Glossary(terms)
        if (weight := self.asr_weight) is not None and not (isfinite(weight) and weight >= 0):
            raise SltError(f"the recogniser's weight must be 0 or more, not {weight}")

    def with_term(self, source: str, target: str) -> "Settings":
        """With this term in place of any that has the same words. A target of `=` keeps it."""
        terms = Glossary.of({source: target}).terms
        if not (terms and (words := bare(terms[0].source))):
            raise SltError("a glossary term needs a word and its translation, or = to keep it")
        others = (
            term
            for term in self.glossary
            if words[0] not in lower(term.source) or bare(term.source) != words
        )
        return replace(self, glossary=(*others, *terms))

    def translates_like(self, other: "Settings") -> bool:
        """If not, a change from one to the other calls for translating again."""
        return all(getattr(self, name) == getattr(other, name) for name in _TRANSLATING)

    def to_json(self) -> str:
        return json.dumps(self, default=vars)  # Unlike msgspec, it takes any file name.

    @classmethod
    def from_json(cls, text: str) -> "Settings":
        return msgspec.convert(json.loads(text), cls)


_TRANSLATING = ("model", "glossary", "asr_weight")
