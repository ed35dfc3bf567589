"""Speechmatics' JSON: `results` of a job or a stream, and the `words` of format 1.0."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

from slt.asr_nbest.source import Source
from slt.asr_nbest.transcripts.cutting import cut, in_time_order, numbered
from slt.asr_nbest.transcripts.documents import Label, Record, Score, Time, field_names, records
from slt.asr_nbest.transcripts.timed import Word, attach_marks, label, spoken
from slt.core.lattice import Lattice

_UNKNOWN_SPEAKER = "UU"
_MARKS = frozenset(".,!?;:…。，、！？¿¡")

Items = list[tuple[Word, bool]]  # each word or mark, and whether it is a mark


class _Entry(Record):
    """A word, a mark or a speaker's turn in format 1.0."""

    name: str
    time: Time
    duration: Time
    confidence: Score | None = None


class _Choice(Record):
    content: str
    confidence: Score | None = None
    speaker: Label = None


class _Result(Record):
    start_time: Time
    end_time: Time
    type: str = "word"
    alternatives: tuple[_Choice, ...] = ()
    channel: Label = None


class _Message(Record):
    results: list[_Result] | None = None
    words: list[_Entry] | None = None
    speakers: list[_Entry] | None = None
    message: str | None = None

    def __post_init__(self) -> None:
        if self.results is None and self.words is None and self.message is None:
            raise ValueError("there are no results or words")


def matches(source: Source) -> bool:
    names = field_names(source)
    return (
        {"name", "time", "duration"} <= names
        or {"job", "format"} <= names
        or ({"results", "content", "start_time"} <= names and "items" not in names)
    )


def read(source: Source) -> Iterator[Lattice]:
    segments: list[Lattice] = []
    channels: dict[Label, Items] = defaultdict(list)
    for message in records(source, _Message, "Speechmatics"):
        if message.message not in (None, "AddTranscript"):
            continue
        channels[None] += _entries(message.words or [], message.speakers or [])
        for result in message.results or ():
            if result.alternatives:
                channels[result.channel].append(_item(result))
        if message.message is None:  # A job is whole, while a stream's sentences run on.
            segments += _segments(channels)
            channels.clear()
    return numbered(segments + _segments(channels))


def _segments(channels: dict[Label, Items]) -> list[Lattice]:
    parts = [cut(spoken(attach_marks(items))) for items in channels.values() if items]
    return parts[0] if len(parts) == 1 else in_time_order(s for part in parts for s in part)


def _item(result: _Result) -> tuple[Word, bool]:
    best = result.alternatives[0]
    speaker = None if best.speaker == _UNKNOWN_SPEAKER else label(best.speaker)
    times = result.start_time, result.end_time
    word = Word(best.content, *times, best.confidence, speaker or label(result.channel))
    return word, result.type == "punctuation"


def _entries(entries: list[_Entry], turns: list[_Entry]) -> Items:
    turns = sorted(turns, key=lambda turn: turn.time)
    starts = [turn.time for turn in turns[1:]]
    names = [label(turn.name) for turn in turns] or [None]
    items = []
    for entry in entries:
        speaker = names[bisect_right(starts, entry.time + entry.duration / 2)]
        end = round((entry.time + entry.duration) * 1e6) / 1e6
        word = Word(entry.name, entry.time, end, entry.confidence, speaker)
        items.append((word, entry.name in _MARKS))
    return items
