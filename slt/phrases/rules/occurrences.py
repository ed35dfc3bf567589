"""Where rules occur. Every kind of rule is a phrase pair with smaller pairs cut out of it."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged, frozen
from slt.core.executor import Executor
from slt.core.jit import inline
from slt.core.vocabulary import Vocabulary
from slt.phrases.bitext import Side, link_corpus
from slt.phrases.instances import find_instances, find_loose_instances
from slt.phrases.shards import Shard
from slt.phrases.spill import Spill

SPAN = np.dtype([(name, np.int32) for name in ("start", "end", "left", "right", "label")])
"""The tokens `start:end` of the source `Side` and `left:right` of the target. Label 0 is none."""

_BATCH_WORDS = 1 << 14


class Corpus(NamedTuple):
    source: Side
    target: Side
    source_starts: Array  # int64 [pairs + 1], the position of each sentence's first word
    target_starts: Array
    source_gap: int  # the word id of a gap with label 0, which other labels follow
    target_gap: int

    @classmethod
    def link(
        cls,
        rows: tuple[Ragged, Ragged, Ragged],
        vocabularies: tuple[Vocabulary, Vocabulary],
        executor: Executor,
        spill: Spill,
    ) -> "Corpus":
        """`rows` are the source, the target and the links."""
        source, target = link_corpus(*rows, executor, spill)
        starts = [frozen(side.offsets + np.arange(1, side.n_rows + 2)) for side in rows[:2]]
        return cls(source, target, starts[0], starts[1], *map(len, vocabularies))

    def batches(self) -> list[range]:
        """The sentence pairs, a few at a time."""
        starts = self.source_starts
        firsts = starts.searchsorted(np.arange(1, starts[-1], _BATCH_WORDS))
        cuts = np.unique(np.append(firsts, len(starts) - 1)).tolist()
        return [range(first, end) for first, end in pairwise(cuts)]

    def phrases(self, batch: range, source_length: int, target_length: int) -> Array:
        """A SPAN for each phrase pair of up to these lengths, in order of `start`, then `end`."""
        shard = Shard(self._positions(batch), 1, source_length)
        return _spans(find_instances(self.source, self.target, shard, target_length))

    def single_links(self, batch: range, is_wanted: Array) -> Array:
        """A SPAN for each link of the wanted source words, consistent with other links or not."""
        positions = self._positions(batch)
        words = self.source.tokens["word"][positions]
        wanted = frozen(positions[(words >= 0) & is_wanted[words]])
        return _spans(find_loose_instances(self.source, self.target, wanted))

    def _positions(self, batch: range) -> Array:
        first, end = self.source_starts[[batch.start, batch.stop]]
        return frozen(np.arange(first, end - 1, dtype=np.int32))


class Occurrences(NamedTuple):
    spans: Array  # SPAN
    outer: Array  # int32 [occurrences], the span that each is cut from
    gaps: Ragged  # int32 [occurrences], the spans that are cut out, in source order
    shares: Array  # uint16 [occurrences]; each counts for 1 / share

    def with_phrases(self, spans: Array) -> "Occurrences":
        """These, and a rule without gaps for each of `spans`."""
        added = np.arange(len(self.spans), len(self.spans) + len(spans), dtype=np.int32)
        return Occurrences(
            np.concatenate([self.spans, spans]),
            np.concatenate([self.outer, added]),
            Ragged(np.pad(self.gaps.offsets, (0, len(spans)), "edge"), self.gaps.values),
            np.pad(self.shares, (0, len(spans)), constant_values=1),
        )


class Listing(NamedTuple):
    """Room for a kernel to `append` occurrences."""

    used: Array  # int64 [2], the occurrences and the gaps so far, which may be more than fit
    outer: Array
    offsets: Array
    gaps: Array


def listed(spans: Array, fill: Callable[[Listing], None]) -> Occurrences:
    """What `fill` appends, each counted in full. It is called again if it needs more room."""
    room = np.array([48, 128]) * len(spans)
    while True:
        outer, gaps = np.empty(room[0], np.int32), np.empty(room[1], np.int32)
        used, offsets = np.zeros(2, np.int64), np.zeros(room[0] + 1, np.int64)
        fill(Listing(used, outer, offsets, gaps))
        if (used <= room).all():
            rows = Ragged(offsets[: used[0] + 1], gaps[: used[1]])
            return Occurrences(spans, outer[: used[0]], rows, np.ones(used[0], np.uint16))
        room = used


@inline
def append(listing: Listing, outer: int, gaps: Array, n_gaps: int) -> None:
    count, before = listing.used[0], listing.used[1]
    listing.used[0], listing.used[1] = count + 1, before + n_gaps
    if count < len(listing.outer) and before + n_gaps <= len(listing.gaps):
        listing.outer[count], listing.offsets[count + 1] = outer, before + n_gaps
        for gap in range(n_gaps):
            listing.gaps[before + gap] = gaps[gap]


@inline
def count_links(side: Side, start: int, end: int) -> int:
    return int(side.tokens[end]["links"] - side.tokens[start]["links"])


def _spans(instances: Array) -> Array:
    spans = np.zeros(len(instances), SPAN)
    spans["start"], spans["left"] = instances["source_start"], instances["target_start"]
    spans["end"] = spans["start"] + instances["source_length"]
    spans["right"] = spans["left"] + instances["target_length"]
    return spans
