"""whisper.cpp's JSON. The full form lists each segment's subword tokens."""

import re
from codecs import getincrementaldecoder
from collections.abc import Iterator
from pathlib import Path

from slt.asr_nbest.limits import MAX_CHARACTERS
from slt.asr_nbest.source import Source, first_bytes
from slt.asr_nbest.transcripts.cutting import cut, numbered
from slt.asr_nbest.transcripts.documents import Label, Record, Score, Time, field_names, records
from slt.asr_nbest.transcripts.matching import fitted
from slt.asr_nbest.transcripts.sounds import without_sounds
from slt.asr_nbest.transcripts.timed import Word, fill_in, label, path_of
from slt.core.files import FilePath
from slt.core.lattice import Lattice

_OPENING = re.compile(rb'\{\s*"systeminfo"')
_TEXT = re.compile(rb'"text": ?"((?:[^"\\]++|\\.)*+)"(?=(,\s*+"(?:timestamps|id)")?)')


class _Offsets(Record, rename={"start": "from", "end": "to"}):
    start: Time  # milliseconds
    end: Time


class _Token(Record):
    text: str
    offsets: _Offsets | None = None
    p: Score | None = None


class _Segment(Record):
    text: str
    offsets: _Offsets
    tokens: tuple[_Token, ...] = ()
    speaker: Label = None


class _Transcript(Record):
    transcription: list[_Segment]


def matches(source: Source) -> bool:
    names = field_names(source)
    return "systeminfo" in names or {"transcription", "offsets"} <= names


def mended(path: FilePath, encoding: str) -> str | None:
    """The text of a file that is not UTF-8 only because its tokens split characters; else None.

    Tokens are runs of bytes, and are written as they are. A character goes to the one that ends it.
    """
    is_json = encoding == "utf-8" and ".json" in Path(path).suffixes
    if not (is_json and _OPENING.match(first_bytes(path, 100))):
        return None
    content = first_bytes(path, MAX_CHARACTERS + 1)
    if len(content) > MAX_CHARACTERS or content.isascii():
        return None
    segments, tokens = (getincrementaldecoder("utf-8")() for _ in range(2))

    def whole(text: re.Match[bytes]) -> bytes:
        return b'"text": "%s"' % (tokens if text[2] else segments).decode(text[1]).encode()

    try:
        return _TEXT.sub(whole, content).decode()
    except UnicodeDecodeError:
        return None


def read(source: Source) -> Iterator[Lattice]:
    wholes = records(source, _Transcript, "whisper.cpp")
    return numbered(lattice for whole in wholes for lattice in _segments(whole.transcription))


def _segments(segments: list[_Segment]) -> Iterator[Lattice]:
    if _is_word_list(segments):
        words = [
            Word(segment.text.strip(), *_seconds(segment.offsets), *_details(segment))
            for segment in segments
        ]
        text = "".join(segment.text for segment in segments)
        yield from cut(fitted(without_sounds(text.strip()), words, pieces=True))
        return
    for segment in segments:
        words = fitted(without_sounds(segment.text.strip()), _pieces(segment), pieces=True)
        yield path_of(fill_in(words, None, label(segment.speaker)), *_seconds(segment.offsets))


def _is_word_list(segments: list[_Segment]) -> bool:
    """`--max-len 1` makes a segment of each token. Unspaced scripts have no leading spaces."""
    texts = [segment.text for segment in segments]
    spaced = sum(text.startswith(" ") and text[1:2].isascii() for text in texts)
    return 2 * spaced > len(texts) > 3 and all(len(text.split()) < 2 for text in texts)


def _details(segment: _Segment) -> tuple[float | None, str | None]:
    known = [piece.confidence for piece in _pieces(segment) if piece.confidence is not None]
    return min(known, default=None), label(segment.speaker)


def _pieces(segment: _Segment) -> list[Word]:
    return [
        Word(text, *_seconds(token.offsets), token.p)
        for token in segment.tokens
        if (text := token.text.strip()) and not text.startswith(("[_", "<|"))
    ]


def _seconds(offsets: _Offsets | None) -> tuple[float | None, float | None]:
    if offsets is None or offsets.start < 0:
        return None, None
    return offsets.start / 1000, offsets.end / 1000
