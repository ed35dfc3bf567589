"""What the inspector shows of one segment, as plain records."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import ceil, exp
from typing import NamedTuple

from msgspec.structs import replace

from slt.core.document import Segment
from slt.core.lattice import ASR, Lattice, Seconds
from slt.lattices.paths import arc_scores, best_path, n_best, posteriors
from slt.review.rows import Parts, Row
from slt.review.slots import Correction, Network, text_of
from slt.review.spans import Span, covering, locate, source_spans, tokens_of
from slt.subtitles.limits import Limits
from slt.subtitles.pieces import Pieces, divide, one_line

N_BEST = 10


class Word(NamedTuple):
    text: str
    """As it was written. The empty string means that nothing was said here."""
    posterior: float
    best: bool
    """Whether it is on the recogniser's 1-best."""
    chosen: bool
    """Whether it is on the path that was translated."""
    typed: bool = False
    """Whether it is not among the recogniser's words. Its posterior is then 0."""


class Slot(NamedTuple):
    words: Sequence[Word]
    """The likeliest first. Just one is `best`, and just one `chosen`."""
    start: Seconds | None
    end: Seconds | None


class Hypothesis(NamedTuple):
    """One of the recogniser's n-best. To use it, give its text to `Project.set_source`."""

    text: str
    posterior: float
    chosen: bool


class Alternative(NamedTuple):
    """One of the k best translations. To use it, give it to `Project.use_translation`."""

    text: str
    source: str
    score: float
    segment: Segment
    weights: Mapping[str, float]
    basis: Parts


class Phrase(NamedTuple):
    source: str
    target: str
    source_span: Span | None
    """In `Row.source`. None for a phrase without a source."""
    target_span: Span | None
    """In `Row.text`, even if that was edited. None if the phrase is not there."""


class Token(NamedTuple):
    text: str
    mark: str = ""
    """The punctuation that was restored after it."""
    recased: bool = False


class Stage(NamedTuple):
    name: str
    """`heard`, `translated`, `punctuated` or `cased`."""
    tokens: Sequence[Token]

    @property
    def text(self) -> str:
        return " ".join(token.text + token.mark for token in self.tokens)


class Contribution(NamedTuple):
    feature: str
    value: float
    weight: float
    added: float
    """To the score: the value times the weight."""


class Inspection(NamedTuple):
    row: Row
    slots: Sequence[Slot]
    heard: Sequence[Hypothesis]
    """The recogniser's n-best. That of the translation is `Project.alternatives`."""
    phrases: Sequence[Phrase]
    """In the order of the translation."""
    stages: Sequence[Stage]
    contributions: Sequence[Contribution]
    """They add up to `score`. The parts of a split have none until they are translated again."""
    score: float
    machine: str
    """The machine's translation, whatever the reviewer has made of it."""
    unknown_words: Sequence[str]


class Reading(NamedTuple):
    """How a text would read as subtitles."""

    characters: int
    speed: float | None
    """Characters a second; None without times."""
    too_fast: bool
    lines: Sequence[str]
    """The text in the fewest lines, evenly filled. The export chooses its own breaks."""
    cues: int
    """How many subtitles those lines need at least."""

    @property
    def line_lengths(self) -> list[int]:
        return list(map(len, self.lines))


class Differences(NamedTuple):
    """The words of each text that the other lacks at that place."""

    text: Sequence[Span]
    reference: Sequence[Span]


def inspect(
    row: Row,
    lattice: Lattice,
    segment: Segment,
    correction: Correction | None,
    weights: Mapping[str, float],
) -> Inspection:
    return Inspection(
        row,
        _slots(lattice, row.source, correction),
        _hypotheses(lattice, row.source),
        phrases_of(segment, row.text),
        _stages(segment),
        _contributions(segment, weights),
        segment.score,
        segment.translation,
        segment.unknown_words,
    )


def _slots(lattice: Lattice, source: str, correction: Correction | None) -> list[Slot]:
    network = Network(lattice)
    best = network.picks(heard := text_of(lattice.along(best_path(lattice))))
    chosen = correction.picks if correction else best if source == heard else network.picks(source)
    slots = []
    for n, arcs in enumerate(network.slots):
        first, taken = network.arc_of(n, best[n]), network.arc_of(n, chosen[n])
        first = arcs[0] if first is None else first
        words = [
            Word(network.texts[arc], network.posteriors[arc], arc == first, arc == taken)
            for arc in arcs
        ]
        if taken is None:
            words.append(Word(chosen[n], 0.0, False, True, True))
        else:
            words[taken - arcs[0]] = words[taken - arcs[0]]._replace(text=chosen[n])
        start, end = (
            next((column[arc] for arc in arcs if column[arc] is not None), None) if column else None
            for column in (network.lattice.starts, network.lattice.ends)
        )
        slots.append(Slot(words, start, end))
    return slots


def _hypotheses(lattice: Lattice, source: str) -> list[Hypothesis]:
    paths, scores = n_best(lattice, N_BEST), arc_scores(lattice)
    totals = [sum(scores[arc] for arc in path) for path in paths]
    mass, leaving = posteriors(lattice), [0.0] * (lattice.final + 1)
    for tail, share in zip(lattice.tails, mass, strict=True):
        leaving[tail] += share
    first = 1.0  # The best path's probability is the product of those of its turns.
    for arc in paths[0]:
        first *= mass[arc] / (leaving[lattice.tails[arc]] or 1.0)
    texts = (text_of(lattice.along(path)) for path in paths)
    return [
        Hypothesis(text, first * exp(total - totals[0]), text == source)
        for text, total in zip(texts, totals, strict=True)
    ]


def phrases_of(segment: Segment, text: str) -> list[Phrase]:
    source, sources = segment.source_text, source_spans(segment.source)
    targets, phrases = locate(segment.cased, text), []
    for a, b, c, d in segment.phrases:
        left, right = covering(sources[a:b]), covering(targets[c:d])
        said = source[slice(*left)] if left else ""
        phrases.append(Phrase(said, text[slice(*right)] if right else "", left, right))
    return phrases


def _stages(segment: Segment) -> list[Stage]:
    columns = list(zip(segment.words, segment.marks, segment.cased, strict=False))
    return [
        Stage("heard", list(map(Token, segment.source_text.split()))),
        Stage("translated", list(map(Token, segment.words))),
        Stage("punctuated", [Token(word, mark) for word, mark, _ in columns]),
        Stage("cased", [Token(cased, mark, cased != word) for word, mark, cased in columns]),
    ]


def _contributions(segment: Segment, weights: Mapping[str, float]) -> list[Contribution]:
    weights = {"glossary": weights.get(ASR, 0.0), **weights}  # A term's bonus counts as heard.
    return [
        Contribution(name, value, weight := weights.get(name, 0.0), value * weight)
        for name, value in segment.features.items()
    ]


def reading(row: Row, text: str, language: str, limits: Limits) -> Reading:
    pieces, speed = (
        divide(text, language, limits.line_length),
        replace(row, text=one_line(text)).speed,
    )
    lines = _wrapped(pieces, limits.line_length)
    for width in range(len(pieces.text) // len(lines), limits.line_length) if lines[1:] else ():
        if len(narrower := _wrapped(pieces, width)) == len(lines):
            lines = narrower
            break
    too_fast = (speed or 0.0) > limits.reading_speed + 1e-9
    return Reading(len(pieces.text), speed, too_fast, lines, ceil(len(lines) / limits.lines))


def _wrapped(pieces: Pieces, width: int) -> list[str]:
    breaks = [0]
    for at, right in enumerate(pieces.rights):
        if at and right - pieces.lefts[breaks[-1]] > width:
            breaks.append(at)
    lines = pairwise([*breaks, len(pieces.lefts)])
    return [pieces.part(*line) for line in lines] if pieces.text else []


def differences(text: str, reference: str) -> Differences:
    """Word by word, as spans of characters. Case counts, and punctuation does not."""
    from rapidfuzz.distance import Indel

    ours, theirs = tokens_of(text), tokens_of(reference)
    edits = Indel.editops([text[a:b] for a, b in ours], [reference[a:b] for a, b in theirs])
    return Differences(
        [ours[edit.src_pos] for edit in edits if edit.tag == "delete"],
        [theirs[edit.dest_pos] for edit in edits if edit.tag == "insert"],
    )
