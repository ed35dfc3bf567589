"""Classes of words to align on, so that the forms of a word share their evidence."""

from collections.abc import Callable
from typing import Literal

from slt.core.arrays import Array
from slt.core.errors import SltError, excerpt
from slt.core.extras import import_extra
from slt.core.text import lower, primary_language
from slt.core.vocabulary import Vocabulary

Unit = Literal["words", "stems", "lemmas"]
STEM_LETTERS = 5


def alignment_classes(vocabulary: Vocabulary, language: str, unit: Unit = "stems") -> Array:
    """The int32 class of each word: align `Ragged(side.offsets, classes[side.values])`."""
    if unit not in ("words", "stems", "lemmas"):
        raise SltError(f"align on words, stems or lemmas, not on {excerpt(unit)}")
    reduce = _lemmatiser(language) if unit == "lemmas" else _stem if unit == "stems" else str
    return Vocabulary().add(list(map(reduce, vocabulary.words)))


def _stem(word: str) -> str:
    """The first letters. Numbers stay whole, and so do contractions, which are two words in one."""
    return word if "'" in word or any(map(str.isdigit, word)) else word[:STEM_LETTERS]


def _lemmatiser(language: str) -> Callable[[str], str]:
    lemmatize = import_extra("simplemma", "lemmas", "aligning on lemmas").lemmatize
    code = primary_language(language)
    try:
        lemmatize("a", code)
    except ValueError:
        raise SltError(f"simplemma has no lemmas for {excerpt(language)}; align on stems") from None
    return lambda word: lower(lemmatize(word, code)) if word else word
