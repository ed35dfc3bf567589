"""From corpus files to the sentence pairs that are learnt from, and those that are held out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.errors import SltError
from slt.core.progress import log
from slt.core.stored import Stored
from slt.core.vocabulary import Vocabulary
from slt.lm.keys import row_keys
from slt.training.encoding import Side, encode_side
from slt.training.filters import find_faults
from slt.training.given_links import read_given_links
from slt.training.job import Job
from slt.training.sources import Corpus, check_parallel

LEAST_HELD_OUT = 50
"""Weights that are tuned on fewer pairs are worse than the starting ones."""

_HELD_OUT_SHARE = 0.1  # of the first corpus, at most
_MOST_REPEATS = 3  # of a held-out sentence, since all its copies are lost to training


@dataclass(frozen=True)
class Prepared:
    source: Side
    target: Side
    held_source: Ragged
    held_target: Ragged
    held_marks: Ragged
    """Those of `held_target`."""
    links: Ragged | None
    """The user's own alignment."""
    sizes: Sequence[int]
    """How many of the pairs are of each corpus, in order."""

    @property
    def n_first(self) -> int:
        """The size of the corpus that is most like the speech."""
        return next(filter(None, self.sizes))

    def store(self) -> Stored:
        parts = {"source": _store_side(self.source), "target": _store_side(self.target)}
        for name in ("held_source", "held_target", "held_marks", "links"):
            if (rows := getattr(self, name)) is not None:
                parts[name] = store_rows(rows)
        return Stored({"sizes": list(self.sizes)}, parts=parts)

    @classmethod
    def restore(cls, stored: Stored) -> "Prepared":
        parts = stored.parts
        return cls(
            _restore_side(parts["source"]),
            _restore_side(parts["target"]),
            restore_rows(parts["held_source"]),
            restore_rows(parts["held_target"]),
            restore_rows(parts["held_marks"]),
            restore_rows(parts["links"]) if "links" in parts else None,
            stored.settings["sizes"],
        )


def store_rows(rows: Ragged) -> Stored:
    return Stored(arrays=rows._asdict())


def restore_rows(stored: Stored) -> Ragged:
    # Copies, so that kernels see the writable arrays that they are compiled for.
    return Ragged(np.array(stored.arrays["offsets"]), np.array(stored.arrays["values"]))


def _store_side(side: Side) -> Stored:
    arrays = {"vocabulary": side.vocabulary.to_array(), "marks": side.marks}
    return Stored(arrays=arrays | side.sentences._asdict())


def _restore_side(stored: Stored) -> Side:
    vocabulary = Vocabulary.from_array(stored.arrays["vocabulary"])
    return Side(vocabulary, restore_rows(stored), np.array(stored.arrays["marks"]))


def prepare(job: Job) -> Prepared:
    sources, targets = [c.source for c in job.corpora], [c.target for c in job.corpora]
    source, sizes = encode_side(sources, job.source, job.restating[0])
    target, target_sizes = encode_side(targets, job.target, job.restating[1])
    for corpus, size, target_size in zip(job.corpora, sizes, target_sizes, strict=True):
        check_parallel(corpus.source.path, size, corpus.target.path, target_size)
        if not size:
            raise SltError(f"{corpus.source.path} is empty; a corpus has a sentence on each line")
    faults = find_faults(source, target, job.recipe)
    links = None
    if job.alignments:
        links, faults["whose alignment does not fit"] = read_given_links(job, source, target, sizes)
    kept = _drop(faults, job.corpora, sizes)
    if not kept.any():
        raise SltError("no sentence pair is left to train on; check the files and their languages")
    held = np.empty(0, np.int64)
    if job.n_held_out:
        held, copies = _hold_out([source.sentences, target.sentences], kept, sizes[0], job)
        kept &= ~copies
    rows = np.flatnonzero(kept)
    return Prepared(
        source.take(rows),
        target.take(rows),
        source.sentences.take(held),
        target.sentences.take(held),
        target.sentences._replace(values=target.marks).take(held),
        links.take(rows) if links else None,
        np.diff(offsets_of(kept)[offsets_of(sizes)]).tolist(),
    )


def _drop(faults: dict[str, Array], corpora: Sequence[Corpus], sizes: Sequence[int]) -> Array:
    """bool [pairs]: those without a fault. Each of the others is reported under its first."""
    kept, bounds = np.ones(sum(sizes), bool), offsets_of(sizes)
    counts = {}
    for reason, faulty in faults.items():
        counts[reason] = np.diff(offsets_of(faulty & kept)[bounds])
        kept &= ~faulty
    for number, (corpus, size) in enumerate(zip(corpora, sizes, strict=True)):
        dropped = ", ".join(f"{n[number]:,} {reason}" for reason, n in counts.items() if n[number])
        log.info(f"{corpus.name}: {size:,} pairs; dropped {dropped or 'none'}.")
    return kept


def _hold_out(sides: list[Ragged], kept: Array, n_first: int, job: Job) -> tuple[Array, Array]:
    """Rows of the first corpus to tune on, and bool [pairs]: all that share a side with one."""
    eligible, groups = kept.copy(), []
    for side in sides:
        _, group, repeats = np.unique(row_keys(side), return_inverse=True, return_counts=True)
        eligible &= (repeats[group] <= _MOST_REPEATS) & (side.lengths <= job.recipe.max_words)
        groups.append(group)
    candidates = np.flatnonzero(eligible[:n_first])
    available = int(_HELD_OUT_SHARE * len(candidates))
    size = min(job.n_held_out, available) if available >= LEAST_HELD_OUT else 0
    held = np.sort(np.random.default_rng(job.seed).choice(candidates, size, replace=False))
    if size:
        log.info(f"Held out {size:,} pairs of {job.corpora[0].name} for tuning.")
    return held, np.any([np.isin(group, group[held]) for group in groups], axis=0)
