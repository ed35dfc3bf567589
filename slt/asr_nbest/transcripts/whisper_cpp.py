"""whisper.cpp's JSON. The full form lists each segment's subword tokens."""

from collections.abc import Iterator

from slt.asr_nbest.source import Source
from slt.asr_nbest.transcripts.cutting import cut, numbered
from slt.asr_nbest.transcripts.documents import Label, Record, Score, Time, field_names, records
from slt.asr_nbest.transcripts.matching import fitted
from slt.asr_nbest.transcripts.sounds import without_sounds
from slt.asr_nbest.transcripts.timed import Word, fill_in, label, path_of
from slt.core.lattice import Lattice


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
