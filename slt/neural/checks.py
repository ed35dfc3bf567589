"""Catches a network's usual failures, from the two texts alone and in any pair of languages."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from slt.core.document import Flag
from slt.core.text import bare, cased_tokens, lower

FAULTS = (
    Flag.UNTRANSLATED,
    Flag.DROPPED_WORDS,
    Flag.INVENTED_WORDS,
    Flag.REPEATED_WORDS,
    Flag.MISSED_TERM,
)
"""Each is also a feature, which is 1 where the fault was found."""

_DENSE = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")  # worth about three letters
_SHORTEST, _LONGEST, _SLACK = 0.7, 1.8, 12  # of the source's letters; letters either way
_COPIED_RUN, _COPIED_SHARE = 4, 0.75
_REPEATS = 4


def faults(source: Sequence[str], translation: str, terms: Iterable[str] = ()) -> list[Flag]:
    """`source` has the written words that were to be translated, with each of `terms` in place."""
    forms = [token for word in source for token in cased_tokens(word)]
    said, written, terms = list(map(lower, forms)), bare(translation), list(terms)
    wanted, found = _letters(said), _letters(written)
    tests = (
        _is_copied(forms, written, set(bare(" ".join(terms)))),
        found < _SHORTEST * wanted - _SLACK or (wanted and not found),
        found > _LONGEST * wanted + _SLACK,
        _repeats(written) >= 2 * _repeats(said) + _REPEATS,
        not all(_has_term(translation, term) for term in terms),
    )
    return [fault for fault, holds in zip(FAULTS, tests, strict=True) if holds]


def _letters(words: Sequence[str]) -> int:
    text = "".join(words)
    return len(text) + 2 * len(_DENSE.findall(text))


def _is_copied(forms: Sequence[str], written: Sequence[str], fixed: set[str]) -> bool:
    """Names, numbers and terms may be copied, so only other words count."""
    kept = set(written)
    copied = [
        lower(form) in kept
        for place, form in enumerate(forms)
        if form[0].isalpha() and lower(form) not in fixed and (form.islower() or not place)
    ]
    longest = max((len(list(run)) for is_copy, run in groupby(copied) if is_copy), default=0)
    return longest >= _COPIED_RUN or sum(copied) >= max(2, _COPIED_SHARE * len(copied))


def _repeats(words: Sequence[str]) -> int:
    """How many runs of three words, or of six dense characters, have come before."""
    text = "".join(words)
    units, size = (text, 6) if _DENSE.search(text) else (words, 3)
    runs = [tuple(units[at : at + size]) for at in range(len(units) - size + 1)]
    return len(runs) - len(set(runs))


def _has_term(translation: str, term: str) -> bool:
    """Whole, and just as it is written, but for a sentence's capital."""
    forms = "|".join(map(re.escape, (term, term[:1].upper() + term[1:])))
    bounded = f"(?:{forms})" if _DENSE.search(translation) else rf"(?<!\w)(?:{forms})(?!\w)"
    return not term or bool(re.search(bounded, translation))
