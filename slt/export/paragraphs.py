"""Running text, in paragraphs that end at a new speaker or talk, or at the best pause."""

from collections.abc import Iterable, Iterator
from typing import IO

from slt.core.document import Segment
from slt.export.content import Content
from slt.subtitles.pieces import join_texts, one_line

_LONG_PAUSE = 3.0  # seconds that end even a short paragraph
_LONG = 900  # characters after which any sentence does; the pause needed falls towards that


def write(content: Content, file: IO[str]) -> None:
    for number, paragraph in enumerate(_paragraphs(content.segments)):
        file.write("\n" * bool(number) + join_texts(paragraph) + "\n")


def _paragraphs(segments: Iterable[Segment]) -> Iterator[list[str]]:
    texts: list[str] = []
    before = None
    for segment in segments:
        if text := one_line(segment.translation):
            if before and _parts(before, segment, sum(map(len, texts))):
                yield texts
                texts = []
            texts.append(text)
            before = segment
    if texts:
        yield texts


def _parts(before: Segment, after: Segment, length: int) -> bool:
    old, new = (before.source.speakers or [None])[-1], (after.source.speakers or [None])[0]
    if before.source.talk != after.source.talk or (old != new and None not in (old, new)):
        return True
    pause = 0 if before.end is None or after.start is None else max(0, after.start - before.end)
    return pause >= _LONG_PAUSE * (1 - length / _LONG)
