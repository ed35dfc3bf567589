"""How an exported system writes its words, recorded in comments of its `moses.ini`.

Moses takes `|` to part factors and `[...]` for a non-terminal, so a side that has such words is
written with Moses's own escapes. Importing undoes that, and need not guess the form of the words.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from slt.core.errors import InputError, SltError, excerpt
from slt.core.files import read_lines
from slt.core.vocabulary import Vocabulary
from slt.model.text_form import TextForm

_ESCAPES = {"&": "&amp;", "|": "&#124;", "[": "&#91;", "]": "&#93;"}
_CHARACTERS = {escape: character for character, escape in _ESCAPES.items()}
_ESCAPE = re.compile("|".join(_CHARACTERS))
_RESERVED = re.compile(r"[|\[\]]")
_BLANK = re.compile(r"[ \t\r\0]")
_COMMENT = re.compile(r"# slt (source|target): (.*)")


@dataclass(frozen=True)
class ExportedForm:
    """The flags of a `TextForm`, and whether exporting added escapes."""

    cased: bool
    punctuated: bool
    escaped: bool
    escapes_added: bool

    @classmethod
    def of(cls, form: TextForm, vocabularies: Iterable[Vocabulary]) -> "ExportedForm":
        words = [word for vocabulary in vocabularies for word in vocabulary.words]
        if (word := next(filter(_BLANK.search, words), None)) is not None:
            raise SltError(f"Moses cannot hold the word {excerpt(word)}: blanks part words")
        return cls(form.cased, form.punctuated, form.escaped, any(map(_RESERVED.search, words)))

    def text_form(self, language: str) -> TextForm:
        return TextForm(language, self.cased, self.punctuated, self.escaped)

    def comment(self, side: str) -> str:
        return f"# slt {side}: {json.dumps(asdict(self))}"

    def escape(self, vocabulary: Vocabulary) -> Vocabulary:
        if not self.escapes_added:
            return vocabulary
        table = str.maketrans(_ESCAPES)
        return Vocabulary(word.translate(table) for word in vocabulary.words)

    def unescape(self, vocabulary: Vocabulary) -> Vocabulary:
        if not self.escapes_added:
            return vocabulary
        return Vocabulary(
            _ESCAPE.sub(lambda match: _CHARACTERS[match[0]], word) for word in vocabulary.words
        )


def read_forms(ini: Path) -> dict[str, ExportedForm]:
    """By side, `source` or `target`. A system that we did not export has none."""
    forms = {}
    for number, line in enumerate(read_lines(ini), 1):
        if match := _COMMENT.fullmatch(line.strip()):
            try:
                flags = json.loads(match[2])
                forms[match[1]] = ExportedForm(**{name: flags[name] is True for name in flags})
            except (ValueError, TypeError, IndexError):
                cause = "this comment, on the form of the words, is damaged; export the model again"
                raise InputError(ini, cause, number) from None
    return forms
