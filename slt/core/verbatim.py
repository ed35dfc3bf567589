"""Words that no model should touch: addresses, code, formulas, times and fractions."""

import re
from functools import lru_cache

_OPERATORS = "=+−<>×÷±≤≥≠≈→*^&"
_PAIRS = {")": "(", "]": "[", "}": "{"}
_OPENERS = {opener: closer for closer, opener in _PAIRS.items()}
_BEFORE, _AFTER = "\"'“„‘‚«»¿¡", ".,;:!?…\"'”“’«»。，？！"
_LONGEST = 4096
_TAG = re.compile(
    r"\w*&(?:amp|apos|quot|[lg]t)\b.*|−[\d.,]+|</?[^\W\d_]+>|[*_+]+[^\W\d_]+[*_+]+(?<!__)|[^\W\d_]{3,}\((?:s|e|n|en|es|in)\)"
)
_VERBATIM = re.compile(
    rf"""
    ://|^www\.|\w@\w|^[@\#]\w                       # addresses, handles
    |[a-z\d]{{2}}\.[a-z][a-z\d]|\w\.(?:com|org|net|py|js|txt)\b|^\.[A-Za-z]{{2,}}$  # files, domains
    |^[~.]*/\w.*/|^--\w|\\\w|\w::\w                  # paths, options
    |\w[\[({{].*[\])}}]|[^\W\d]\#$                   # calls, indices
    |\w[)\]]?[_²³{_OPERATORS}]|[_√{_OPERATORS.replace(">", "")}][(\-]?\w|^>\d
    |^(?:[{_OPERATORS}]|[=!<>+]=|[-=]>)$             # an operator on its own
    |^\d[\d.,]*(?:[-–:/]\d[\d.,]*)+$                 # 10:30, 3/4, 1914-18
    |^[A-Z]{{2,}}-\d[\w.]*$                          # GPT-3
    """,
    re.VERBOSE,
)


@lru_cache(maxsize=1 << 16)
def verbatim(word: str) -> str | None:
    """The word without its sentence's marks, if it is to be passed through as it is written."""
    if word.isalpha() or len(word) > _LONGEST or " " in word:
        return None
    core = _unwrapped(word)
    return core if _VERBATIM.search(core) and not _TAG.fullmatch(core) else None


def _unwrapped(word: str) -> str:
    """Take off quotes, marks, and brackets that are unmatched or enclose the whole."""
    while True:
        word = word.lstrip(_BEFORE).rstrip(_AFTER)
        first, last = word[:1], word[-1:]
        if last in _PAIRS and word.count(last) > word.count(_PAIRS[last]):
            word = word[:-1]
        elif first in _OPENERS and word.count(first) > word.count(_OPENERS[first]):
            word = word[1:]
        elif _PAIRS.get(last) == first and word.find(last) >= word.rfind(first):
            word = word[1:-1]
        else:
            return word


def is_operator(word: str) -> bool:
    """Whether this is a sign such as `=` or `<=`, on its own."""
    return (
        0 < len(word) <= 2
        and word[-1] in _OPERATORS
        and verbatim(word) == word
        and not word[0].isalnum()
    )
