"""Azure Speech's JSON: real-time results, batch transcriptions and fast transcriptions."""

from collections.abc import Iterator

from slt.asr_nbest.source import Source
from slt.asr_nbest.transcripts.alternatives import ranked
from slt.asr_nbest.transcripts.cutting import in_time_order, numbered
from slt.asr_nbest.transcripts.documents import Label, Record, Score, Time, field_names, records
from slt.asr_nbest.transcripts.matching import fitted
from slt.asr_nbest.transcripts.timed import Word, fill_in, label
from slt.core.lattice import Lattice

_TICKS = 10_000_000  # in a second
_NO_SPEECH = ("nomatch", "initialsilencetimeout", "babbletimeout", "endofdictation")


class _Timed(Record, rename="camel"):
    """Real-time results count ticks in `offset`, where batches write an ISO duration."""

    offset: Time | str | None = None
    duration: Time | str | None = None
    offset_in_ticks: Time | None = None
    duration_in_ticks: Time | None = None
    offset_milliseconds: Time | None = None
    duration_milliseconds: Time | None = None

    def span(self) -> tuple[float | None, float | None]:
        for start, length, unit in (
            (self.offset_in_ticks, self.duration_in_ticks, _TICKS),
            (self.offset, self.duration, _TICKS),
            (self.offset_milliseconds, self.duration_milliseconds, 1000),
        ):
            if isinstance(start, float) and isinstance(length, float):
                return start / unit, (start + length) / unit
        return None, None


class _Word(_Timed):
    word: str | None = None
    display_text: str | None = None
    text: str | None = None
    confidence: Score | None = None


class _Alternative(Record, rename="camel"):
    lexical: str | None = None
    display: str | None = None
    confidence: Score | None = None
    words: list[_Word] | None = None
    display_words: list[_Word] | None = None

    def __post_init__(self) -> None:
        if self.lexical is None and self.display is None:
            raise ValueError("an alternative has no lexical or display text")


class _Phrase(_Word):
    recognition_status: Label = None
    n_best: list[_Alternative] | None = None
    words: list[_Word] | None = None
    id: Label = None
    channel: Label = None
    speaker: Label = None
    speaker_id: Label = None


class _Document(_Phrase):
    recognized_phrases: list[_Phrase] | None = None
    phrases: list[_Phrase] | None = None


def matches(source: Source) -> bool:
    telling = {"nbest", "recognitionstatus", "combinedrecognizedphrases", "combinedphrases"}
    names = set(map(_camel, field_names(source)))
    return "recognizedPhrases" in names or any(
        name.lower() in telling and not name.islower() for name in names
    )


def read(source: Source) -> Iterator[Lattice]:
    return numbered(_segments(source))


def _camel(name: str) -> str:
    return name[:1].lower() + name[1:]


def _segments(source: Source) -> Iterator[Lattice]:
    for document in records(source, _Document, "Azure Speech", rename=_camel):
        phrases = document.phrases or document.recognized_phrases
        if phrases is None and document.phrases is None:
            if not _is_silent(document):
                yield _lattice(source, document, False)
            continue
        stereo = len({phrase.channel for phrase in phrases or ()}) > 1
        yield from in_time_order(
            _lattice(source, phrase, stereo) for phrase in phrases or () if not _is_silent(phrase)
        )


def _is_silent(phrase: _Phrase) -> bool:
    return str(phrase.recognition_status).lower() in _NO_SPEECH


def _lattice(source: Source, phrase: _Phrase, stereo: bool) -> Lattice:
    text = phrase.text if phrase.display_text is None else phrase.display_text
    if phrase.n_best is None and text is None:
        status = label(phrase.recognition_status) or "not given"
        raise source.error(f"a result has no NBest or DisplayText; its status is {status[:40]}")
    listed = phrase.n_best or [_Alternative("", text, phrase.confidence, phrase.words)]
    distinct: dict[str | None, _Alternative] = {}
    for alternative in listed:  # Only the first is formatted, so its repeat may look different.
        distinct.setdefault(alternative.lexical or alternative.display, alternative)
    speaker = label(phrase.speaker) or label(phrase.speaker_id)
    if stereo and speaker is None:
        speaker = f"channel {label(phrase.channel)}"
    words = [fill_in(_words(alternative), None, speaker) for alternative in distinct.values()]
    return ranked(source, words, *phrase.span(), listed[0].confidence, label(phrase.id) or "")


def _words(alternative: _Alternative) -> list[Word]:
    words = [
        Word(word.word or word.display_text or word.text or "", *word.span(), word.confidence)
        for word in alternative.words or alternative.display_words or ()
    ]
    return fitted(alternative.display or alternative.lexical or "", words)
