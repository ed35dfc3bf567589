"""Several systems' translations as tokens that can be compared, and the way back to text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from slt.core.text import lower
from slt.core.tokens import detokenise, tokenise
from slt.lattices.ballots import UNSPACED
from slt.lattices.combination import style_of

_SPACINGS = ("de", "en", "fr", "zh", None)
"""A language for each way of spacing marks. None is for text in which they stand alone."""

_SAMPLED_LINES = 200
_SENTENCE_ENDS = frozenset(".?!。？！")
_SEPARATORS = _SENTENCE_ENDS | frozenset(",;:，、；：")


class Token(NamedTuple):
    key: str
    """In lower case."""
    inner: str
    """As it is written inside a sentence."""
    opening: str | None
    """As it is written at a sentence's start, if it stood there."""
    cased: bool
    """Whether its system writes case."""


@lru_cache(maxsize=1 << 16)
def is_word(token: str) -> bool:
    return any(map(str.isalnum, token))


class Outputs:
    """`systems` have a line for each segment. Without a `language`, their spacing tells."""

    def __init__(self, systems: Sequence[Sequence[str]], language: str | None = None) -> None:
        self.systems = systems
        self.cased, self.punctuated = zip(*map(style_of, systems), strict=True)
        sample = [line.strip() for lines in systems for line in lines[:_SAMPLED_LINES]]
        self.spacing = max(
            (language, None) if language else _SPACINGS,
            key=lambda one: sum(_joined(_split(line, one), one) == line for line in sample),
        )
        self._written = [list(map(self.split, lines)) for lines in systems]
        cased = (lines for lines, cased in zip(self._written, self.cased, strict=True) if cased)
        self._usual = _inner_forms(chain.from_iterable(cased))

    def __len__(self) -> int:
        return len(self.systems[0])

    def split(self, line: str) -> list[str]:
        return _split(line, self.spacing)

    def tokens(self, segment: int) -> list[list[Token]]:
        """By system."""
        lines = [system[segment] for system in self._written]
        local = _inner_forms(line for line, cased in zip(lines, self.cased, strict=True) if cased)

        def token_of(word: str, opens: bool, cased: bool) -> Token:
            key = lower(word)
            is_doubtful = not cased or (opens and word[1:] == key[1:])
            inner = local.get(key) or self._usual.get(key, word) if is_doubtful else word
            return Token(key, inner, word if opens and cased else None, cased)

        return [
            [token_of(*pair, cased) for pair in zip(line, _openings(line), strict=True)]
            for line, cased in zip(lines, self.cased, strict=True)
        ]

    def text(self, segment: int, tokens: Sequence[Token]) -> str:
        """A word that has come to open a sentence gets a capital, if most systems began so."""
        lines = [system[segment] for system in self._written]
        firsts = (
            next(filter(is_word, line), "")[:1]
            for line, cased in zip(lines, self.cased, strict=True)
            if cased
        )
        capitals = Counter(map(str.isupper, filter(None, firsts)))
        tokens = _without_stray_marks(tokens, lines)
        words = [token.inner for token in tokens]
        for at, opens in enumerate(_openings(words.copy())):
            if opens and (opening := tokens[at].opening):
                words[at] = opening
            elif opens and words[at].islower() and capitals[True] >= max(capitals[False], 1):
                words[at] = words[at][0].title() + words[at][1:]
        if words in lines:
            return " ".join(self.systems[lines.index(words)][segment].split())
        return _joined(words, self.spacing)


def elected(tokens: Sequence[Token]) -> Token:
    """The forms that most of these tokens of one key have. Of equals, the first wins."""
    if tokens.count(tokens[0]) == len(tokens):
        return tokens[0]
    voters = [token for token in tokens if token.cased] or tokens
    inner = [token.inner for token in voters]
    openings = [token.opening for token in voters if token.opening]
    return voters[0]._replace(
        inner=max(inner, key=inner.count), opening=max(openings, key=openings.count, default=None)
    )


def _without_stray_marks(tokens: Sequence[Token], lines: Sequence[Sequence[str]]) -> list[Token]:
    """Marks may outlive their words. None leads or follows another, unless a system has it so."""
    written = {pair for line in lines for pair in pairwise(["", *line])}
    kept: list[Token] = []
    for token in tokens:
        last = kept[-1].key if kept else ""
        is_stray = token.key in _SEPARATORS and (not last or last in _SEPARATORS)
        if not is_stray or (last, token.key) in written:
            kept.append(token)
        elif kept and token.key in _SENTENCE_ENDS:
            kept[-1] = token
    return kept


def _split(line: str, spacing: str | None) -> list[str]:
    """Chinese and Japanese go by character."""
    if spacing is None:
        return line.split()
    return [part for token in tokenise(line, spacing) for part in UNSPACED.findall(token)]


def _joined(tokens: Sequence[str], spacing: str | None) -> str:
    return " ".join(tokens) if spacing is None else detokenise(tokens, spacing)


def _openings(tokens: Iterable[str]) -> Iterator[bool]:
    """Whether each token is the first word of a sentence."""
    awaited = True
    for token in tokens:
        yield awaited and is_word(token)
        awaited = not is_word(token) and (awaited or token[-1] in _SENTENCE_ENDS)


def _inner_forms(lines: Iterable[Sequence[str]]) -> dict[str, str]:
    """By key, the commonest form of each word where it opens no sentence."""
    counts = Counter(
        word
        for line in lines
        for word, opens in zip(line, _openings(line), strict=True)
        if not opens
    )
    return {lower(word): word for word, _ in reversed(counts.most_common())}
