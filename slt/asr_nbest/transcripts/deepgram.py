"""Deepgram's JSON: the response for a recording, or the messages of a stream."""

from collections.abc import Iterable, Iterator

from slt.asr_nbest.source import Source
from slt.asr_nbest.transcripts.alternatives import ranked
from slt.asr_nbest.transcripts.cutting import cut, in_time_order, numbered
from slt.asr_nbest.transcripts.documents import Label, Record, Score, Time, field_names, records
from slt.asr_nbest.transcripts.matching import fitted
from slt.asr_nbest.transcripts.timed import Word, fill_in, label, path_of
from slt.core.lattice import Lattice


class _Word(Record):
    word: str
    start: Time | None = None
    end: Time | None = None
    confidence: Score | None = None
    punctuated_word: str | None = None
    speaker: Label = None


class _Alternative(Record):
    transcript: str
    words: tuple[_Word, ...] = ()


class _Utterance(_Alternative):
    id: Label = None
    start: Time | None = None
    end: Time | None = None
    channel: int = 0
    speaker: Label = None


class _Channel(Record):
    alternatives: list[_Alternative]


class _Results(Record):
    channels: list[_Channel]
    utterances: list[_Utterance] | None = None


class _Message(Record):
    results: _Results | None = None
    channel: _Channel | list[int] | None = None
    is_final: bool = True
    type: str | None = None

    def __post_init__(self) -> None:
        if self.results is None and self.channel is None and self.type is None:
            raise ValueError("there are no results")


def matches(source: Source) -> bool:
    names = field_names(source)
    return bool(names & {"transaction_key", "punctuated_word", "speech_final"}) or (
        {"alternatives", "transcript"} <= names and bool(names & {"channels", "channel"})
    )


def read(source: Source) -> Iterator[Lattice]:
    messages = records(source, _Message, "Deepgram")
    return numbered(segment for message in messages for segment in _segments(source, message))


def _segments(source: Source, message: _Message) -> Iterable[Lattice]:
    if message.results is not None:
        return in_time_order(_recorded(source, message.results))
    if isinstance(message.channel, _Channel) and message.is_final:
        listed = list(map(_words, message.channel.alternatives))
        return [ranked(source, listed)] if any(listed) else []
    return []


def _recorded(source: Source, results: _Results) -> Iterator[Lattice]:
    def speaker_of(channel: int) -> str | None:
        return f"channel {channel}" if len(results.channels) > 1 else None

    if any(len(channel.alternatives) > 1 for channel in results.channels):
        source.note("Alternatives cover the whole recording, so only the first was read.")
    for utterance in results.utterances or ():
        speaker = label(utterance.speaker) or speaker_of(utterance.channel)
        words = fill_in(_words(utterance), None, speaker)
        yield path_of(words, utterance.start, utterance.end, label(utterance.id) or "")
    if not results.utterances:
        for number, channel in enumerate(results.channels):
            for best in channel.alternatives[:1]:
                yield from cut(fill_in(_words(best), None, speaker_of(number)))


def _words(alternative: _Alternative) -> list[Word]:
    words = [
        Word(w.punctuated_word or w.word, w.start, w.end, w.confidence, label(w.speaker))
        for w in alternative.words
    ]
    return fitted(alternative.transcript, words)
