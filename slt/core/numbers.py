"""One form for a number, however it was put: `twenty-five percent` and `25%` are `25 percent`.

Numbers from ten up become digits, and so do smaller ones with decimals or a unit. Millions keep
their word (`25 million`). Symbols, which bare text would drop, become their names.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

from text_to_num import alpha2digit, text2num

from slt.core.number_words import CURRENCIES, NUMBER_WORDS, SYMBOLS, separators_of
from slt.core.text import lower, primary_language
from slt.core.verbatim import verbatim

OTHER, FOLLOWER, OPENER, TRIGGER = range(4)
"""A word's role. A run is an OPENER or TRIGGER and the words after it, up to the next OTHER.
Only runs with a TRIGGER can change."""

_LEAST_IN_DIGITS = 10
_MILLION = 10**6
_SCALES = (100, 1000)
_LONGEST = 16  # words in a number
_TOKEN = re.compile(r"(?:^[-−](?=\d))|\w+(?:(?:['’]|(?<=\d)[.,](?=\d))\w+)*|(?<!\w)-|[^\s-]")
HAS_SYMBOL = re.compile(
    rf"^[-−]\d|^\W*(?:[A-Z]{{0,2}}[$€£¥]\d|\d[\d.,–-]*[{SYMBOLS}]|[{SYMBOLS}][CF]?\W*$)"
)


class Change(NamedTuple):
    """Items `start` to `end` become `text`."""

    start: int
    end: int
    text: str


class NumberReader:
    """For one of the languages of NUMBER_WORDS. It may leave `spoken` numbers or `symbols` be."""

    def __init__(self, language: str, spoken: bool, symbols: bool) -> None:
        self._code, self._spoken, self._symbols = primary_language(language), spoken, symbols
        self._names = names = NUMBER_WORDS[self._code]
        self._group, self._decimal = separators_of(language) or ",."
        self._points, self._links = names.points.split(), names.links.split()
        self._units = {tuple(unit.split()) for unit in re.split("[,/]", names.units)}
        self._units -= {("livre",), ("livres",)}  # mostly books
        self._english = self._code == "en"
        if self._english:
            self._units.add(("per", "cent"))
        self._unit_words = {word for unit in self._units for word in unit}
        self._unit_ends = {unit[-1] for unit in self._units}
        self.role = lru_cache(maxsize=1 << 17)(self._role)
        self._value = lru_cache(maxsize=1 << 14)(self._parse)

    def _role(self, word: str) -> int:
        if not word:
            return FOLLOWER
        if self._symbols and HAS_SYMBOL.search(word):
            return TRIGGER
        if verbatim(word):
            return OTHER
        return max(map(self._token_role, _TOKEN.findall(lower(word))), default=OTHER)

    def _token_role(self, token: str) -> int:
        value = self._parse(token)
        if not self._spoken:
            return FOLLOWER if token[0].isdigit() or (value or 0) >= _MILLION else OTHER
        if (value or 0) >= _LEAST_IN_DIGITS or token in self._points or token in self._unit_ends:
            return TRIGGER
        if value is not None or token[0].isdigit() or (self._english and token in ("a", "at")):
            return OPENER
        if token in self._links or token in self._unit_words or (self._english and token == "oh"):
            return FOLLOWER
        return FOLLOWER if alpha2digit(token, self._code, 0) != token else OTHER  # an ordinal

    def _parse(self, text: str) -> int | None:
        try:
            return text2num(text, self._code) if text[:1].isalpha() else None
        except (ValueError, OverflowError):
            return None

    def restate(self, run: Sequence[str]) -> list[Change]:
        """What changes in a run of written words. Marks stay, and no number reaches across one."""
        pieces = [(n, token) for n, word in enumerate(run) for token in _TOKEN.findall(word)]
        texts = [token for _, token in pieces]
        tokens = [*map(lower, texts), "", ""]
        spans: list[list[int]] = []  # the first and last word of each change
        position = 0
        while position < len(texts):
            start, end, text = self._read(tokens, position)
            if text != " ".join(tokens[start:end]):
                texts[start:end] = [text] + [""] * (end - start - 1)
                if not spans or spans[-1][1] < pieces[start][0]:
                    spans.append([pieces[start][0]] * 2)
                spans[-1][1] = pieces[end - 1][0]
            position = end
        by_word: list[list[str]] = [[] for _ in run]
        for (number, _), text in zip(pieces, texts, strict=True):
            by_word[number] += text.split()
        return [Change(a, b + 1, " ".join(chain(*by_word[a : b + 1]))) for a, b in spans]

    def _read(self, tokens: list[str], start: int) -> Change:
        """The next item, which may be just a token as it is. `tokens` ends in two empty ones."""
        token, following = tokens[start : start + 2]
        if self._symbols:
            if token in CURRENCIES and following[:1].isdigit():
                end = start + 2 + ((self._value(tokens[start + 2]) or 0) >= 1000)
                amount = " ".join(tokens[start + 1 : end])
                return Change(start, end, f"{amount} {self._names.unit(token, amount != '1')}")
            if token in SYMBOLS:
                return Change(start, start + 1, self._names.unit(token, tokens[start - 1] != "1"))
            if token in "-−" and following[:1].isdigit():
                return Change(start, start + 1, self._names.minus)
        if self._english and tokens[start : start + 3] == ["at", "one", "point"]:
            return Change(start, start + 3, "at one point")
        end, digits = self._spoken_number(tokens, start) if self._spoken else (start, "")
        end = max(end, start + 1, start + self._unit_length(tokens, start))
        return Change(start, end, digits or " ".join(tokens[start:end]))

    def _spoken_number(self, tokens: list[str], start: int) -> tuple[int, str]:
        """Where the number at `start` ends, and its digits, unless it is better left in words."""
        start += (
            self._english and tokens[start] == "a" and self._value(tokens[start + 1]) in _SCALES
        )
        end, value = self._integer(tokens, start)
        if end == start:
            return start, ""
        digits = str(value)
        if value >= 10_000 and self._group in ".,":
            digits = f"{value:,}".replace(",", self._group)
        if tokens[end] in self._points:
            stop, decimals = self._decimals(tokens, end + 1)
            if decimals:
                return stop, digits + self._decimal + decimals
        article = value == 1 and not self._english  # as in `un grado de`, but not `un por ciento`
        if self._unit_length(tokens, end) > article and value < _MILLION:
            return end, digits
        if self._english and 13 <= value <= 20 and (year := self._year(tokens, end, value)):
            return year
        ordinal = alpha2digit(" ".join(tokens[start : end + 1]), self._code, 0)
        if tokens[end].isalpha() and " " not in ordinal and not ordinal.isdigit():
            return end + 1, ""
        vague = end == start + 1 and (value in _SCALES or value >= _MILLION)
        return end, "" if vague or value < _LEAST_IN_DIGITS else digits

    def _integer(self, tokens: list[str], start: int) -> tuple[int, int]:
        """The end and value of the whole number at `start`, without a final `million`."""
        found = [(start, 0)]
        for end in range(start + 1, min(start + _LONGEST, len(tokens) - 2) + 1):
            last = self._value(tokens[end - 1])
            if last is None and end > start + 1 and tokens[end - 1] in self._links:
                continue
            value = self._value(" ".join(tokens[start:end]))
            if value is None or (end > start + 1 and not found[-1][1]):
                # In `two hundred and three hundred`, the three belongs to the second number.
                scales = [(e, v) for e, v in found[1:] if self._value(tokens[e - 1]) == last]
                if last in _SCALES and scales:
                    return scales[-1]
                break
            found.append((end, value))
        end, value = found[-1]
        if len(found) > 2 and (self._value(tokens[end - 1]) or 0) >= _MILLION > found[-2][1]:
            return found[-2]
        return end, value

    def _decimals(self, tokens: list[str], start: int) -> tuple[int, str]:
        digits = ""
        while True:
            end, value = (start + 1, 0) if tokens[start] == "oh" else self._integer(tokens, start)
            if end == start or value >= 1000:
                return start, digits
            start, digits = end, digits + str(value)

    def _year(self, tokens: list[str], start: int, century: int) -> tuple[int, str] | None:
        """The rest of `nineteen ninety` or `nineteen oh five`; `fifteen twenty` is a range."""
        oh = tokens[start] == "oh"
        end, value = self._integer(tokens, start + oh)
        if value not in (range(1, 10) if oh else range(10, 100)) or self._unit_length(tokens, end):
            return None
        return None if century < 17 and value in (20, 30) else (end, f"{century}{value:02}")

    def _unit_length(self, tokens: list[str], start: int) -> int:
        return next((n for n in (2, 1) if tuple(tokens[start : start + n]) in self._units), 0)


@cache
def number_reader(language: str, spoken: bool = True, symbols: bool = True) -> NumberReader | None:
    known = primary_language(language) in NUMBER_WORDS
    return NumberReader(language, spoken, symbols) if known else None
