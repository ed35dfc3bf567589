"""Each language's own marks and abbreviations, for text that a model has produced."""

from collections.abc import Sequence

from slt.core.text import lower, primary_language, split_marks
from slt.core.tokens import attachments, spacing_of

_QUOTES = {"de": "„“", "cs": "„“", "pl": "„”", "ja": "「」", "zh": "“”", "yue": "「」"}
_QUOTES |= dict.fromkeys(["fr", "es", "it", "ru", "uk", "el", "de-CH"], "«»")
_DOUBLE_QUOTES = frozenset('"“”„«»')
_WIDE = dict(zip(",.?!:;()", "，。？！：；（）", strict=True))
_INVERTED = {"?": "¿", "!": "¡"}

TITLES = frozenset(["mr", "mrs", "ms", "dr", "prof", "st", "sr", "sra", "srta", "dra", "sig"])
"""Abbreviations that stand before a name, so that their stop ends no sentence."""

_ABBREVIATIONS = {
    code: {tuple(lower(form).replace(".", "").split()): form.split() for form in forms.split(",")}
    for code, forms in {
        "de": "z. B.,d. h.,u. a.,z. T.,v. Chr.,n. Chr.,usw.,bzw.,ca.,etc.,evtl.,ggf.,vgl.,inkl.,"
        "Nr.,Mio.,Mrd.,Dr.,Prof.,Mr.,Mrs.,St.",
        "en": "Mr.,Mrs.,Dr.,etc.,vs.",
        "es": "p. ej.,EE. UU.,Sr.,Sra.,Srta.,Dr.,Dra.,Ud.,Uds.,etc.",
        "fr": "p. ex.,etc.",
        "it": "ecc.,Sig.,Dott.",
    }.items()
}
_READ_AS = {
    "en": {"e.g": "for example", "i.e": "that is"},
    "es": {"p.ej": "por ejemplo"},
    "fr": {"p.ex": "par exemple", "c.-à-d": "c'est à dire"},
}
_AFTER_ORDINALS = {
    "de": "januar februar märz april mai juni juli august september oktober november dezember "
    "jahrhundert jahrhunderts jahrtausend jahrtausends geburtstag jahrestag klasse stock etage"
}


def read_aloud(word: str, language: str) -> list[str]:
    """The words that are said for an abbreviation whose letters mean nothing (`e.g.`), or none."""
    readings = _READ_AS.get(primary_language(language), {})
    return readings.get(lower(split_marks(word)[1]), "").split()


def abbreviate(
    words: Sequence[str], marks: Sequence[str], language: str
) -> tuple[list[str], list[str]]:
    """Give abbreviations and ordinals the stops that bare text took: `z. B.`, `am 3. Mai`.

    Each word and the mark after it keep their place. A sentence's full stop serves for both.
    """
    code, words, marks = primary_language(language), list(words), list(marks)
    known, nouns = _ABBREVIATIONS.get(code, {}), _AFTER_ORDINALS.get(code, "")
    bare = [word.lower() for word in words]
    for at, pair in enumerate(zip(bare, [*bare[1:], ""], strict=False)):
        forms = known.get(pair) or known.get(pair[:1])
        if forms:
            for place, form in enumerate(forms, at):
                opens = place == at and words[at][0].isupper()
                words[place] = form[0].upper() + form[1:] if opens else form
                if place + 1 < at + len(forms) or (bare[at] in TITLES and pair[1]):
                    marks[place] = ""
                elif marks[place] == ".":
                    words[place] = words[place][:-1]
        elif pair[0].isdigit() and len(pair[0]) <= 2 and pair[1] in nouns.split():
            words[at], marks[at] = words[at] + ".", ""
    return words, marks


def localise_marks(tokens: Sequence[str], language: str) -> list[str]:
    """Tokens with the language's quotation marks, wide marks and opening `¿` and `¡`."""
    code, spacing = primary_language(language), spacing_of(language)
    tokens = list(filter(None, tokens))
    quotes = _QUOTES.get(language) or _QUOTES.get(code)
    if quotes and not _DOUBLE_QUOTES.isdisjoint(tokens):
        sides = attachments(tokens, spacing._replace(spaced_marks=frozenset()))
        tokens = [quotes[closes] if t in _DOUBLE_QUOTES else t for t, closes, _ in sides]
    if spacing.unspaced:
        wide = _WIDE | {",": "、"} if code == "ja" else _WIDE
        return [wide.get(token, token) for token in tokens]
    return _with_opening_marks(tokens) if code == "es" else tokens


def _with_opening_marks(tokens: Sequence[str]) -> list[str]:
    result: list[str] = []
    start, quoted = 0, None  # where the sentence, and a quotation open within it, begin
    for token in tokens:
        first = start if quoted is None else max(start, quoted)
        if token in _INVERTED and result[first:] and _INVERTED[token] not in result[start:]:
            result.insert(first, _INVERTED[token])
        abbreviated = token == "." and bool(result) and lower(result[-1]) in TITLES
        result.append(token)
        if token in ("«", "»"):
            quoted = len(result) if token == "«" else None
            start += start == len(result) - 1 and token == "»"
        elif token in (".", "?", "!") and not abbreviated:
            start = len(result)
    return result
