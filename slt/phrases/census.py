"""The counts that no shard of source phrases can give: of target phrases, and of counts."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from slt.core.arrays import Array
from slt.core.executor import Executor
from slt.core.progress import task
from slt.lm.keys import KeyNumbers
from slt.phrases.bitext import Side
from slt.phrases.corpora import Corpora
from slt.phrases.discounting import count_counts, no_counts
from slt.phrases.held_out import HeldOut
from slt.phrases.instances import find_instances
from slt.phrases.shards import Shard
from slt.phrases.spill import Spill
from slt.phrases.tally import Tally, TallyBuilder, repeated_entries, tally_entries


class Census(NamedTuple):
    repeated: Tally  # of target phrases seen more than once, with a row by corpus if asked for
    counts_of_counts: Array  # `count_counts` of the phrase pairs
    held_counts: Array  # int64, the sum of `HeldOut.cells` over the corpus, if asked for

    def target_counts(self, digests: Array) -> Array:
        return np.maximum(self.repeated.counts(digests), 1)


def take_census(
    source: Side,
    target: Side,
    target_shards: Sequence[Shard],
    max_length: int,
    executor: Executor,
    spill: Spill,
    corpora: Corpora | None = None,
    held_out: HeldOut | None = None,
) -> Census:
    count = partial(_count, source, target, max_length, corpora, held_out)
    counts_of_counts, repeated = no_counts(), TallyBuilder(spill)
    held_counts = np.zeros(held_out.n_cells if held_out else 0, np.int64)
    with task("Counting phrases", len(target_shards)) as advance:
        for entries, histogram, cells in executor.spread(count, target_shards):
            repeated.add(entries)
            counts_of_counts += histogram
            np.add.at(held_counts, cells, 1)
            advance(1)
        return Census(repeated.finish(), counts_of_counts, held_counts)


def _count(
    source: Side,
    target: Side,
    max_length: int,
    corpora: Corpora | None,
    held_out: HeldOut | None,
    shard: Shard,
) -> tuple[list[Array], Array, Array]:
    instances = find_instances(target, source, shard, max_length)  # The fields' sides are swapped.
    if corpora:
        numbers, examples = KeyNumbers(len(instances)).add(instances["source"])
        rows = corpora.count(numbers, len(examples), instances["target_start"])
        digests, counts = instances["source"][examples], rows.sum(axis=1)
        entries = tally_entries(digests[counts > 1], counts[counts > 1], rows[counts > 1])
    else:
        entries = repeated_entries(instances["source"])
    histogram = count_counts(np.unique(instances["pair"], return_counts=True)[1])
    return entries, histogram, held_out.cells(instances) if held_out else np.zeros(0, np.int64)
