"""Words with their times, confidences and speakers, and the one-path lattice that they make."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any

import msgspec

from slt.asr_nbest.words import is_plain, word_of
from slt.core.lattice import Lattice, Seconds

_OPENING_MARKS = tuple("¿¡([„«「『（")
_COLUMNS = {name + "s": attrgetter(name) for name in ("start", "end", "confidence", "speaker")}
_EVENT = re.compile(r"([\[<%][\w -]+[\]>]?)[.,!?]*")


class Word(msgspec.Struct, gc=False):
    text: str
    """As written, with its marks."""
    start: Seconds | None = None
    end: Seconds | None = None
    confidence: float | None = None
    speaker: str | None = None


def label(value: object) -> str | None:
    """A speaker or an id, as one line of text."""
    return None if value is None else " ".join(tokens_of(str(value))) or None


def tokens_of(text: str) -> list[str]:
    # Escapes hid some accents from `Source`.
    return unicodedata.normalize("NFC", text).split()


def spoken_tokens(text: str) -> list[str]:
    """The tokens of a text that stand for no noise or silence."""
    tokens = tokens_of(text)
    return tokens if is_plain(text) else list(filter(_is_spoken, tokens))


@lru_cache(maxsize=1 << 16)
def _is_spoken(token: str) -> bool:
    event = _EVENT.fullmatch(token)
    return bool(word_of(event[1] if event else token))


def spoken(words: list[Word]) -> list[Word]:
    """One record for each token, without noise. A record of several tokens shares out its time."""
    texts = [word.text for word in words]
    if spoken_tokens(" ".join(texts)) == texts:
        return words
    return [part for word in words for part in spread(spoken_tokens(word.text), [word])]


def merged(text: str, words: Sequence[Word]) -> Word:
    """One word in the place of several, as sure as the least sure of them."""
    if len(words) == 1:
        word = words[0]
        return Word(text, word.start, word.end, word.confidence, word.speaker)
    return Word(
        text,
        min((word.start for word in words if word.start is not None), default=None),
        max((word.end for word in words if word.end is not None), default=None),
        min((word.confidence for word in words if word.confidence is not None), default=None),
        words[0].speaker if words else None,
    )


def spread(tokens: Sequence[str], over: Sequence[Word]) -> list[Word]:
    """Words for `tokens`, which take the place of the words `over`."""
    if len(tokens) == len(over):
        return [merged(token, [word]) for token, word in zip(tokens, over, strict=True)]
    whole = merged("", over)
    words = [Word(token, None, None, whole.confidence, whole.speaker) for token in tokens]
    if whole.start is not None and whole.end is not None:
        _share_time(words, whole.start, whole.end)
    return words


def _share_time(words: Sequence[Word], start: Seconds, end: Seconds) -> None:
    """Give each word a share of the span by its length."""
    pace = max(0.0, end - start) / (sum(len(word.text) for word in words) or 1)
    for word in words:
        word.start = round(start, 6)
        start += pace * len(word.text)
        word.end = round(start, 6)


def interpolate(words: Sequence[Word], start: Seconds | None, end: Seconds | None) -> None:
    """Time the words that lie between timed ones, or between those and the segment's edges."""
    waiting: list[Word] = []
    timed = False
    for word in words:
        if word.start is None:
            waiting.append(word)
            continue
        if waiting:
            _share_time(
                waiting, word.start if start is None else min(start, word.start), word.start
            )
            waiting = []
        if word.end is None or word.end < word.start:
            word.end = word.start
        start, timed = word.end, True
    if waiting and timed and start is not None:
        _share_time(waiting, start, start if end is None else end)


def attach_marks(items: Iterable[tuple[Word, bool]]) -> list[Word]:
    """Join the items that are marks (True) to their words, whose times stay as they are."""
    words: list[Word] = []
    opening = ""
    for word, is_mark in items:
        if not is_mark:
            if opening:
                word.text, opening = opening + word.text, ""
            words.append(word)
        elif not words or opening or word.text.startswith(_OPENING_MARKS):
            opening += word.text
        else:
            words[-1].text += word.text
    return words


def fill_in(words: list[Word], confidence: float | None, speaker: str | None) -> list[Word]:
    """Give what is known of a whole segment to the words that lack their own."""
    if confidence is not None or speaker is not None:
        for word in words:
            if word.confidence is None:
                word.confidence = confidence
            if word.speaker is None:
                word.speaker = speaker
    return words


def details(words: Sequence[Word]) -> dict[str, Any]:
    """The optional columns of a lattice with these words on its arcs."""
    columns = {}
    for name, value_of in _COLUMNS.items():
        column = list(map(value_of, words))
        if column and (column[0] is not None or column.count(None) < len(column)):
            columns[name] = column
    return columns


def span(words: Sequence[Word], start: Seconds | None, end: Seconds | None) -> dict[str, Any]:
    """A segment's `start` and `end`: those that the file states, or else those of its words."""
    if words:
        start = words[0].start if start is None else start
        end = words[-1].end if end is None else end
    return {"start": start, "end": end if start is None or end is None else max(start, end)}


def path_of(
    words: Sequence[Word], start: Seconds | None = None, end: Seconds | None = None, id: str = ""
) -> Lattice:
    """The segment of these `spoken` words."""
    interpolate(words, start, end)
    texts = [word.text for word in words]
    return Lattice.from_words(texts, id=id, **details(words), **span(words, start, end))


def text_path(
    text: str,
    start: Seconds | None,
    end: Seconds | None,
    id: str,
    talk: str | None = None,
    speaker: str | None = None,
    confidence: float | None = None,
) -> Lattice:
    """The segment of a text whose words have no times of their own."""
    words = spoken_tokens(text)
    n = len(words)
    confidences = None if confidence is None else [confidence] * n
    speakers = None if speaker is None else [speaker] * n
    if start is not None and end is not None and end < start:
        end = start
    graph = words, range(n), range(1, n + 1)
    return Lattice(*graph, {}, None, None, None, confidences, speakers, id, talk, start, end)
