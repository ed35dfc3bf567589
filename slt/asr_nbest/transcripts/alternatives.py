"""N-best lists whose words have details, as lattices."""

from collections import defaultdict
from collections.abc import Sequence
from math import exp

from slt.asr_nbest.source import Source
from slt.asr_nbest.transcripts.matching import aligned, key_of, matching_runs
from slt.asr_nbest.transcripts.timed import Word, details, fill_in, interpolate, path_of, span
from slt.core.lattice import ASR, EMPTY, Lattice, Seconds
from slt.lattices.build import merge_paths

RANK_STEP = 1.0
"""How much lower, as a natural log, each rank scores than the one before."""

Hypothesis = tuple[list[Word], float]


def ranked(
    source: Source,
    alternatives: Sequence[list[Word]],
    start: Seconds | None = None,
    end: Seconds | None = None,
    confidence: float | None = None,
    id: str = "",
) -> Lattice:
    """A list in the service's order. `confidence` serves the words of one that stands alone."""
    if len(alternatives) == 1:
        return path_of(fill_in(alternatives[0], confidence, None), start, end, id)
    if alternatives:
        source.note("The alternatives have no comparable scores, so they were scored by rank.")
    scores = (-RANK_STEP * rank for rank in range(len(alternatives)))
    return scored(list(zip(alternatives, scores, strict=True)), start, end, id)


def scored(
    hypotheses: Sequence[Hypothesis],
    start: Seconds | None = None,
    end: Seconds | None = None,
    id: str = "",
) -> Lattice:
    """Scores are natural logs with any offset. Hypotheses alike but for marks and case are one."""
    distinct: dict[tuple[str, ...], Hypothesis] = {}
    for words, score in sorted(hypotheses, key=lambda hypothesis: -hypothesis[1]):
        distinct.setdefault(tuple([key_of(word.text) for word in words]), (words, score))
    if len(distinct) < 2:
        return path_of(next(iter(distinct.values()))[0] if distinct else [], start, end, id)
    best, top = next(iter(distinct.values()))
    interpolate(best, start, end)
    # The step keeps the file's order among equal scores.
    hypotheses = [
        (_timed_like(best, words, start, end), score - top - 1e-6 * rank)
        for rank, (words, score) in enumerate(distinct.values())
    ]
    if any(word.confidence is None for words, _ in hypotheses for word in words):
        _derive_confidences(hypotheses)
    return _merged(hypotheses, id=id, **span(best, start, end))


def _timed_like(
    best: list[Word], words: list[Word], start: Seconds | None, end: Seconds | None
) -> list[Word]:
    """Some services time only their best hypothesis."""
    if best and best[0].start is not None and all(word.start is None for word in words):
        words = aligned([word.text for word in words], best)
        for word in words:
            word.confidence = None
    if words is not best:
        interpolate(words, start, end)
    return words


def _derive_confidences(hypotheses: Sequence[Hypothesis]) -> None:
    """A word's confidence is the posterior of the hypotheses that have it in the same place."""
    best = [word.text for word in hypotheses[0][0]]
    total = sum(exp(score) for _, score in hypotheses)
    mass: dict[object, float] = defaultdict(float)
    places = [_places([word.text for word in words], best) for words, _ in hypotheses]
    for own, (_, score) in zip(places, hypotheses, strict=True):
        posterior = exp(score) / total
        for place in set(own):
            mass[place] += posterior
    for own, (words, _) in zip(places, hypotheses, strict=True):
        for place, word in zip(own, words, strict=True):
            if word.confidence is None:
                word.confidence = min(1.0, mass[place])


def _places(texts: list[str], best: list[str]) -> Sequence[object]:
    """For each word, its number in the best hypothesis, or else where it departs and how."""
    if texts == best:
        return range(len(best))
    places: list[object] = []
    gap = 0
    for at, other, size in matching_runs(texts, best):
        places += [(gap, key_of(text)) for text in texts[len(places) : at]]
        places += range(other, gap := other + size)
    return places


def _merged(hypotheses: Sequence[Hypothesis], id: str, start: Seconds, end: Seconds) -> Lattice:
    """Words of one spelling and time share an arc, with the details that the better one has."""
    numbers: dict[object, int] = {}
    records: list[Word] = []
    paths = {}
    for words, score in hypotheses:
        path = []
        for word in words:
            key = word.text, word.start, word.end, word.confidence if word.start is None else None
            if (number := numbers.setdefault(key, len(records))) == len(records):
                records.append(word)
            path.append(number)
        paths[tuple(path)] = score
    labels, tails, heads, weights = merge_paths(paths)
    arcs = [Word(EMPTY) if number == EMPTY else records[number] for number in labels]
    texts = [word.text for word in arcs]
    return Lattice(
        texts, tails, heads, {ASR: weights}, id=id, start=start, end=end, **details(arcs)
    )
