"""Hierarchical rules (Chiang 2007): phrase pairs with one or two smaller pairs cut out.

As in Moses, a rule keeps a linked word, its gaps do not touch in the source, phrases may have
unlinked words at their edges, and the rules of one phrase pair share a count of 1.
"""

from functools import partial
from pathlib import Path

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.core.executor import Executor
from slt.core.jit import inline, kernel
from slt.core.vocabulary import Vocabulary
from slt.phrases.bitext import Side
from slt.phrases.rules.extraction import Method, extract_grammar
from slt.phrases.rules.grammar import UNLABELLED, Grammar
from slt.phrases.rules.occurrences import Corpus, Listing, Occurrences, append, count_links, listed
from slt.phrases.rules.settings import HierarchicalSettings


def extract_hierarchical(
    source: Ragged,
    target: Ragged,
    links: Ragged,
    source_vocabulary: Vocabulary,
    target_vocabulary: Vocabulary,
    settings: HierarchicalSettings,
    executor: Executor,
    scratch: Path,
) -> Grammar:
    """The arguments are those of `extract_table`. The result owes nothing to threads or memory."""
    method = Method(partial(_find, settings), (UNLABELLED,), settings.max_span)
    vocabularies = source_vocabulary, target_vocabulary
    return extract_grammar(
        (source, target, links), vocabularies, method, settings, executor, scratch
    )


def _find(settings: HierarchicalSettings, corpus: Corpus, batch: range) -> Occurrences:
    spans = corpus.phrases(batch, settings.max_span, settings.max_span)
    long_enough = spans["end"] - spans["start"] >= settings.min_gap_words
    fillers = np.flatnonzero(long_enough & (settings.max_gaps > 0))
    origin, end = corpus.source_starts[[batch.start, batch.stop]]
    first_at = spans["start"][fillers].searchsorted(np.arange(origin, end + 1))
    limits = settings.max_symbols, settings.max_gaps
    gaps = np.empty(2, np.int32)
    found = listed(
        spans, partial(_cut, corpus.source, spans, fillers, first_at, origin, *limits, gaps)
    )
    shares = np.bincount(found.outer).clip(max=np.iinfo(np.uint16).max).astype(np.uint16)
    return found._replace(shares=shares[found.outer])


@kernel
def _cut(
    source: Side,
    spans: Array,
    fillers: Array,
    first_at: Array,
    origin: int,
    max_symbols: int,
    max_gaps: int,
    gaps: Array,
    listing: Listing,
) -> None:
    """`fillers` are the spans that may be gaps; `first_at[p - origin]` is the first from `p` on."""
    for outer in range(len(spans)):
        start, end = spans[outer]["start"], spans[outer]["end"]
        if end - start <= max_symbols:
            append(listing, outer, gaps, 0)
        stop = min(start + max_symbols, end)
        for first in fillers[first_at[start - origin] : first_at[stop - origin]]:
            one = spans[first]
            links = count_links(source, start, end) - count_links(source, one["start"], one["end"])
            if links <= 0 or not _contains(spans, outer, first):
                continue
            gaps[0], symbols = first, one["start"] - start + 1
            if symbols + end - one["end"] <= max_symbols:
                append(listing, outer, gaps, 1)
            if max_gaps < 2:
                continue
            low, high = one["end"] + 1, min(one["end"] + max_symbols - symbols, end)
            for second in fillers[first_at[low - origin] : first_at[high - origin]]:
                two = spans[second]
                if (
                    symbols + two["start"] - one["end"] + 1 + end - two["end"] <= max_symbols
                    and _contains(spans, outer, second)
                    and (two["left"] >= one["right"] or two["right"] <= one["left"])
                    and count_links(source, two["start"], two["end"]) < links
                ):
                    gaps[1] = second
                    append(listing, outer, gaps, 2)


@inline
def _contains(spans: Array, outer: int, inner: int) -> bool:
    """For an `inner` that does not start earlier in the source."""
    big, small = spans[outer], spans[inner]
    inside = (big["left"] <= small["left"]) & (small["right"] <= big["right"])
    return bool(inside & (small["end"] <= big["end"]))
