"""What each language calls symbols, and how it parts a number's digits."""

import re
from functools import cache
from typing import NamedTuple

from slt.core.text import bare_tokens, primary_language

SYMBOLS = "%‰°$€£¥"
CURRENCIES = frozenset("$€£¥")
_SYMBOL = re.compile(f"([{SYMBOLS}])")


class NumberWords(NamedTuple):
    """Words are parted by spaces, and the entries of `units` by commas."""

    units: str  # the name of each of SYMBOLS, as singular/plural where they differ
    minus: str
    points: str  # said before decimals
    links: str  # said inside a number
    tens: str  # a sample of the words for numbers

    def unit(self, symbol: str, plural: bool) -> str:
        return self.units.split(",")[SYMBOLS.index(symbol)].split("/")[-plural]


NUMBER_WORDS = {
    "en": NumberWords(
        "percent,per mille,degree/degrees,dollar/dollars,euro/euros,pound/pounds,yen",
        *("minus", "point", "and", "twenty thirty forty fifty"),
    ),
    "de": NumberWords(
        "prozent,promille,grad,dollar,euro,pfund,yen",
        *("minus", "komma", "und", "zwanzig dreißig vierzig fünfzig"),
    ),
    "es": NumberWords(
        "por ciento,por mil,grado/grados,dólar/dólares,euro/euros,libra/libras,yen/yenes",
        *("menos", "coma punto", "y", "veinte treinta cuarenta cincuenta"),
    ),
    "fr": NumberWords(
        "pour cent,pour mille,degré/degrés,dollar/dollars,euro/euros,livre/livres,yen/yens",
        *("moins", "virgule", "et", "vingt trente quarante cinquante"),
    ),
    "it": NumberWords(
        "per cento,per mille,grado/gradi,dollaro/dollari,euro,sterlina/sterline,yen",
        *("meno", "virgola", "e", "venti trenta quaranta cinquanta"),
    ),
    "nl": NumberWords(
        "procent,promille,graad/graden,dollar,euro,pond,yen",
        *("min", "komma", "en", "twintig dertig veertig vijftig"),
    ),
    "pt": NumberWords(
        "por cento,por mil,grau/graus,dólar/dólares,euro/euros,libra/libras,iene/ienes",
        *("menos", "vírgula", "e", "vinte trinta quarenta cinquenta"),
    ),
}


def tokens_with_symbols(word: str) -> tuple[str, ...]:
    """`bare_tokens`, for a language without NUMBER_WORDS: its symbols are words of their own."""
    parts = enumerate(_SYMBOL.split(word))
    return tuple(token for n, part in parts for token in ((part,) if n % 2 else bare_tokens(part)))


class Separators(NamedTuple):
    group: str
    decimal: str


_SEPARATORS = {
    code: Separators(*separators)
    for separators, codes in {
        ",.": "en zh yue ja ko hi he th es-MX es-US",
        ".,": "de es it pt nl da el id ro sl hr tr ca vi",
        "\u202f,": "fr",
        "\u00a0,": "ru uk pl cs sk sv no nb fi hu bg et lt lv",
        "’.": "de-CH",
    }.items()
    for code in codes.split()
}


def separators_of(language: str) -> Separators | None:
    return _SEPARATORS.get(language) or _SEPARATORS.get(primary_language(language))


def localise_number(word: str, source: str, target: str) -> str:
    """`1.000,5` for the English `1,000.5` in German. Dates and versions (`2.0`) stay."""
    old, new = separators_of(source), separators_of(target)
    if not (old and new and _number_pattern(old).fullmatch(word)):
        return word
    return word.translate(str.maketrans("".join(old), "".join(new)))


@cache
def _number_pattern(separators: Separators) -> re.Pattern[str]:
    group, decimal = map(re.escape, separators)
    return re.compile(rf"(?!\d\.0$)(?:[1-9]\d{{0,2}}(?:{group}\d{{3}})+|\d+)(?:{decimal}\d+)?")
