"""The ways to split a compound, and the splits that a model was trained with."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from slt.core.stored import Stored
from slt.core.text import primary_language
from slt.core.vocabulary import Vocabulary

_LINKS = {
    "de": ("", "s", "es", "n", "en", "e", "er", "ens"),
    "nl": ("", "s", "e", "en"),
    "fi": ("", "n"),
} | dict.fromkeys(["sv", "da", "no", "nb", "is"], ("", "s", "e"))
_LINKS |= dict.fromkeys(["en", "hu", "et"], ("",))
"""The languages that write compounds as one word, and the letters that may link the parts."""

FUNCTION_WORDS = 150
"""So many of the commonest words are never parts."""

_LONGEST_COMPOUND, _MOST_PARTS = 64, 4

Parts = tuple[str, ...]


class Splitter:
    """`form_of` gives the known word that some letters spell, if it may be a part."""

    def __init__(
        self, language: str, form_of: Callable[[str], str | None], commonness: Callable[[str], int]
    ) -> None:
        self._form_of, self._commonness = form_of, commonness
        self._german = primary_language(language) == "de"
        self._shortest = 3 if self._german else 4
        self.links = _LINKS.get(primary_language(language), ())

    def splits(self, word: str) -> list[Parts]:
        """Each way to write a lower-case word as known words, without its linking letters."""
        fits = word.isalpha() and len(word) <= _LONGEST_COMPOUND
        return list(self._splits(word, _MOST_PARTS)) if fits else []

    def _splits(self, letters: str, most: int) -> Iterator[Parts]:
        if part := self._part(letters):
            yield (part,)
        for end in range(self._shortest, len(letters) - self._shortest + 1) if most > 1 else ():
            front = letters[:end]
            stems = [front.removesuffix(link) for link in self.links if front.endswith(link)]
            stems += [front + "e"] * self._german  # as in Schulbuch
            if known := list(filter(None, map(self._part, stems))):
                first = max(known, key=self._commonness)
                yield from ((first, *rest) for rest in self._splits(letters[end:], most - 1))

    def _part(self, letters: str) -> str | None:
        return self._form_of(letters) if len(letters) >= self._shortest else None


@dataclass(frozen=True)
class Compounds:
    """The source words that were split for training, and so must be split for translating."""

    parts: Mapping[str, Parts]

    def store(self) -> Stored:
        lines = Vocabulary(" ".join((word, *parts)) for word, parts in self.parts.items())
        return Stored(arrays={"splits": lines.to_array()})

    @classmethod
    def restore(cls, stored: Stored) -> "Compounds":
        lines = map(str.split, Vocabulary.from_array(stored.arrays["splits"]).words)
        return cls({word: tuple(parts) for word, *parts in lines})
