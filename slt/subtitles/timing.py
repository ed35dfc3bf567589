"""Places the words of a translation along its source, in order, through the word alignment."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from slt.core.document import Segment
from slt.core.text import bare_tokens
from slt.subtitles.pieces import BOUND, CLAUSE, Pieces, is_unspaced

_LEANING = 2  # so many unaligned words in a row go with the next, as articles do
_WITHIN_PHRASE = 0.4  # added to the cost of a break inside one of the engine's phrases


class Placed(NamedTuple):
    pieces: Pieces
    positions: list[float]
    """In the source's words, rising: where each piece starts, and where the last ends."""


def place(segment: Segment, pieces: Pieces, walls: Sequence[int] = ()) -> Placed:
    """`walls` are the source words that follow a long pause or a change of speaker.

    Text that was edited, or has no alignment, is spread between the words that are still known.
    """
    words = engine_words(segment, pieces)
    anchors = _in_order(_leaning(_sources(segment, words), pieces.costs))
    positions = _spread(anchors, pieces, len(segment.source.words) or 1, walls)
    return Placed(pieces._replace(costs=_with_phrases(segment, pieces, words)), positions)


def engine_words(segment: Segment, pieces: Pieces) -> list[list[int]]:
    """For each piece, the places in `segment.words` of what it spells. None, if most is new."""
    spans = zip(pieces.lefts, pieces.rights, strict=True)
    shown, owners = _flattened([pieces.text[left:right] for left, right in spans])
    decoded, places = _flattened(segment.words)
    pairs = list(zip(owners, places, strict=False))
    if shown != decoded:
        from rapidfuzz.distance import Indel

        blocks = Indel.opcodes(shown, decoded).as_matching_blocks()
        pairs = [(owners[b.a + n], places[b.b + n]) for b in blocks for n in range(b.size)]
    found: list[list[int]] = [[] for _ in pieces.lefts]
    for piece, word in pairs if 2 * len(pairs) >= len(shown) else ():
        found[piece].append(word)
    return found


def _flattened(texts: Sequence[str]) -> tuple[list[str], list[int]]:
    """The bare tokens of all texts, and which text each came from."""
    tokens = list(map(_tokens, texts))
    return [t for own in tokens for t in own], [n for n, own in enumerate(tokens) for _ in own]


@lru_cache(maxsize=1 << 16)
def _tokens(text: str) -> Sequence[str]:
    return "".join(bare_tokens(text)) if is_unspaced(text) else bare_tokens(text)


def _sources(segment: Segment, words: Sequence[Sequence[int]]) -> list[int | None]:
    """The middle one of the source words that each piece translates."""
    linked: dict[int, list[int]] = {}
    for source, target in segment.alignment:
        if source < len(segment.source.words):
            linked.setdefault(target, []).append(source)
    links = (sorted(source for word in own for source in linked.get(word, ())) for own in words)
    return [_median(own) if own else None for own in links]


def _median(ordered: Sequence[int]) -> int:
    return ordered[(len(ordered) - 1) // 2]


def _leaning(sources: Sequence[int | None], costs: Sequence[float]) -> list[int | None]:
    """A few unaligned words go with the word after them, unless a mark parts them from it."""
    result = list(sources)
    for unaligned, run in groupby(range(len(sources)), lambda at: sources[at] is None):
        places = list(run)
        if unaligned and len(places) <= _LEANING:
            for at in reversed(places):
                if at + 1 < len(result) and costs[at + 1] > CLAUSE:
                    result[at] = result[at + 1]
            for at in places:
                if at and result[at] is None:
                    result[at] = result[at - 1]
    return result


def _in_order(sources: Sequence[int | None]) -> list[int | None]:
    """The rising sequence nearest in absolute distance, so one moved verb drags nothing along.

    This is isotonic regression, by pooling adjacent violators.
    """
    pools: list[list[int]] = []
    for source in sources:
        if source is not None:
            pools.append([source])
            while len(pools) > 1 and _median(pools[-2]) > _median(pools[-1]):
                pools[-2:] = [sorted(pools[-2] + pools[-1])]
    fitted = (_median(pool) for pool in pools for _ in pool)
    return [None if source is None else next(fitted) for source in sources]


def _spread(
    anchors: Sequence[int | None], pieces: Pieces, length: int, walls: Sequence[int]
) -> list[float]:
    """Pieces with one anchor, or none, share the source up to the next anchor by their letters."""
    knots = [(0, 0)]  # a piece, and its position
    for at, anchor in enumerate(anchors):
        if anchor is not None and anchor > knots[-1][1]:
            knots[bool(at) * len(knots) :] = [(at, anchor)]
    offsets, stops = [*pieces.lefts, len(pieces.text)], [*walls, length]
    positions: list[float] = []
    for (first, low), (stop, high) in pairwise([*knots, (len(anchors), length)]):
        if None not in anchors[first:stop]:
            high = min(high, stops[bisect_right(walls, low)])
        pace = (high - low) / (offsets[stop] - offsets[first])
        positions += [low + pace * (offset - offsets[first]) for offset in offsets[first:stop]]
    return [*positions, length]


def _with_phrases(segment: Segment, pieces: Pieces, words: Sequence[Sequence[int]]) -> list[float]:
    """The costs of breaks, raised inside the engine's words and phrases."""
    costs, openers = list(pieces.costs), {phrase[2] for phrase in segment.phrases}
    for at, (before, after) in enumerate(pairwise(words), 1):
        if before and after and costs[at] > CLAUSE:
            if before[-1] == after[0]:
                costs[at] += BOUND
            elif openers and after[0] not in openers:
                costs[at] += _WITHIN_PHRASE
    return costs
