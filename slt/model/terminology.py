"""A glossary in the tokens of one model."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice, product

from slt.core.errors import excerpt
from slt.core.lattice import Lattice
from slt.core.progress import log
from slt.core.text import cased_tokens, lower
from slt.enrich.heard import written_mark
from slt.enrich.marks import FULL_STOP
from slt.lattices.terms import Key, Terms, merge_terms
from slt.model.fitting import PlainFitter
from slt.model.glossary import Glossary, Term

_EVERYDAY_WORDS = 1_500
_MOST_SPELLINGS = 16
_NUMBERED = re.compile(r"([a-z]+)-(\d[\w.]*)")
_SENTENCE_MARK = re.compile("[.!?。！？؟।]")


class Terminology:
    """Case and hyphens do not count, but an acronym that is an everyday word needs its capitals."""

    def __init__(self, glossary: Glossary, fitter: PlainFitter) -> None:
        self.glossary, self._form, self._lexicon = glossary, fitter.source, fitter.lexicon
        self.written: dict[str, Sequence[str]] = {}
        """By the word of a term's arc: its translation as the glossary has it."""
        self.tokens: dict[str, Sequence[str]] = {}
        """Likewise: for each written word, the token by which the language model judges it."""
        self._key = lru_cache(maxsize=1 << 17)(self._key_of)
        self._acronyms = {
            lower(term.source)
            for term in glossary.terms
            if term.source.isupper()
            and self._lexicon.is_among_commonest(lower(term.source), _EVERYDAY_WORDS)
        }
        self._terms = Terms(self._names(fitter) if glossary.terms else {})

    def merge(self, lattice: Lattice) -> Lattice:
        """A lattice of tokens, with each term as one arc."""
        if not self.written:
            return lattice
        keys = self._keys(lattice)
        if self._terms.first_words.isdisjoint(chain.from_iterable(keys)):
            return lattice
        return merge_terms(lattice, self._terms, keys, self._sentence_ends(lattice))

    def _names(self, fitter: PlainFitter) -> dict[Key, str]:
        tokens_of = fitter.target_tokeniser()
        terms: dict[Key, Term] = {}
        names: dict[Key, str] = {}
        spellings: dict[Key, str] = {}
        for term in self.glossary.terms:
            path = fitter.tokenise(Lattice.from_words(term.source.split()))
            keys = self._keys(path)
            if not (key := tuple(chain.from_iterable(keys))):
                log.warning(f"The glossary's {excerpt(term.source)} has no word, and is left out.")
                continue
            self.glossary.check_agreement(terms.setdefault(key, term), term)
            name = names.setdefault(
                key, key[0] if key[0].isupper() and not key[1:] else " ".join(path.words)
            )
            self.written[name] = words = term.target.split()
            self.tokens[name] = [(tokens_of(word) or [word])[-1] for word in words]
            spellings |= dict.fromkeys(self._spellings(path.words, keys), name)
        return spellings | names

    def _spellings(self, words: Sequence[str], keys: Sequence[Key]) -> Iterator[Key]:
        """A term's compounds may have been split, and its acronyms written in small letters."""
        choices = []
        for word, key in zip(words, keys, strict=True):
            own = [key, tuple(map(lower, self._lexicon.parts(word))) or key]
            if lower(word) in self._acronyms and len(words) > 1:
                own += [(lower(word),), (word.upper(),)]
            choices.append(dict.fromkeys(own))
        yield from (sum(parts, ()) for parts in islice(product(*choices), _MOST_SPELLINGS))

    def _keys(self, lattice: Lattice) -> list[Key]:
        keys = list(map(self._key, lattice.words))
        if self._acronyms:
            for arc, text in enumerate(lattice.written or lattice.words):
                word = lower(lattice.words[arc]) if not text.islower() else ""
                if word in self._acronyms and word.upper() in cased_tokens(text):
                    keys[arc] = (word.upper(),)
        return keys

    def _key_of(self, token: str) -> Key:
        word = lower(token)
        if self._form.segmented and not word.isascii():  # Context moves the words' boundaries.
            return tuple(word)
        numbered = _NUMBERED.fullmatch(word)
        return numbered.groups() if numbered else (word,) if word else ()

    def _sentence_ends(self, lattice: Lattice) -> set[int]:
        """The arcs after which the recogniser ended a sentence."""
        written, ends = lattice.written, set()
        if written and not self._form.punctuated and _SENTENCE_MARK.search("".join(written[:-1])):
            for arc, text in enumerate(written):
                if not text.isalnum() and written_mark(text, self._form.language) >= FULL_STOP:
                    ends.add(_last_token(lattice, written, arc))
        return ends


def _last_token(lattice: Lattice, written: Sequence[str], arc: int) -> int:
    """The last arc of the written word that begins at `arc`."""
    while True:
        following = bisect_left(lattice.tails, lattice.heads[arc])
        if following == len(written) or written[following] or not lattice.words[following]:
            return arc
        arc = following
