"""The marks that the models tell apart, and how each language writes them."""

from collections.abc import Sequence

from slt.core.text import primary_language
from slt.core.tokens import detokenise, join_split_words, spacing_of

NONE, COMMA, FULL_STOP, QUESTION = range(4)
"""What follows a word. Where several marks do, the highest counts."""

N_MARKS = 4
EXCLAMATION = N_MARKS
"""Only ever carried over from the input. To the models it is a full stop."""

EXCLAMATION_MARKS = frozenset("!！")
QUOTES = frozenset("\"'“”„‘’«»‹›「」『』")

_ORDINALS_WITH_STOP = frozenset(["de", "da", "no", "nb", "fi", "cs", "sk", "sl", "hr", "hu", "pl"])
_INVERTED = {"?": "¿", "!": "¡"}
_CLASSES = (
    dict.fromkeys(",:;–—…，、：；،؛", COMMA)
    | dict.fromkeys(".!。！।॥۔։።", FULL_STOP)
    | dict.fromkeys("?？؟", QUESTION)
)
_WRITTEN = {
    "zh": "，。？",
    "yue": "，。？",
    "ja": "、。？",
    "ar": "،.؟",
    "fa": "،.؟",
    "ur": "،۔؟",
    "el": ",.;",
} | dict.fromkeys(["hi", "bn", "ne", "pa"], ",।?")


def written_marks(language: str) -> tuple[str, ...]:
    """How each of the `N_MARKS` is written."""
    return ("", *_WRITTEN.get(primary_language(language), ",.?"))


def exclamation_mark(language: str) -> str:
    return "！" if spacing_of(language).unspaced else "!"


def is_ordinal(word: str, language: str) -> bool:
    """Whether a stop after this word would make it an ordinal, as in `am 3. Mai`."""
    return word.isdigit() and len(word) <= 2 and primary_language(language) in _ORDINALS_WITH_STOP


def mark_class(marks: str, language: str) -> int:
    """The class of the characters that follow a word. A pause of any kind counts as a comma."""
    if not marks:
        return NONE
    if written_marks(language)[QUESTION] in marks:
        return QUESTION
    marks = marks.replace("...", "…").replace("--", "—")
    return max((_CLASSES.get(character, NONE) for character in marks), default=NONE)


def typeset(words: Sequence[str], marks: Sequence[str], language: str) -> str:
    """Join words and the mark (or empty string) after each."""
    opens_questions = primary_language(language) == "es"
    tokens: list[str] = []
    sentence_start = 0
    for word, mark in zip(words, marks, strict=True):
        tokens.append(word)
        if mark:
            tokens.append(mark)
        if opens_questions and mark_class(mark or word[-1:], language) >= FULL_STOP:
            opening = _INVERTED.get(mark)
            if opening and not any(opening in token for token in tokens[sentence_start:]):
                tokens.insert(sentence_start, opening)
            sentence_start = len(tokens)
    return join_split_words(detokenise(tokens, language), language)
