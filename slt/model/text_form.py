"""How one side of a translation model writes its words, and the way to and from ordinary text."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from slt.core.errors import SltError, excerpt
from slt.core.lattice import Lattice
from slt.core.number_words import NUMBER_WORDS, tokens_with_symbols
from slt.core.numbers import number_reader
from slt.core.text import bare_tokens, cased_tokens, lower, primary_language
from slt.core.typography import read_aloud
from slt.core.vocabulary import Vocabulary
from slt.core.word_splitting import regroup_words, split_words
from slt.lattices.numbers import restate_numbers

_LANGUAGE = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8})*")
_MOSES_ESCAPES = ("&apos;", "&quot;", "&amp;", "&lt;", "&gt;", "&#91;", "&#93;", "&#124;")


def checked_language(code: str) -> str:
    """The code in its usual spelling, so that `EN` and `pt_br` are `en` and `pt-BR`."""
    if not _LANGUAGE.fullmatch(code):
        raise SltError(f"expected a language code such as en, de or pt-BR, found {excerpt(code)}")
    language, *tags = code.lower().replace("_", "-").split("-")
    return "-".join([language, *(tag.upper() if len(tag) == 2 else tag.title() for tag in tags)])


@dataclass(frozen=True)
class TextForm:
    """The defaults are bare text, which is all that a recogniser can be relied on to give."""

    language: str
    cased: bool = False
    punctuated: bool = False
    """Marks are tokens, and words are split as by Moses's tokeniser."""
    escaped: bool = False
    """Quotes and brackets are written as entities, as Moses's tokeniser does by default."""
    segmented: bool = False
    """Words are those that `split_words` finds in a language that is written without spaces."""
    marked: bool = False
    """Words are bare, but commas, full stops and question marks stand between them as tokens."""

    @classmethod
    def of_vocabulary(cls, language: str, vocabulary: Vocabulary) -> "TextForm":
        """The form that an imported table's words show."""
        words = vocabulary.words
        return cls(
            checked_language(language),
            cased=sum(not word.islower() and word != lower(word) for word in words)
            > len(words) / 100,
            punctuated=any(mark in vocabulary for mark in ".,。"),
            escaped=any(word.startswith(_MOSES_ESCAPES) for word in words),
        )

    def tokeniser(self, known: Vocabulary) -> Callable[[str], Sequence[str]]:
        """A cached function from a written word to the model's tokens. A known word stays as is."""
        split = self._moses_splitter() if self.punctuated else cased_tokens
        bare = bare_tokens if number_reader(self.language) else tokens_with_symbols

        @lru_cache(maxsize=1 << 17)
        def tokens_of(word: str) -> Sequence[str]:
            if word in known and not (self.marked and word in ",.?"):
                return (word,)
            if not (self.cased or self.punctuated):
                return read_aloud(word, self.language) or bare(word)
            return tuple(
                token
                if self.cased and (token in known or lower(token) not in known)
                else lower(token)
                for token in split(word)
            )

        def segmented_tokens_of(text: str) -> Sequence[str]:
            return [
                token
                for piece in text.split()
                for word in (piece if piece in known else split_words(piece, self.language)).split()
                for token in tokens_of(word)
            ]

        return lru_cache(maxsize=1 << 14)(segmented_tokens_of) if self.segmented else tokens_of

    def numbers(self, known: Vocabulary) -> Callable[[Lattice], Lattice]:
        """A function that gives a lattice's numbers the form in which a table knows them.

        Tables trained here have digits and no symbols. An imported one may have words, or `%`.
        """
        names = NUMBER_WORDS.get(primary_language(self.language))
        tens = names.tens.split() if names else []
        in_words = sum(map(known.__contains__, tens))
        in_digits = sum(digits in known for digits in ("20", "30", "40", "50"))
        reader = number_reader(self.language, in_digits >= in_words, "%" not in known)
        return partial(restate_numbers, reader=reader) if reader else lambda lattice: lattice

    def regroup(self, lattice: Lattice) -> Lattice:
        """Find a single path's words across its arcs, which may hold a character or a sentence.

        Other lattices keep their recogniser's boundaries, within which `tokeniser` splits further.
        """
        if not (self.segmented and lattice.is_linear):
            return lattice
        words = regroup_words(lattice.words, self.language)
        return replace(lattice, words=words, written=lattice.written or lattice.words)

    def _moses_splitter(self) -> Callable[[str], Sequence[str]]:
        from sacremoses import MosesTokenizer

        tokeniser = MosesTokenizer(primary_language(self.language))
        return lambda word: tokeniser.tokenize(word.replace("’", "'"), escape=self.escaped)
