"""What stands for a word that is too rare to be known: its ending, or its form without digits."""

import re
from collections import Counter
from collections.abc import Sequence

_DIGIT = re.compile(r"\d")
_LONGEST_ENDING = 4
_LEAST_SHARERS = 10


def fold_digits(word: str) -> str:
    """The word with `5` for each digit."""
    return word if word.isalpha() else _DIGIT.sub("5", word)


def endings_of(word: str) -> list[str]:
    """From the longest to the empty one. Each begins with a space, so that it is no word."""
    tail = fold_digits(word)[-_LONGEST_ENDING:]
    return [" " + tail[start:] for start in range(len(tail) + 1)]


def shared_endings(words: Sequence[str]) -> list[str]:
    """Each word's longest ending that several of the words have, or else the empty one."""
    endings = list(map(endings_of, words))
    counts = Counter(ending for own in endings for ending in own)
    return [next((one for one in own if counts[one] >= _LEAST_SHARERS), " ") for own in endings]
