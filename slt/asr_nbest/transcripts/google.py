"""Google Cloud Speech-to-Text's JSON, versions 1 and 2, from REST or from a client library."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Annotated

from msgspec import Meta

from slt.asr_nbest.source import Source
from slt.asr_nbest.transcripts.alternatives import ranked
from slt.asr_nbest.transcripts.cutting import cut, in_time_order, numbered
from slt.asr_nbest.transcripts.documents import Label, Record, Score, Time, field_names, records
from slt.asr_nbest.transcripts.matching import fitted
from slt.asr_nbest.transcripts.timed import Word, fill_in, label
from slt.core.lattice import Lattice

_LONG_RESULT = 200  # words
_SNAKE = re.compile(r"_([a-z])")


class _Clock(Record):
    seconds: Time = 0.0
    nanos: Time = 0.0


_Duration = _Clock | Annotated[str, Meta(pattern=r"^[0-9]{1,12}(\.[0-9]*)?s?$")] | Time | None


class _Word(Record, rename="camel"):
    word: str = ""
    start_time: _Duration = None
    end_time: _Duration = None
    start_offset: _Duration = None
    end_offset: _Duration = None
    confidence: Score | None = None
    speaker_tag: Label = None
    speaker_label: Label = None


class _Alternative(Record):
    transcript: str | None = None
    confidence: Score | None = None
    words: tuple[_Word, ...] = ()


class _Result(Record, rename="camel"):
    alternatives: tuple[_Alternative, ...] = ()
    channel_tag: int = 0
    result_end_time: _Duration = None
    result_end_offset: _Duration = None
    is_final: bool | None = None
    stability: Score | None = None


class _Response(_Result):
    """A response, one of the wrappers that operations and batches put around it, or a result."""

    results: "list[_Result] | dict[str, _Response] | None" = None
    response: "_Response | None" = None
    inline_result: "_Response | None" = None
    transcript: "_Response | None" = None
    total_billed_time: _Duration = None
    speech_event_type: Label = None


def matches(source: Source) -> bool:
    names = field_names(source)
    return {"alternatives", "transcript"} <= names or bool(
        names & {"totalBilledTime", "resultEndTime", "resultEndOffset"}
    )


def read(source: Source) -> Iterator[Lattice]:
    snake = any("_" in name for name in field_names(source))
    responses = records(source, _Response, "Google Speech-to-Text", _camel if snake else None)
    recordings: dict[str, list[_Result]] = defaultdict(list)
    for number, response in enumerate(responses):
        for name, results in _results(source, response, ""):
            finals = [r for r in results if r.is_final or not (r.stability or r.is_final is False)]
            whole = response.results is not None and not any(r.is_final for r in results)
            recordings[f"{number} {name}" if whole or name else ""] += finals
    return numbered(chain.from_iterable(_segments(source, own) for own in recordings.values()))


def _camel(name: str) -> str:
    return _SNAKE.sub(lambda found: found[1].upper(), name)


def _results(source: Source, outer: _Response, name: str) -> Iterator[tuple[str, list[_Result]]]:
    """The results of each audio file, with its name if there is one."""
    if inner := outer.response or outer.inline_result or outer.transcript:
        yield from _results(source, inner, name)
    elif isinstance(outer.results, dict):
        for audio, inner in outer.results.items():
            yield from _results(source, inner, audio)
    elif outer.results is not None:
        yield name, outer.results
    elif outer.alternatives:
        yield name, [outer]
    elif outer.total_billed_time is None and outer.speech_event_type is None:
        raise source.error('found an object with no "results" of Google Speech-to-Text\'s')


def _segments(source: Source, results: list[_Result]) -> list[Lattice]:
    results = [r for r in results if any(a.transcript or a.words for a in r.alternatives)]
    speakers = _take_speakers(results)
    stereo = len({result.channel_tag for result in results}) > 1
    ends: dict[int, float | None] = defaultdict(float)  # by channel
    segments = []
    for result in results:
        channel = f"channel {result.channel_tag}" if stereo else None
        listed = [fill_in(_words(a, speakers), None, channel) for a in result.alternatives]
        confidence = result.alternatives[0].confidence or None  # Zero means that it is not set.
        end = _seconds(result.result_end_time or result.result_end_offset)
        if not listed[0] or listed[0][0].start is None:
            start = None if end is None else ends[result.channel_tag]
            segments.append(ranked(source, listed, start, end, confidence))
        elif len(listed) == 1 and (len(results) == 1 or len(listed[0]) > _LONG_RESULT):
            segments += cut(fill_in(listed[0], confidence, None))
        else:
            segments.append(ranked(source, listed, confidence=confidence))
        ends[result.channel_tag] = end
    return in_time_order(segments) if stereo else segments


def _take_speakers(results: list[_Result]) -> dict[tuple[float | None, str], str | None]:
    """Remove a last result that lists all the words again, and give its speakers by word."""
    if len(results) < 2:
        return {}
    first, last = results[0].alternatives[0], results[-1].alternatives[0]
    words = list(map(_word, last.words))
    if not any(word.speaker for word in words):
        return {}
    stated = (last.transcript or "").split()
    if stated and not (first.words and _word(first.words[0]).start == words[0].start):
        return {}
    if stated and len(stated) < len(words):  # Its text is new, and its words include the old.
        last.words = last.words[-len(stated) :]
    elif not stated or words[0].start is not None:
        results.pop()
    if not first.words and not stated:
        results[:] = [_Result((last,))]
    return {(word.start, word.text): word.speaker for word in words if word.start is not None}


def _words(
    alternative: _Alternative, speakers: dict[tuple[float | None, str], str | None]
) -> list[Word]:
    words = list(map(_word, alternative.words))
    if speakers:
        for word in words:
            word.speaker = speakers.get((word.start, word.text), word.speaker)
    return fitted(alternative.transcript or None, words)


def _word(word: _Word) -> Word:
    start = _seconds(word.start_time or word.start_offset)
    end = _seconds(word.end_time or word.end_offset)
    if start is None and end is not None:  # A zero is left out.
        start = 0.0
    text = word.word.partition("|")[0]  # A Japanese word is followed by its reading.
    speaker = label(word.speaker_label or word.speaker_tag or None)
    return Word(text, start, end, word.confidence or None, speaker)


def _seconds(duration: _Clock | str | float | None) -> float | None:
    if isinstance(duration, _Clock):
        return (duration.seconds * 1e9 + duration.nanos) / 1e9
    return float(duration.strip().removesuffix("s")) if isinstance(duration, str) else duration
