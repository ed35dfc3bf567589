"""Word alignment of a corpus: two directions that are drawn towards each other, then joined."""

from functools import partial

import numpy as np

from slt.alignment.gibbs import MAX_WORDS, NULL, elect
from slt.alignment.links import MAX_POSITION, SHIFT, collect_links, join_alignments
from slt.alignment.sampler import Sampler
from slt.alignment.symmetrise import symmetrise
from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.errors import SltError
from slt.core.executor import Executor
from slt.core.progress import task

# Python gets control back, and so sees Ctrl-C, after about this much work.
_CELLS_PER_CALL = 100_000_000  # a cell is a source token with a target token of its pair
_CELLS_PER_TOKEN = 10  # what drawing a link costs, beside its cells
_PAIRS_PER_CALL = 20_000


def align(
    source: Ragged, target: Ragged, executor: Executor, seed: int = 0, sweeps: int | None = None
) -> Ragged:
    """The links of each pair of rows of int32 word ids. The number of threads changes nothing.

    By default, the smaller the corpus, the more `sweeps` over it. A pair of over `MAX_WORDS` words
    is aligned in pieces along its diagonal; `split_long_pairs` finds better cuts.
    """
    _check(source, target)
    n_pieces = count_pieces(source, target, MAX_WORDS)
    source, source_starts = cut_evenly(source, n_pieces)
    target, target_starts = cut_evenly(target, n_pieces)
    samples = sample_links(source, target, executor, seed, sweeps)

    def decide(first: int) -> Ragged:
        rows = slice(first, first + _PAIRS_PER_CALL)
        links = symmetrise(*elect_links(source, target, samples, rows))
        shifts = (source_starts[rows] << SHIFT | target_starts[rows]).astype(np.uint32)
        return Ragged(links.offsets, links.values + np.repeat(shifts, links.lengths))

    links = join_alignments(list(executor.map(decide, range(0, source.n_rows, _PAIRS_PER_CALL))))
    return Ragged(links.offsets[offsets_of(n_pieces)], links.values)


def sample_links(
    source: Ragged, target: Ragged, executor: Executor, seed: int, sweeps: int | None = None
) -> list[Array]:
    """The last samples of the target's links and of the source's, each uint8 [sample, token]."""
    cells = int(source.lengths @ target.lengths)
    models, n_samples = _schedule(sweeps or int(np.clip(230_000 / np.sqrt(cells + 1), 20, 300)))
    work = cells + _CELLS_PER_TOKEN * max(len(source.values), len(target.values))
    n_parts = work // _CELLS_PER_CALL + 1
    samples = [np.empty((n_samples, len(side.values)), np.uint8) for side in (target, source)]
    with task("Aligning words", len(models)) as advance:
        seeds = np.random.SeedSequence(seed % (1 << 64)).spawn(2)
        jobs = zip((source, target), (target, source), seeds, strict=True)
        samplers = list(executor.map(lambda job: Sampler(*job), jobs))
        for number, model in enumerate(models):
            _sweep_both(samplers, model, n_parts, executor)
            if (left := len(models) - 1 - number) < n_samples:
                for kept, sampler in zip(samples, samplers, strict=True):
                    kept[left] = sampler.state.links
            advance(1)
    return samples


def elect_links(source: Ragged, target: Ragged, samples: list[Array], rows: slice) -> list[Ragged]:
    """The forward and the reverse alignment of some rows: each token's commonest link."""
    alignments = []
    for side, drawn, order in (target, samples[0], 1), (source, samples[1], -1):
        offsets = side.offsets[rows.start : rows.stop + 1]
        winners = Ragged(offsets - offsets[0], np.empty(offsets[-1] - offsets[0], np.uint8))
        elect(drawn, int(offsets[0]), winners.values, np.zeros(NULL + 1, np.int64))
        tokens = np.flatnonzero(winners.values != NULL)
        numbers = winners.row_numbers()[tokens]
        sources, targets = (winners.values[tokens], tokens - winners.offsets[numbers])[::order]
        alignments.append(collect_links(numbers, sources, targets, winners.n_rows))
    return alignments


def _schedule(sweeps: int) -> tuple[list[int], int]:
    """The model of each sweep, and how many of the last sweeps vote."""
    warm_up = sweeps // 6
    return [1] * warm_up + [2] * warm_up + [3] * (sweeps - 2 * warm_up), 2 * sweeps // 5 + 1


def _sweep_both(samplers: list[Sampler], model: int, n_parts: int, executor: Executor) -> None:
    # Each direction sees the other's links as they were before the sweep, whichever runs first.
    opposite = [sampler.state.links.copy() for sampler in reversed(samplers)]
    factors = list(executor.map(lambda way: samplers[way].estimate(opposite[way], model), (0, 1)))

    def sweep(part: int, way: int) -> None:
        samplers[way].sweep(factors[way], part, n_parts)

    for part in range(n_parts):
        list(executor.map(partial(sweep, part), (0, 1)))


def count_pieces(source: Ragged, target: Ragged, max_words: int) -> Array:
    """Into how many equal pieces each pair must be cut for no side to have over `max_words`."""
    return np.maximum(-(-np.maximum(source.lengths, target.lengths) // max_words), 1)


def cut_evenly(side: Ragged, n_pieces: Array) -> tuple[Ragged, Array]:
    """A row for each piece, and where in its sentence each piece starts."""
    rows = np.repeat(np.arange(side.n_rows), n_pieces)
    ranks = np.arange(len(rows)) - offsets_of(n_pieces)[rows]
    starts = side.lengths[rows] * ranks // n_pieces[rows]
    offsets = np.append(side.offsets[rows] + starts, side.offsets[-1])
    return Ragged(offsets, side.values.astype(np.int32, copy=False)), starts


def _check(source: Ragged, target: Ragged) -> None:
    if source.n_rows != target.n_rows:
        raise SltError(f"{source.n_rows:,} sentences cannot be aligned with {target.n_rows:,}")
    for side in source, target:
        if side.values.min(initial=0) < 0:
            raise ValueError("word ids must not be negative")
        if len(side.values) >= 1 << 32:
            raise SltError("a corpus of over 4 billion words cannot be aligned; use a part of it")
        if (longest := side.lengths.max(initial=0)) > MAX_POSITION + 1:
            raise SltError(
                f"pair {side.lengths.argmax() + 1:,} has {longest:,} words on one side, and at "
                f"most {MAX_POSITION + 1:,} can be aligned; put each sentence on a line of its own"
            )
