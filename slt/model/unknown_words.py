"""Which words a phrase table cannot translate, and the splitting of those that are compounds."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from math import prod

import numpy as np

from slt.core.arrays import Array
from slt.core.lattice import Lattice
from slt.core.text import cased_tokens, lower, primary_language
from slt.core.typography import TITLES
from slt.core.verbatim import verbatim
from slt.lattices.rewrite import rewrite
from slt.model.compounds import FUNCTION_WORDS, Splitter
from slt.model.translation import TranslationModel

_BEFORE_NAMES = TITLES | {"herr", "herrn", "frau", "professor", "professorin", "doktor", "familie"}
_LEAST_FOLLOWERS = 100


class Lexicon:
    """The source words of a model. How many words can follow one stands in for its frequency."""

    def __init__(self, model: TranslationModel) -> None:
        self._table, self._language = model.system.table, primary_language(model.source.language)
        self._ids = self._table.source_vocabulary.ids
        self._splitter = Splitter(self._language, self._part, self._commonness)
        self._trained = model.compounds.parts if model.compounds else {}
        self.parts = lru_cache(maxsize=1 << 16)(self._parts)

    @cached_property
    def _translatable(self) -> set[str]:
        vocabulary = self._table.source_vocabulary
        return set(
            vocabulary.decode(np.flatnonzero(self._table.translates(np.arange(len(vocabulary)))))
        )

    @cached_property
    def _followers(self) -> Array:
        """int [source words]"""
        return np.diff(self._table.trie.children[1 : len(self._ids) + 2])

    def untranslatable(self, words: Iterable[str]) -> set[str]:
        """Those of the words that have no translation of their own, numbers and marks included."""
        return set(words) - self._translatable - {""}

    def is_among_commonest(self, word: str, count: int) -> bool:
        followers = self._followers
        return word in self._ids and int((followers > followers[self._ids[word]]).sum()) < count

    def split_compounds(self, lattice: Lattice) -> Lattice:
        """Split words as training did, and other unknown words unless they may be names."""
        if not self._splitter.links:
            return lattice
        unknown = self.untranslatable(lattice.words)
        splits = {word: parts for word in unknown if (parts := self.parts(word))}
        for name in self._possible_names(lattice) if splits else ():
            if name not in self._trained:
                splits.pop(name, None)
        return rewrite(lattice, lambda word: splits.get(word, (word,))) if splits else lattice

    def _possible_names(self, lattice: Lattice) -> Iterator[str]:
        """Words after a title, and, outside German, all that capitals do not show to be common."""
        arcs = list(zip(lattice.words, lattice.tails, lattice.heads, strict=True))
        titled = {head for word, _, head in arcs if lower(word) in _BEFORE_NAMES}
        yield from (word for word, tail, _ in arcs if tail in titled)
        if self._language != "de":
            forms = cased_tokens(" ".join(lattice.written or lattice.words))
            capitalised = [form for form in forms if form != lower(form)]
            yield from [*capitalised, *map(lower, capitalised)] if capitalised else lattice.words

    def _parts(self, word: str) -> tuple[str, ...]:
        """The fewest, and then commonest, known words that make up a word; or else none.

        A word that the target language has too is a name or a loan, and is better copied.
        """
        if word in self._translatable:
            return ()
        if word in self._trained:
            return self._trained[word]
        splits = self._splitter.splits(lower(word))
        if not splits or word in self._table.target_vocabulary:
            return ()
        return max(splits, key=lambda parts: (-len(parts), prod(map(self._commonness, parts))))

    def _part(self, letters: str) -> str | None:
        """The table's form of a word that can be part of a compound, as no function word can."""
        for form in (letters, letters.capitalize()):
            if form in self._translatable:
                common = self._commonness(form) > _LEAST_FOLLOWERS
                return None if common and self.is_among_commonest(form, FUNCTION_WORDS) else form
        return None

    def _commonness(self, word: str) -> int:
        return 1 + int(self._followers[self._ids[word]])


def is_wordlike(token: str) -> bool:
    """Whether a token calls for a translation, as numbers, marks, code and addresses do not."""
    return any(map(str.isalpha, token)) and not token[0].isdigit() and not verbatim(token)


def written_form(path: Lattice, position: int) -> str:
    """A token of a path with the case that the recogniser gave it."""
    token, written = path.words[position], path.written or path.words
    text = next((written[at] for at in range(position, -1, -1) if written[at]), "")
    return next((form for form in cased_tokens(text) if lower(form) == lower(token)), token)
