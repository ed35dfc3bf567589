"""Amazon Transcribe's JSON. Numbers are strings, and each mark is an item of its own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from slt.asr_nbest.source import Source
from slt.asr_nbest.transcripts.alternatives import ranked
from slt.asr_nbest.transcripts.cutting import cut, in_time_order, numbered
from slt.asr_nbest.transcripts.documents import Label, Record, Score, Time, field_names, records
from slt.asr_nbest.transcripts.matching import fitted
from slt.asr_nbest.transcripts.timed import Word, attach_marks, fill_in, label, path_of, spoken
from slt.core.lattice import Lattice

Speakers = dict[float | None, str | None]  # by a word's start


class _Choice(Record):
    content: str
    confidence: Score | None = None


class _Item(Record):
    """Among the results, the word is the first of its alternatives; in a segment, it is direct."""

    type: str = "pronunciation"
    id: int | None = None
    start_time: Time | None = None
    end_time: Time | None = None
    alternatives: tuple[_Choice, ...] = ()
    content: str | None = None
    confidence: Score | None = None
    speaker_label: Label = None
    channel_label: Label = None

    def __post_init__(self) -> None:
        if self.alternatives:
            best = self.alternatives[0]
            self.content, self.confidence = best.content, best.confidence
        elif self.content is None:
            raise ValueError("an item has no content")


class _Alternative(Record):
    transcript: str | None = None
    items: tuple[_Item, ...] = ()


class _Segment(Record):
    alternatives: list[_Alternative]
    start_time: Time | None = None
    end_time: Time | None = None


class _Stretch(Record):
    start_time: Time
    end_time: Time
    items: list[int]
    id: Label = None
    transcript: str | None = None
    speaker_label: Label = None


class _Labelled(Record):
    start_time: Time
    speaker_label: Label = None


class _Turn(Record):
    items: tuple[_Labelled, ...] = ()


class _Turns(Record):
    segments: tuple[_Turn, ...] = ()


class _Channel(Record):
    channel_label: Label
    items: list[_Item]


class _Channels(Record):
    channels: tuple[_Channel, ...] = ()


class _Results(Record):
    transcripts: tuple[_Alternative, ...] = ()
    items: list[_Item] | None = None
    segments: tuple[_Segment, ...] = ()
    audio_segments: tuple[_Stretch, ...] = ()
    speaker_labels: _Turns | None = None
    channel_labels: _Channels | None = None

    def __post_init__(self) -> None:
        if self.items is None and not (self.transcripts or self.segments or self.channel_labels):
            raise ValueError("there are no transcripts or items")


class _Job(Record):
    results: _Results


def matches(source: Source) -> bool:
    names = field_names(source)
    return bool(names & {"jobName", "transcripts", "audio_segments"}) or (
        {"results", "items", "start_time"} <= names
    )


def read(source: Source) -> Iterator[Lattice]:
    jobs = records(source, _Job, "Amazon Transcribe")
    return numbered(segment for job in jobs for segment in _segments(source, job.results))


def _segments(source: Source, results: _Results) -> Iterable[Lattice]:
    speakers = _speakers(results)
    if results.segments:
        return [_listed(source, segment, speakers) for segment in results.segments]
    if results.audio_segments:
        items = {item.id: item for item in results.items or ()}
        return in_time_order(_stretch(one, items, speakers) for one in results.audio_segments)
    if channels := _channels(results):
        return in_time_order(
            segment
            for name, own in channels.items()
            for segment in cut(fill_in(spoken(_words(own, speakers)), None, label(name)))
        )
    texts = [stated.transcript for stated in results.transcripts if stated.transcript]
    return cut(fitted(" ".join(texts) or None, _words(results.items or (), speakers)))


def _listed(source: Source, segment: _Segment, speakers: Speakers) -> Lattice:
    listed = [fitted(a.transcript, _words(a.items, speakers)) for a in segment.alternatives]
    return ranked(source, listed, segment.start_time, segment.end_time)


def _stretch(stretch: _Stretch, items: dict[int | None, _Item], speakers: Speakers) -> Lattice:
    words = _words([items[id] for id in stretch.items if id in items], speakers)
    words = fill_in(fitted(stretch.transcript, words), None, label(stretch.speaker_label))
    return path_of(words, stretch.start_time, stretch.end_time, label(stretch.id) or "")


def _speakers(results: _Results) -> Speakers:
    turns = results.speaker_labels.segments if results.speaker_labels else ()
    named = [item for item in results.items or () if item.speaker_label is not None]
    speakers: Speakers = {item.start_time: label(item.speaker_label) for item in named}
    return speakers | {i.start_time: label(i.speaker_label) for turn in turns for i in turn.items}


def _channels(results: _Results) -> dict[Label, list[_Item]]:
    if results.channel_labels:
        return {channel.channel_label: channel.items for channel in results.channel_labels.channels}
    channels = defaultdict(list)
    if results.items and results.items[0].channel_label is not None:
        for item in results.items:
            channels[item.channel_label].append(item)
    return channels


def _words(items: Iterable[_Item], speakers: Speakers) -> list[Word]:
    return attach_marks(
        (
            Word(
                item.content or "",
                item.start_time,
                item.end_time,
                item.confidence,
                speakers.get(item.start_time) or label(item.channel_label),
            ),
            item.type == "punctuation",
        )
        for item in items
    )
