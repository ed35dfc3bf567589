"""Whisper's JSON, as openai-whisper, its API, faster-whisper, WhisperX and others write it."""

from bisect import bisect_right
from collections.abc import Iterator
from math import exp

from slt.asr_nbest.source import Source
from slt.asr_nbest.transcripts.cutting import cut, numbered
from slt.asr_nbest.transcripts.documents import Label, Record, Score, Time, field_names, records
from slt.asr_nbest.transcripts.matching import fitted
from slt.asr_nbest.transcripts.sounds import without_sounds
from slt.asr_nbest.transcripts.timed import Word, fill_in, label, path_of, text_path
from slt.core.lattice import Lattice

_DISFLUENCY = "[*]"  # whisper-timestamped


class _Word(Record):
    """WhisperX's `score` is left out: it rates the alignment, not the recognition."""

    word: str | None = None
    text: str = ""
    start: Time | None = None
    end: Time | None = None
    probability: Score | None = None
    confidence: Score | None = None
    speaker: Label = None


class _Segment(Record):
    text: str
    id: Label = None
    start: Time | None = None
    end: Time | None = None
    timestamp: tuple[Time | None, Time | None] | None = None  # Transformers
    words: list[_Word] | None = None
    avg_logprob: Score | None = None
    speaker: Label = None


class _Transcript(_Segment):
    """A whole transcript, or a segment in a bare list of them."""

    text: str | None = None  # type: ignore[assignment]
    segments: list[_Segment] | None = None
    chunks: list[_Segment] | None = None


def matches(source: Source) -> bool:
    names = field_names(source)
    telling = {"segments", "chunks", "language", "usage", "start"}
    return "word_segments" in names or ("text" in names and bool(names & telling))


def read(source: Source) -> Iterator[Lattice]:
    return numbered(_segments(source))


def _segments(source: Source) -> Iterator[Lattice]:
    for whole in records(source, _Transcript, "Whisper"):
        if whole.segments:
            _deal_words(whole.words or [], whole.segments)
            yield from map(_lattice, whole.segments)
        elif whole.chunks:
            yield from _chunks(whole.chunks, whole.text)
        elif whole.text is None:
            if whole.segments is None:
                raise source.error('found an object with no "segments" or "text" of Whisper\'s')
        elif whole.start is not None or whole.timestamp:
            yield _lattice(whole)
        else:
            yield from cut(_words(whole))


def _chunks(chunks: list[_Segment], text: str | None) -> Iterator[Lattice]:
    """The chunks of a Transformers pipeline are either segments or words."""
    if len(chunks) > 1 and all(len(chunk.text.split()) < 2 for chunk in chunks):
        words = [Word(chunk.text.strip(), *(chunk.timestamp or ())) for chunk in chunks]
        if any(chunk.text.startswith(" ") for chunk in chunks):  # CTC models write no spaces.
            text = "".join(chunk.text for chunk in chunks)
        return iter(cut(fitted(text and without_sounds(text.strip()), words, pieces=True)))
    return map(_lattice, chunks)


def _deal_words(words: list[_Word], segments: list[_Segment]) -> None:
    """The API lists the words apart from the segments."""
    if not words or any(segment.words for segment in segments):
        return
    starts = [segment.start or 0.0 for segment in segments]
    dealt: list[list[_Word]] = [[] for _ in segments]
    place = 0
    for word in words:
        if word.start is not None:
            place = max(0, bisect_right(starts, (word.start + (word.end or word.start)) / 2) - 1)
        dealt[place].append(word)
    for segment, own in zip(segments, dealt, strict=True):
        segment.words = own


def _lattice(segment: _Segment) -> Lattice:
    start, end = segment.timestamp or (segment.start, segment.end)
    id, speaker = label(segment.id) or "", label(segment.speaker)
    mean = None if segment.avg_logprob is None else exp(min(0.0, segment.avg_logprob))
    if not segment.words:
        text = without_sounds(segment.text.strip())
        return text_path(text, start, end, id, speaker=speaker, confidence=mean)
    return path_of(fill_in(_words(segment), mean, speaker), start, end, id)


def _words(segment: _Segment) -> list[Word]:
    words = [
        Word(
            (word.word or word.text).strip(),
            word.start,
            word.end,
            word.confidence if word.probability is None else word.probability,
            label(word.speaker),
        )
        for word in segment.words or ()
        if word.text != _DISFLUENCY
    ]
    return fitted(without_sounds(segment.text.strip()), words, pieces=True)
