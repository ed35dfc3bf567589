"""IBM Watson's JSON: a response, the messages of a stream, or an asynchronous job."""

from bisect import bisect_right
from collections.abc import Iterator
from math import log

from slt.asr_nbest.source import Source
from slt.asr_nbest.transcripts.alternatives import ranked
from slt.asr_nbest.transcripts.documents import Label, Record, Score, Time, field_names, records
from slt.asr_nbest.transcripts.matching import fitted, key_of
from slt.asr_nbest.transcripts.timed import (
    Word,
    details,
    interpolate,
    label,
    span,
    spoken_tokens,
)
from slt.core.lattice import ASR, EMPTY, Lattice
from slt.lattices.build import from_slots

_LEAST = 1e-4  # Confidences are rounded to four places.
_LEAD = 1.05
"""How much likelier than its best rival the transcript's own word is made, at the least."""

Slot = list[tuple[Word, float]]


class _Alternative(Record):
    transcript: str
    confidence: Score | None = None
    timestamps: tuple[tuple[str, Time, Time], ...] = ()
    word_confidence: tuple[tuple[str, Score], ...] = ()


class _Choice(Record):
    word: str
    confidence: Score


class _Bin(Record):
    start_time: Time
    end_time: Time
    alternatives: list[_Choice]


class _Speaker(Record, rename={"start": "from"}):
    start: Time
    speaker: Label


class _Message(Record):
    """A job holds messages, and a message holds results, all under the name `results`."""

    results: "list[_Message] | None" = None
    result_index: int | None = None
    speaker_labels: list[_Speaker] | None = None
    alternatives: list[_Alternative] | None = None
    word_alternatives: tuple[_Bin, ...] = ()
    final: bool = True
    state: Label = None
    error: Label = None


def matches(source: Source) -> bool:
    names = field_names(source)
    return bool(names & {"result_index", "word_alternatives", "word_confidence"}) or (
        {"transcript", "timestamps"} <= names
        or ("final" in names and bool(names & {"transcript", "speaker_labels"}))
    )


def read(source: Source) -> Iterator[Lattice]:
    results: list[_Message] = []
    speakers: dict[float | None, str | None] = {}  # by a word's start
    pending: dict[int, _Message] = {}  # interim results by index
    for message in _messages(source, records(source, _Message, "IBM Watson")):
        speakers |= {turn.start: label(turn.speaker) for turn in message.speaker_labels or ()}
        for index, result in enumerate(message.results or (), message.result_index or 0):
            pending.pop(index, None)
            if not result.final:
                pending[index] = result
            elif not (results and result == results[-1] and _is_timed(result)):
                results.append(result)
    if pending:
        source.note("The stream ends before its last result is final; the interim one was read.")
    for number, result in enumerate([*results, *pending.values()]):
        if result.alternatives is None:
            raise source.error(f'result {number + 1} has no "alternatives"')
        listed = [_words(alternative, speakers) for alternative in result.alternatives]
        if result.word_alternatives and listed:
            source.note("Word alternatives were read as posteriors, with the transcript as best.")
            yield _network(listed[0], result.word_alternatives, str(number))
        else:
            confidence = result.alternatives[0].confidence if listed else None
            yield ranked(source, listed, confidence=confidence, id=str(number))


def _is_timed(result: _Message) -> bool:
    """Only times show that a result was sent twice, not said twice."""
    return bool(result.alternatives and result.alternatives[0].timestamps)


def _messages(source: Source, messages: list[_Message]) -> Iterator[_Message]:
    for message in messages:
        if message.alternatives is not None:
            yield _Message([message])
        elif message.results and any(inner.results is not None for inner in message.results):
            yield from _messages(source, message.results)
        elif message.results is not None or message.speaker_labels is not None:
            yield message
        elif message.state is None and message.error is None:
            raise source.error('found an object with no "results" of IBM Watson\'s')


def _words(alternative: _Alternative, speakers: dict[float | None, str | None]) -> list[Word]:
    words = [Word(*stamp, None, speakers.get(stamp[1])) for stamp in alternative.timestamps]
    words = words or [Word(text) for text, _ in alternative.word_confidence]
    if len(words) == len(alternative.word_confidence):
        for word, (_, confidence) in zip(words, alternative.word_confidence, strict=True):
            word.confidence = confidence
    return fitted(alternative.transcript, words)


def _network(best: list[Word], bins: tuple[_Bin, ...], id: str) -> Lattice:
    if all(word.start is None for word in best):
        tops = [
            Word(b.alternatives[0].word, b.start_time, b.end_time) for b in bins if b.alternatives
        ]
        best = fitted(" ".join(word.text for word in best), tops)
    interpolate(best, bins[0].start_time, bins[-1].end_time)
    slots = list(_slots(best, bins))
    arcs = [word for slot in slots for word, _ in slot]
    totals = [sum(share for _, share in slot) for slot in slots]
    scores = [log(p / total) for slot, total in zip(slots, totals, strict=True) for _, p in slot]
    fields = details(arcs) | span(best, None, None)
    texts = [word.text for word in arcs]
    return from_slots(texts, map(len, slots), scores={ASR: scores}, id=id, **fields)


def _slots(best: list[Word], bins: tuple[_Bin, ...]) -> Iterator[Slot]:
    """A word of the transcript joins the bin that holds its middle, or else stands alone."""
    starts = [bin.start_time for bin in bins]
    following: list[list[Word]] = [[] for _ in range(len(bins) + 1)]  # the start of each bin
    place = 0
    for word in best:
        place = max(place, bisect_right(starts, _middle(word)))
        following[place].append(word)
    yield from ([(word, 1.0)] for word in following[0])
    for bin, words in zip(bins, following[1:], strict=True):
        inside = [word for word in words if _middle(word) <= bin.end_time]
        keys = {key_of(choice.word) for choice in bin.alternatives}
        own = max(inside, key=lambda word: key_of(word.text) in keys, default=None)
        if own is None:
            yield _slot(bin, Word(EMPTY))
        yield from (_slot(bin, word) if word is own else [(word, 1.0)] for word in words)


def _middle(word: Word) -> float:
    return ((word.start or 0.0) + (word.end or 0.0)) / 2


def _slot(bin: _Bin, own: Word) -> Slot:
    """Bins are cut off at a threshold. What they lack of 1 goes to the empty word."""
    rivals: dict[str, tuple[Word, float]] = {}
    for choice in sorted(bin.alternatives, key=lambda choice: -choice.confidence):
        if text := "-".join(spoken_tokens(choice.word)):
            word = Word(text, bin.start_time, bin.end_time, choice.confidence, own.speaker)
            rivals.setdefault(key_of(text), (word, max(_LEAST, choice.confidence)))
    if (rest := 1.0 - sum(share for _, share in rivals.values())) > 10 * _LEAST:
        rivals[EMPTY] = Word(EMPTY), rest
    listed, share = rivals.pop(key_of(own.text), (own, _LEAST))
    if own.confidence is None:
        own.confidence = listed.confidence
    return [(own, max([share, *(_LEAD * p for _, p in rivals.values())])), *rivals.values()]
