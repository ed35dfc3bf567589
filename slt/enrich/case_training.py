"""Training the case model."""

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.core.vocabulary import Vocabulary
from slt.enrich.case import CaseModel, in_doubt, run_offsets
from slt.enrich.case_features import case_attributes, case_profiles, compound_heads
from slt.enrich.crf import train_crf
from slt.enrich.spelling import N_TAGS, UPPER, is_mixed, tag_of
from slt.enrich.stream import Stream

_FOLDS = 10
_MOST_EXAMPLES = 200_000
_SETTLING_COUNT = 5
_SMALL_CORPUS = 50_000  # words; below this, a single sighting is better evidence than the CRF


def train_case(stream: Stream, teaching: Array) -> CaseModel:
    """Learn from the words that are flagged in `teaching` (bool [words])."""
    lexicon = stream.vocabulary
    tags = np.array(list(map(tag_of, stream.spellings.words)), np.int8)[stream.spelled]
    # A capital that opens a sentence says nothing about its word, unless more capitals follow.
    free = teaching & ~stream.sentence_starts(stream.marks) & ~stream.introduced
    counted = free | (teaching & (tags == UPPER))
    settling_count = _SETTLING_COUNT if teaching.sum() >= _SMALL_CORPUS else 1

    # The CRF must learn how far counts hold on new text, so each stretch sees only the others'.
    folds = np.minimum(np.cumsum(teaching) * _FOLDS // teaching.sum(), _FOLDS - 1)  # [words]
    shape = _FOLDS, len(lexicon) + 1, N_TAGS
    cells = np.ravel_multi_index((folds[counted], stream.words[counted], tags[counted]), shape)
    fold_counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape).astype(np.int32)
    counts = fold_counts.sum(axis=0, dtype=np.int32)
    held_out = counts - fold_counts
    profiles = case_profiles(held_out.reshape(-1, N_TAGS)).reshape(_FOLDS, -1)

    doubtful = in_doubt(lexicon, held_out[:, :-1], settling_count)[folds, stream.words]
    runs = _sample_runs(np.flatnonzero(doubtful & free))
    positions = runs.values
    seen = counts[:-1].any(axis=1)
    known = Vocabulary(lexicon.decode(np.flatnonzero(seen)))
    rows = np.append(np.flatnonzero(seen), len(lexicon))  # of `counts`, for `known` and unknown
    heads = rows[compound_heads(lexicon.words, known)][stream.words[positions]]
    attributes = case_attributes(
        stream,
        stream.marks,
        positions,
        profiles[folds, stream.words],
        profiles[folds[positions], heads],
    )
    crf = train_crf(runs.offsets, attributes, tags[positions], N_TAGS)
    return CaseModel(known, counts[rows], _mixed_forms(stream, counted), settling_count, crf)


def _sample_runs(positions: Array) -> Ragged:
    """Runs of neighbouring positions, with about `_MOST_EXAMPLES` in them at most."""
    runs = Ragged(run_offsets(positions), positions)
    draws = np.random.default_rng(0).random(runs.n_rows)
    return runs.take(np.flatnonzero(draws * len(positions) < _MOST_EXAMPLES))


def _mixed_forms(stream: Stream, counted: Array) -> Vocabulary:
    """The forms in mixed case that are their word's most usual form with a capital."""
    counts = np.bincount(stream.spelled[counted], minlength=len(stream.spellings))
    usual: dict[str, str] = {}
    for form in stream.spellings.decode(np.argsort(-counts, kind="stable")[: (counts > 0).sum()]):
        if form != form.lower():
            usual.setdefault(form.lower(), form)
    return Vocabulary(filter(is_mixed, usual.values()))
