"""English numbers in words, so that `25` and `twenty five` can vote together."""

import re
from collections.abc import Sequence

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: str(value) for value, word in enumerate(_UNITS.split())}
_VALUES |= {word: str(10 * value) for value, word in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
_GROUPED = re.compile(r"[0-9]{1,3}(?:,[0-9]{3})+")
_SMALL = re.compile(r"[0-9]{1,3}")

LONGEST = 12
"""The most words in a number."""


def key_of(token: str) -> str:
    """What a bare word is compared by: `17` for `seventeen`, `1000` for `1,000`, else itself."""
    if "," in token and _GROUPED.fullmatch(token):
        return token.replace(",", "")
    return _VALUES.get(token, token)


def spells(keys: Sequence[str], digits: str) -> bool:
    """Whether these `key_of` words are a way to say `digits`, as a count, a year or a decimal."""
    if "point" in keys:
        whole, _, fraction = digits.partition(".")
        point = keys.index("point")
        return bool(fraction) and spells(keys[:point], whole) and _read(keys[point + 1 :], fraction)
    return bool(keys) and (_count(keys) == digits or _read(keys, digits))


def _read(keys: Sequence[str], digits: str) -> bool:
    """Read out in groups, as in `nineteen oh five`."""
    text = " ".join("0" if key == "oh" else key for key in keys)
    return re.sub(r"\b([2-9])0 ([1-9])\b", r"\1\2", text).replace(" ", "") == digits


def _count(keys: Sequence[str]) -> str | None:
    total = group = 0
    room = 1000  # What is added next must be below this.
    for place, key in enumerate(keys):
        if key in _SCALES:
            group, room = (group or 1) * _SCALES[key], _SCALES[key]
            if room > 100:
                total, group = total + group, 0
        elif _SMALL.fullmatch(key) and int(key) < room:
            group += int(key)
            room = 10 if key in ("20", "30", "40", "50", "60", "70", "80", "90") else 0
        elif place + 1 == len(keys) or not (
            (key == "a" and not place and keys[1] in _SCALES)
            or (key == "and" and place and keys[place - 1] in _SCALES)
        ):
            return None
    return str(total + group)
