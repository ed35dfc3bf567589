"""The arcs that pass through untranslated: addresses, code and formulas."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from slt.core.lattice import Lattice
from slt.core.verbatim import is_operator, verbatim
from slt.core.vocabulary import Vocabulary

Tokeniser = Callable[[str], Sequence[str]]

_SIGNS = {"-": "−", "/": "÷"}


def keeping_verbatim(tokens_of: Tokeniser, known: Vocabulary) -> Tokeniser:
    """A tokeniser that leaves such words whole, unless the table has them."""

    @lru_cache(maxsize=1 << 17)
    def tokens(word: str) -> Sequence[str]:
        if " " in word and any(map(verbatim, word.split())):
            return [token for part in word.split() for token in tokens(part)]
        core = verbatim(word)
        if core is None or word in known:
            return tokens_of(word)
        before, _, after = word.partition(core)
        return (*(tokens_of(before) if before else ()), core, *(tokens_of(after) if after else ()))

    return tokens


def with_signs(lattice: Lattice) -> Lattice:
    """In a single path with an operator, a lone dash or slash between operands is one too."""
    words = lattice.words
    if _SIGNS.keys().isdisjoint(words) or not (lattice.is_linear and any(map(is_operator, words))):
        return lattice
    signed = list(words)
    for at in range(1, len(words) - 1):
        if words[at] in _SIGNS and _is_operand(words[at - 1]) and _is_operand(words[at + 1]):
            signed[at] = _SIGNS[words[at]]
    return replace(lattice, words=signed, written=lattice.written or words)


def _is_operand(word: str) -> bool:
    core = word.strip("().,;:?!")
    return len(core) == 1 or core[:1].isdigit() or verbatim(word) is not None


def passed_through(lattice: Lattice, known: Vocabulary) -> dict[int, str]:
    """The text of each such arc of a lattice of tokens. A letter beside an operator is one."""
    words = lattice.words
    texts = {
        arc: word
        for arc, word in enumerate(words)
        if not word.isalpha() and verbatim(word) and word not in known
    }
    if operators := [arc for arc, word in texts.items() if is_operator(word)]:
        written = lattice.written or words
        texts |= {arc: written[arc] for arc in operators if written[arc] in _SIGNS}
        before = {lattice.tails[arc] for arc in operators}
        after = {lattice.heads[arc] for arc in operators}
        for arc, word in enumerate(words):
            beside = lattice.heads[arc] in before or lattice.tails[arc] in after
            if beside and len(word) == 1 and word.isalpha():
                texts[arc] = word.upper() if word.upper() in written[arc] else word
    return texts


def formula_walls(lattice: Lattice, texts: dict[int, str]) -> list[int]:
    """The nodes around a single path's operators and operands, which keep a formula whole."""
    arcs = (arc for arc in texts if lattice.is_linear and is_operator(lattice.words[arc]))
    return [node for arc in arcs for node in range(arc - 1, arc + 3) if 0 < node < lattice.final]
