"""The words of some speech that a translation model does not know."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from slt.core.errors import excerpt
from slt.core.lattice import Lattice
from slt.lattices.paths import best_path
from slt.model.translation import TranslationModel

_MANY, _MANY_SHARE = 5, 0.1


class Coverage:
    """Numbers and marks are never unknown: copying them is right."""

    def __init__(self, model: TranslationModel) -> None:
        self._source, self._known = model.source, model.system.table.source_vocabulary
        self._counts: Counter[str] = Counter()

    def add_tokens(self, tokens: Iterable[str]) -> None:
        self._counts.update(filter(None, tokens))

    def add_speech(self, lattices: Iterable[Lattice]) -> None:
        """Count the recogniser's best paths, in the model's tokens."""
        tokens_of = self._source.tokeniser(self._known)
        for lattice in lattices:
            for word in filter(None, self._source.regroup(lattice.along(best_path(lattice))).words):
                self.add_tokens(tokens_of(word))

    def unknown(self) -> Counter[str]:
        counts = self._counts.items()
        return Counter(
            {w: n for w, n in counts if w not in self._known and any(map(str.isalpha, w))}
        )

    def describe(self, most: int | None = None) -> dict[str, Any]:
        """JSON values, with the `most` frequent unknown words."""
        unknown = self.unknown()
        return {
            "count": unknown.total(),
            "percent": round(100 * unknown.total() / max(self._counts.total(), 1), 2),
            "distinct": len(unknown),
            "by_frequency": dict(unknown.most_common(most)),
        }

    def warning(self) -> str | None:
        """What to tell the user, if many words are unknown."""
        unknown, total = self.unknown(), self._counts.total()
        if unknown.total() < max(_MANY, _MANY_SHARE * total):
            return None
        examples = ", ".join(excerpt(word) for word, _ in unknown.most_common(3))
        return (
            f"The model does not know {unknown.total() / total:.0%} of the words, such as "
            f"{examples}, and left them untranslated. Check that the speech is in its source "
            f"language ({self._source.language}), or make a model from more text with `slt train`. "
            "`slt info INPUT -m MODEL` lists the words."
        )
