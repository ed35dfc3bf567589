"""Between written text and tokens, in which marks stand alone and case is kept."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from slt.core.text import primary_language, split_marks

_WIDE_MARKS = "，。、？！：；（）「」『』《》〈〉【】"
_OPENING = frozenset("([{¿¡„‚（「『《〈【")
_CLOSING = frozenset(",.;:!?…)]}”’،؛؟।॥，。、？！：；）」』》〉】")
_CLOSERS = {'"': '"', "'": "'", "«": "»", "»": "«", "‹": "›", "›": "‹", "“": "”", "‘": "’"}
_CLOSERS |= {"„": '“”"', "‚": "‘’'"}
_MARKS = _OPENING | _CLOSING | set(_CLOSERS)
_LONGEST_QUOTATION = 100  # tokens; bounds the look ahead for a quotation mark's partner
_MARK_RUN = re.compile(r"[.?!…]+|.")
_WIDE_SPLIT = re.compile(f"([{_WIDE_MARKS}“”])")
_WIDE = re.compile("[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")


class Spacing(NamedTuple):
    """Where a language departs from the usual spacing of marks and symbols."""

    unspaced: bool  # no spaces between words
    spaced_marks: frozenset[str]  # marks with a space on both sides
    prefixes: frozenset[str]  # symbols that touch the number after them
    suffixes: frozenset[str]  # symbols that touch the number before them


@cache
def spacing_of(language: str) -> Spacing:
    code = primary_language(language)
    return Spacing(
        unspaced=code in ("zh", "ja", "yue"),
        spaced_marks=frozenset("?!:;«»" if code == "fr" else ""),
        prefixes=frozenset("$£€¥" if code == "en" else ""),
        suffixes=frozenset("%" if code in ("en", "zh", "ja") else ""),
    )


def tokenise(text: str, language: str) -> list[str]:
    """Words, and the marks around them. `U.S`, `well-known`, `'70s` and `3,5` stay whole."""
    spacing = spacing_of(language)
    if spacing.unspaced:
        text = _WIDE_SPLIT.sub(r" \1 ", text)
    tokens = []
    for word in text.split():
        tokens += [word] if word.isalnum() else _peel(word, spacing)
    return tokens


def _peel(word: str, spacing: Spacing) -> list[str]:
    """Take from each end of a word the marks that `detokenise` will put back there."""
    before, core, after = split_marks(word)
    leading, trailing = _MARK_RUN.findall(before), _MARK_RUN.findall(after)
    start, end = 0, len(trailing)
    while start < len(leading) and (
        leading[start] in _OPENING
        or (leading[start] in _CLOSERS and leading[start] != "'")
        or (
            leading[start:] == [leading[-1]]
            and leading[-1] in spacing.prefixes
            and core[0].isdigit()
        )
    ):
        start += 1
    while end and trailing[end - 1][0] in _MARKS and trailing[end - 1] not in _OPENING:
        end -= 1
    if core and trailing[:1] in (["'"], ["’"]) and end == 0:  # as in parents'
        end = 1
    elif end == 1 and trailing[0] in spacing.suffixes and core[-1:].isdigit():
        end = 0
    middle = "".join([*leading[start:], core, *trailing[:end]])
    return [token for token in (*leading[:start], middle, *trailing[end:]) if token]


def detokenise(tokens: Sequence[str], language: str) -> str:
    """Join tokens, spaced as the language writes them."""
    spacing = spacing_of(language)
    pieces: list[str] = []
    previous, held = "", True
    for token, joins_left, joins_right in attachments(list(filter(None, tokens)), spacing):
        if not (held or joins_left or (spacing.unspaced and _touch(previous, token))):
            pieces.append(" ")
        pieces.append(token)
        previous, held = token, joins_right
    return "".join(pieces)


def _touch(left: str, right: str) -> bool:
    """In Chinese and Japanese, only words of other scripts keep a space between them."""
    return bool(_WIDE.match(left[-1]) or _WIDE.match(right))


def attachments(tokens: list[str], spacing: Spacing) -> Iterator[tuple[str, bool, bool]]:
    """Each token, and whether it touches the token before and the token after."""
    awaited: list[str] = []  # for each open quotation, the marks that may close it
    for position, token in enumerate(tokens):
        left = right = False
        if token[0].isalnum():
            pass
        elif awaited and len(token) == 1 and token in awaited[-1]:
            awaited.pop()
            left = True
        elif token in _CLOSERS:
            right = _opens_quotation(tokens, position)
            left = not right
            awaited += [_CLOSERS[token]] * right
        elif token in spacing.prefixes:
            right = position + 1 < len(tokens) and tokens[position + 1][0].isdigit()
        elif token in spacing.suffixes:
            left = tokens[position - 1][-1].isdigit()
        else:
            left, right = _CLOSING.issuperset(token), token in _OPENING
        if token[0] in spacing.spaced_marks:
            left = right = False
        yield token, left, right


def _opens_quotation(tokens: list[str], position: int) -> bool:
    """A quotation may have begun in an earlier segment, so a mark that nothing follows closes."""
    if position + 1 == len(tokens) or tokens[position + 1] in _CLOSING:
        return position == 0
    mark, before = tokens[position], tokens[position - 1] if position else ""
    if mark == '"' and before in (".", "?", "!", "..."):
        return tokens[position + 1 : position + _LONGEST_QUOTATION].count(mark) != 2
    return mark != "'" or before not in _CLOSING


_ENTITY = re.compile(r"& ?(amp|apos|quot|lt|gt|nbsp|#\d{2,5}|#x[\da-fA-F]{2,4}) ?;")
_JOINER = re.compile(r" @([-,./])@ ")
_NOT_QUOTED = r"(?![\w'’-])"
_ELIDED = r"(?i)\b({}) ?(['’]) (?=[aeiouhyàâäèéêëìíîïòóôöùúûœ])"
_SPLIT_WORDS = {
    "en": rf"(?i)(?<=\w)(?: (['’]) ?|(['’]) )(?=(?:s|t|d|m|re|ve|ll){_NOT_QUOTED})"
    rf"|(?<=\w) (?=n['’]t\b)",
    "de": rf"(?<=\w)(?: (['’]) ?|(['’]) )(?=s{_NOT_QUOTED})",
    "fr": _ELIDED.format("[cdjlmnst]|qu|jusqu|lorsqu|puisqu|quoiqu|quelqu|aujourd"),
    "it": _ELIDED.format("[cdlmnstv]|un|(?:a|da|de|ne|su|que)ll|quest|quant|com|cos|dov|anch|tutt"),
    "ca": _ELIDED.format("[dlmnst]"),
}


def mend_words(line: str, language: str) -> str:
    """Undo what tokenisers do inside words: `do n't`, `there &apos;s`, `well @-@ known`.

    After this, a tokenised line has the same bare words as its raw form.
    """
    if "&" in line:
        line = _ENTITY.sub(lambda match: html.unescape(f"&{match[1]};"), line)
    return join_split_words(line, language)


def join_split_words(line: str, language: str) -> str:
    """The part of `mend_words` that leaves escapes such as `&amp;` as they are."""
    if "@" in line:
        line = _JOINER.sub(r"\1", line)
    if ("'" in line or "’" in line) and (pattern := _split_words(language)):
        line = pattern.sub(lambda match: "".join(match.groups("")), line)
    return line


@cache
def _split_words(language: str) -> re.Pattern[str] | None:
    pattern = _SPLIT_WORDS.get(primary_language(language))
    return re.compile(pattern) if pattern else None


def untokenise(line: str, language: str) -> str:
    """A corpus line as ordinary text, whether or not a tokeniser has been over it."""
    return detokenise(tokenise(mend_words(line, language), language), language)
