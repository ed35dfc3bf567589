"""The case tags, and writing a word as its tag says."""

import re
from collections.abc import Sequence

from slt.core.text import cased_tokens, lower, primary_language

LOWER, INITIAL, UPPER = range(3)
N_TAGS = 3

_ADDRESS = re.compile(r"://|\w[@_]\w|\w\w\.[^\W\d]{2}")
_LEAD_INS = (":", ";", "...", "…", "?", "!", "-", "–", "—", ".")


def lead_in_of(marks: str, touching: bool) -> int:
    """A small number for the marks before a word, or 0 if they cannot be a sentence's start."""
    if not marks or marks[-1] == "," or (touching and marks == "-"):
        return 0
    kinds = (number for number, mark in enumerate(_LEAD_INS, 2) if mark in marks)
    return next(kinds, int(not touching))


def tag_of(word: str) -> int:
    """The tag of a written form. Mixed case, such as `iPhone`, counts as upper."""
    if word == word.lower():
        return LOWER
    return INITIAL if word[1:] == word[1:].lower() else UPPER


def is_mixed(word: str) -> bool:
    """Whether no tag gives this form."""
    return tag_of(word) == UPPER and not word.replace("ß", "").isupper()


def with_tag(word: str, tag: int, language: str) -> str:
    """A lower-case word in the case of `tag`. Letters with no capital of their own (`ß`) stay."""
    code = primary_language(language)
    if tag == INITIAL and "a" <= word[:1] <= "z" and word[0] != "i":
        return word[0].upper() + word[1:]
    length = (0, 2 if code == "nl" and word.startswith("ij") else 1, len(word))[tag]
    head = word[:length].replace("i", "İ") if code in ("tr", "az") else word[:length]
    return "".join(c.upper() if c.upper().lower() == c else c for c in head) + word[length:]


def respell(word: str, forms: Sequence[str]) -> str:
    """Give a written word the case of `forms`, one for each of its bare words.

    A word that has a capital already stays as it is, and so does an address or a file name.
    """
    if word != word.lower() or (not word.isalpha() and _ADDRESS.search(word)):
        return word
    if len(forms) == 1 and word.startswith(bare := forms[0].lower()):
        return forms[0] + word[len(bare) :]
    letters, position = list(word), 0
    for piece, form in zip(cased_tokens(word), forms, strict=True):
        for letter, cased in zip(piece, form, strict=False):
            if letter != cased and lower(cased) == letter and word.find(letter, position) >= 0:
                letters[word.find(letter, position)] = cased
            position = max(position, word.find(letter, position) + 1)
    return "".join(letters)
