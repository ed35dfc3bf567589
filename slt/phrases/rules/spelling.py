"""Reads the words, gaps and links of rules from their occurrences."""

from typing import Any, NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.intrinsics import GOLDEN, mix
from slt.core.jit import inline, kernel
from slt.phrases.instances import link_range
from slt.phrases.rules.occurrences import Corpus, Occurrences
from slt.phrases.table import MAX_PHRASE_WORDS

SIGHTING = np.dtype(
    [
        ("source", np.uint64),  # digests; the target's includes the head
        ("target", np.uint64),
        ("sentence", np.int32),
        ("number", np.int32),  # among the occurrences of its batch
        ("order", np.uint16),  # digests that tell apart rules with the same sides: of the gaps'
        ("alignment", np.uint16),  # links, and of all links
        ("share", np.uint16),
        ("gaps", np.uint8),
        ("symbols", np.uint8),  # of the source side
    ]
)
"""An occurrence, as much as counting needs."""

FACTS = np.dtype(
    [
        ("alignment", np.uint64),  # a digest
        ("lexical", np.float32, 2),  # the log weights of the source and of the target
        ("head", np.int16),
        ("reorders", np.bool_),  # whether a gap's link crosses another link
    ],
    align=True,
)


class Spelt(NamedTuple):
    sources: Ragged
    targets: Ragged
    links: Ragged  # as in `Rows.alignments`
    facts: Array  # FACTS


class _Rule(NamedTuple):
    """Room for one rule. The last two are indexed from the start of its target span."""

    source: Array
    target: Array
    links: Array
    gap_at: Array  # 1 + the span of a gap that begins here; all 0 between rules
    symbol_at: Array


def sight(corpus: Corpus, found: Occurrences) -> Array:
    """A SIGHTING for each occurrence."""
    sightings = np.empty(len(found.outer), SIGHTING)
    sentences = corpus.source_starts.searchsorted(found.spans["start"], "right") - 1
    _sight(corpus, found, sentences, _room(), sightings)
    return sightings


def spell(corpus: Corpus, found: Occurrences, numbers: Array) -> Spelt:
    """The rules of the given occurrences."""
    spans, links = found.spans[found.outer[numbers]], corpus.source.tokens["links"]
    most = (
        (spans["end"] - spans["start"], np.int32),
        (spans["right"] - spans["left"], np.int32),
        (links[spans["end"]] - links[spans["start"]], np.uint16),
    )
    sources, targets, links = (np.empty(lengths.sum(), dtype) for lengths, dtype in most)
    lengths, facts = np.empty((len(numbers), 3), np.int64), np.empty(len(numbers), FACTS)
    room = _room()._replace(source=sources, target=targets, links=links)
    _spell_all(corpus, found, np.ascontiguousarray(numbers), room, lengths, facts)
    sides = [
        Ragged(offsets_of(own), values[: own.sum()].copy())
        for own, values in zip(lengths.T, room, strict=False)
    ]
    return Spelt(sides[0], sides[1], sides[2], facts)


def _room() -> _Rule:
    source, target, gap_at, symbol_at = np.zeros((4, MAX_PHRASE_WORDS), np.int32)
    return _Rule(source, target, np.empty(MAX_PHRASE_WORDS**2, np.uint16), gap_at, symbol_at)


@inline
def _spell_target(corpus: Corpus, spans: Array, outer: Any, gaps: Array, rule: _Rule) -> Any:
    """Returns the number of symbols, and their lexical weight."""
    for gap in gaps:
        rule.gap_at[spans[gap]["left"] - outer["left"]] = 1 + gap
    position, count, lexical = np.int64(outer["left"]), 0, 0.0
    while position < outer["right"]:
        here = position - outer["left"]
        rule.symbol_at[here], gap = count, rule.gap_at[here] - 1
        if gap >= 0:
            rule.target[count] = corpus.target_gap + spans[gap]["label"]
            rule.gap_at[here], position = 0, np.int64(spans[gap]["right"])
        else:
            rule.target[count] = corpus.target.tokens[position]["word"]
            lexical += corpus.target.tokens[position]["lexical"]
            position += 1
        count += 1
    return count, lexical


@inline
def _spell_source(corpus: Corpus, spans: Array, outer: Any, gaps: Array, rule: _Rule) -> Any:
    """Follows `_spell_target`. Returns the numbers of symbols and links, and the lexical weight."""
    position, count, n_links, passed, lexical = np.int64(outer["start"]), 0, 0, 0, 0.0
    left, right = outer["left"], outer["right"]
    while position < outer["end"]:
        if passed < len(gaps) and spans[gaps[passed]]["start"] == position:
            gap = spans[gaps[passed]]
            rule.source[count] = corpus.source_gap + gap["label"]
            rule.links[n_links] = count << 8 | rule.symbol_at[gap["left"] - left]
            position, n_links, passed = np.int64(gap["end"]), n_links + 1, passed + 1
        else:
            rule.source[count] = corpus.source.tokens[position]["word"]
            lexical += corpus.source.tokens[position]["lexical"]
            first, stop = link_range(corpus.source, int(position))
            for link in range(first, stop):
                partner = corpus.source.partners[link]
                if left <= partner < right:  # Only a single link can have others outside.
                    rule.links[n_links] = count << 8 | rule.symbol_at[partner - left]
                    n_links += 1
            position += 1
        count += 1
    return count, n_links, lexical


@inline
def _digest(values: Array, count: int) -> Any:
    digest = GOLDEN
    for position in range(count):
        digest = mix(digest, values[position])
    return digest


@kernel
def _sight(
    corpus: Corpus, found: Occurrences, sentences: Array, rule: _Rule, sightings: Array
) -> None:
    for number in range(len(sightings)):
        outer = found.spans[found.outer[number]]
        gaps = found.gaps.values[found.gaps.offsets[number] : found.gaps.offsets[number + 1]]
        n_target, _ = _spell_target(corpus, found.spans, outer, gaps, rule)
        n_source, n_links, _ = _spell_source(corpus, found.spans, outer, gaps, rule)
        order = GOLDEN
        for gap in gaps:
            order = mix(order, rule.symbol_at[found.spans[gap]["left"] - outer["left"]])
        seen = sightings[number]
        seen["source"] = _digest(rule.source, n_source)
        seen["target"] = mix(_digest(rule.target, n_target), outer["label"])
        seen["order"], seen["alignment"] = order, _digest(rule.links, n_links)
        seen["sentence"], seen["number"] = sentences[found.outer[number]], number
        seen["share"], seen["gaps"], seen["symbols"] = found.shares[number], len(gaps), n_source


@kernel
def _spell_all(
    corpus: Corpus, found: Occurrences, numbers: Array, rule: _Rule, lengths: Array, facts: Array
) -> None:
    for row, number in enumerate(numbers):
        outer, fact = found.spans[found.outer[number]], facts[row]
        gaps = found.gaps.values[found.gaps.offsets[number] : found.gaps.offsets[number + 1]]
        n_target, fact["lexical"][1] = _spell_target(corpus, found.spans, outer, gaps, rule)
        n_source, n_links, lexical = _spell_source(corpus, found.spans, outer, gaps, rule)
        fact["lexical"][0], fact["head"] = lexical, outer["label"]
        fact["alignment"] = _digest(rule.links, n_links)
        fact["reorders"] = _moves_a_gap(rule, n_links, corpus.source_gap)
        lengths[row, 0], lengths[row, 1], lengths[row, 2] = n_source, n_target, n_links
        source, target, links = rule.source[n_source:], rule.target[n_target:], rule.links[n_links:]
        rule = _Rule(source, target, links, rule.gap_at, rule.symbol_at)


@inline
def _moves_a_gap(rule: _Rule, n_links: int, first_gap: int) -> bool:
    for one in range(n_links):
        if rule.source[rule.links[one] >> 8] >= first_gap:
            for other in range(n_links):
                if (other < one) != (rule.links[other] & 0xFF < rule.links[one] & 0xFF):
                    return True
    return False
