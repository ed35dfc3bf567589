"""Vosk's results, one for each utterance, and the same word records in an application's wrapper."""

from collections.abc import Iterator

from slt.asr_nbest.source import Source
from slt.asr_nbest.transcripts.alternatives import scored
from slt.asr_nbest.transcripts.documents import Record, Score, Time, field_names, records
from slt.asr_nbest.transcripts.matching import fitted
from slt.asr_nbest.transcripts.timed import Word, path_of, text_path
from slt.core.lattice import Lattice


class _Word(Record):
    word: str
    start: Time | None = None
    end: Time | None = None
    conf: Score | None = None


class _Alternative(Record):
    confidence: Score
    """Despite its name, a negated cost."""
    text: str
    result: list[_Word] | None = None


class _Result(Record):
    text: str | None = None
    result: list[_Word] | None = None
    alternatives: list[_Alternative] | None = None
    partial: str | None = None
    content: str | None = None
    words: list[_Word] | None = None
    start: Time | None = None
    end: Time | None = None


def matches(source: Source) -> bool:
    names = field_names(source)
    if {"conf", "word"} <= names or "partial" in names:
        return True
    own = {"text", "result", "word", "start", "end", "alternatives", "confidence", "spk"}
    return names == {"text"} or (names <= own and bool(names & {"result", "alternatives"}))


def read(source: Source) -> Iterator[Lattice]:
    finals = (result for result in records(source, _Result, "Vosk") if result.partial is None)
    for number, result in enumerate(finals):
        text = result.content if result.text is None else result.text
        if result.alternatives is not None:
            source.note("The confidences of alternatives were read as natural logs.")
            listed = [(_words(a.text, a.result), a.confidence) for a in result.alternatives]
            yield scored(listed, id=str(number))
        elif words := result.result or result.words:
            yield path_of(_words(text, words), result.start, result.end, str(number))
        elif text is not None:
            yield text_path(text, result.start, result.end, str(number))
        else:
            raise source.error(f'result {number + 1} has no "text", "result" or "alternatives"')


def _words(text: str | None, words: list[_Word] | None) -> list[Word]:
    return fitted(text, [Word(w.word, w.start, w.end, w.conf) for w in words or ()])
