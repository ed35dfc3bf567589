"""A transcript is stated twice, as text and as timed words. The text says what was written."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from rapidfuzz.distance import Indel

from slt.asr_nbest.transcripts.timed import Word, merged, spoken, spoken_tokens, spread
from slt.core.text import bare_tokens

_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u9fff\uff00-\uffef]")
_CLAUSE_MARKS = tuple("。！？，、；：,.!?")
_PAUSE = 0.3  # seconds
_LONGEST_ALIGNED = 2000
"""Longer lists are aligned a window at a time, so that the time taken stays linear."""


@lru_cache(maxsize=1 << 16)
def key_of(token: str) -> str:
    """What two spellings of a word have in common."""
    return "".join(bare_tokens(token))


def fitted(text: str | None, words: list[Word], pieces: bool = False) -> list[Word]:
    """The tokens of `text`, with the details of the `words` that they match.

    In a script without spaces, `words` say where words end, unless they are mere `pieces`.
    """
    if text is None:
        return spoken(words)
    tokens = spoken_tokens(text)
    if not words:
        return list(map(Word, tokens))
    if tokens == [word.text for word in words]:
        return words
    words = spoken(words)
    if "".join(tokens) == "".join([word.text for word in words]):
        return _regrouped(tokens, words, pieces)
    if not pieces and 2 * len(tokens) < len(words) and _UNSPACED.search(text):
        return words
    return aligned(tokens, words)


def aligned(tokens: Sequence[str], words: Sequence[Word]) -> list[Word]:
    """New words for `tokens`. Those that match none share the time of the words they replace."""
    result: list[Word] = []
    i = j = 0
    for at, other, size in matching_runs(tokens, [word.text for word in words]):
        if i < at:
            result += spread(tokens[i:at], words[j:other])
        i, j = at + size, other + size
        result += [
            Word(token, word.start, word.end, word.confidence, word.speaker)
            for token, word in zip(tokens[at:i], words[other:j], strict=True)
        ]
    return result


def matching_runs(first: Sequence[str], second: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Where each run of like words starts in both, and its length. An empty run ends them."""
    i = j = 0
    while i < len(first) and j < len(second):
        a, b = first[i : i + _LONGEST_ALIGNED], second[j : j + _LONGEST_ALIGNED]
        *runs, _ = Indel.editops(list(map(key_of, a)), list(map(key_of, b))).as_matching_blocks()
        yield from ((i + run.a, j + run.b, run.size) for run in runs)
        if len(a) < _LONGEST_ALIGNED > len(b):
            break
        step = (runs[-1].a + runs[-1].size, runs[-1].b + runs[-1].size) if runs else (0, 0)
        i, j = (i + step[0], j + step[1]) if max(step) > 100 else (i + len(a), j + len(b))
    yield len(first), len(second), 0


def _regrouped(tokens: list[str], words: list[Word], pieces: bool) -> list[Word]:
    """`words` spell `tokens`, but are cut elsewhere, as `well` and `-known` are."""
    result: list[Word] = []
    first = taken = 0  # among the words
    ahead = 0  # the characters of the words taken that no token has used yet
    for token in tokens:
        if not ahead and words[taken].text == token:
            result.append(words[taken])
            first = taken = taken + 1
            continue
        ahead -= len(token)
        while ahead < 0:
            ahead += len(words[taken].text)
            taken += 1
        if ahead:  # A word runs on into the next token.
            return aligned(tokens, words)
        for last in range(first + 1, taken + 1):
            if last == taken or _stay_apart(words[last - 1], words[last], pieces):
                group = words[first:last]
                result.append(merged("".join([word.text for word in group]), group))
                first = last
    return result


def _stay_apart(before: Word, after: Word, pieces: bool) -> bool:
    """Pieces of Chinese are not words: they are joined into clauses, which a model can split."""
    if not (_UNSPACED.search(before.text[-1] + after.text[0]) and key_of(after.text)):
        return False
    pause = 0.0 if before.end is None or after.start is None else after.start - before.end
    return not pieces or before.text.endswith(_CLAUSE_MARKS) or pause >= _PAUSE
