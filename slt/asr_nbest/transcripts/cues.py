"""What SRT and WebVTT share: timing lines, markup, and captions that roll."""

import html
import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from slt.asr_nbest.source import Source
from slt.asr_nbest.transcripts.documents import FENCE, line_at
from slt.asr_nbest.transcripts.matching import fitted
from slt.asr_nbest.transcripts.sounds import without_sounds
from slt.asr_nbest.transcripts.timed import Word, label, path_of, text_path
from slt.core.errors import excerpt
from slt.core.lattice import Lattice

Cue = tuple[str, float, float, str]  # id, start, end, text with its markup

CLOCK = r"(?:([0-9]{1,4}+):)?([0-9]{1,2}+):([0-9]{1,2}+(?:[.,][0-9]{1,9}+)?+)(?![:0-9])"
TIMING = re.compile(rf"\n[^\S\n]*+{CLOCK}[^\S\n]*+[-–—]{{1,3}} ?>[^\S\n]*+{CLOCK}.*")
_LIKE_TIMING = re.compile(
    r"\n[^\S\n]*+(\S{0,20}\d ?--> ?-?\d.*|\d\d:\d\d:\d\d[,.]\d{3}(?!\d)[^\w\n]*+[\d:,.]*+$)", re.M
)
_CUT_TIMING = re.compile(r":[0-9]{2}(?:[.,][0-9]{0,2})?\Z")
_TAG = re.compile(
    r"</?(?:[biusvc]|font|lang|ruby|span|em|strong)(?:[ .][^<>]{0,200})?>|<[0-9:.]{5,16}>"
    r"|<rt>[^<]{0,200}(?:</rt>)?|\{\\[^{}]{0,200}\}|\{/?[biu]\}",
    re.IGNORECASE,
)
_BREAK = re.compile(r"<br ?/?>|\\[Nh](?![a-z]{2,}\\)")
_MARKUP = re.compile(r"[<{&\\]")
_ENTITY = re.compile(r"&#?\w{1,10};")
_EVENT = re.compile(rf"<{CLOCK}>|<v(?:\.[^ <>]{{0,99}})? ([^<>]{{0,200}})>")
_FLASH = 0.05  # seconds; rolling captions show the finished line for 10 ms


def read_cues(source: Source, divide: Callable[[str, bool], tuple[str, str]]) -> Iterator[Lattice]:
    """`divide` parts what follows a timing line into the cue's text and the next cue's id.

    It is told whether a cue follows.
    """
    text = "\n" + FENCE.sub("", source.whole())
    cues = _cues(source, text, divide)
    if "<u>" in text:
        cues = _without_highlights(cues)
    if _rolls(cues):
        source.note("These captions roll, so lines that a cue repeats were read once.")
        cues = list(_unrolled(cues))
    return map(_lattice, cues)


def cues_as_shown(
    source: Source, divide: Callable[[str, bool], tuple[str, str]]
) -> list[tuple[float, float, list[str]]]:
    """Each cue's start, end and lines, with repeats and sound descriptions left in."""
    cues = _cues(source, "\n" + source.whole(), divide)
    return [(start, end, _lines(text)) for _, start, end, text in cues]


def _cues(source: Source, text: str, divide: Callable[[str, bool], tuple[str, str]]) -> list[Cue]:
    def fault(cause: str, position: int) -> Exception:
        return source.error(cause, line_at(text, position))

    def between(start: int, end: int) -> tuple[str, str]:
        if ":" in (part := text[start:end]) and (bad := _LIKE_TIMING.search(part)):
            cause = "expected times such as 00:00:01,000 --> 00:00:02,500 but found "
            raise fault(cause + excerpt(bad[1]), start + bad.start())
        return divide(part, end < len(text))

    timings = list(TIMING.finditer(text))
    ends = [*(timing.start() for timing in timings), len(text)]
    opening, id = between(0, ends[0])
    if not timings and opening.strip() and "WEBVTT" not in text[:100]:
        raise source.error("found no cue with times such as 00:00:01,000 --> 00:00:02,500")
    cues: list[Cue] = []
    for timing, stop in zip(timings, ends[1:], strict=True):
        h, m, s, h2, m2, s2 = timing.groups()
        start, end = seconds_of(h, m, s), seconds_of(h2, m2, s2)
        if timing.end() == len(text) and _CUT_TIMING.search(timing[0]):
            raise fault("the file is cut short in the times of a cue", timing.start())
        if end < start:
            raise fault("this cue ends before it starts", timing.start())
        body, following = between(timing.end(), stop)
        cues.append((id or str(len(cues)), start, end, body))
        id = following
    return cues


def seconds_of(hours: str | None, minutes: str, seconds: str) -> float:
    whole = (int(hours) * 60 if hours else 0) + int(minutes)
    return round((whole * 60 + float(seconds.replace(",", "."))) * 1000) / 1000


def _plain(text: str) -> str:
    if not _MARKUP.search(text):
        return text
    text = _TAG.sub("", _BREAK.sub("\n", text))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _lines(text: str) -> list[str]:
    return list(filter(None, map(str.strip, _plain(text).split("\n"))))


def _without_highlights(cues: list[Cue]) -> list[Cue]:
    """Whisper can repeat a cue for each word, with that word underlined."""
    kept = cues[:1]
    for before, cue in pairwise(cues):
        underlined = "<u>" in before[3] or "<u>" in cue[3]
        if underlined and before[3] != cue[3] and _lines(before[3]) == _lines(cue[3]):
            id, start, _, text = kept[-1]
            kept[-1] = id, start, max(start, cue[2]), text
        else:
            kept.append(cue)
    return kept


def _rolls(cues: list[Cue]) -> bool:
    """People repeat themselves too, so it takes a habit of repeating, or a flashed repeat."""
    sample = cues[:200]
    repeats = 0
    for before, (_, start, end, text) in pairwise(sample):
        old, new = _lines(before[3]), _lines(text)
        if _overlap(old, new) and start - before[2] < 1:
            if end - start < _FLASH:
                return True
            repeats += old != new and len(new) > 1
    return repeats >= 2 and 3 * repeats >= len(sample)


def _overlap(old: list[str], new: list[str]) -> int:
    """How many of the last `old` lines open the `new` ones. A screen holds at most four."""
    return next((n for n in range(min(4, len(old), len(new)), 0, -1) if old[-n:] == new[:n]), 0)


def _unrolled(cues: list[Cue]) -> Iterator[Cue]:
    shown: list[str] = []
    for id, start, end, text in cues:
        marked = text.split("\n")
        lines = [_plain(line).strip() for line in marked]
        repeated = _overlap(shown, lines)
        shown = list(filter(None, lines))
        if any(lines[repeated:]):
            yield id, start, end, "\n".join(marked[repeated:])


def _lattice(cue: Cue) -> Lattice:
    id, start, end, marked = cue
    text = without_sounds(_plain(marked))
    if "<" not in marked or len(parts := _EVENT.split(marked)) == 1:
        return text_path(text, start, end, id)
    if len(parts) == 6 and parts[4] and not parts[0].strip():
        return text_path(text, start, end, id, speaker=label(_plain(parts[4])))
    return path_of(fitted(text, _stretches(parts, start, end)), start, end, id)


def _stretches(parts: list[str], start: float, end: float) -> list[Word]:
    """`parts` are a text, then for each tag its three time fields, its voice and the next text."""
    timed = any(parts[3::5])
    stretches = [Word(_plain(parts[0]).strip(), start if timed else None)]
    for at in range(1, len(parts), 5):
        hours, minutes, seconds, voice, text = parts[at : at + 5]
        before = stretches[-1]
        word = Word(_plain(text).strip(), None, None, None, before.speaker)
        if voice is None:
            word.start = before.end = min(max(seconds_of(hours, minutes, seconds), start), end)
        else:
            word.speaker = label(_plain(voice))
            word.start = None if before.text else before.start
        stretches.append(word)
    stretches[-1].end = end if timed else None
    return [word for word in stretches if word.text]
