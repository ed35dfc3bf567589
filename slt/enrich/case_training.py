"""Training the case model."""

from dataclasses import replace

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.vocabulary import Vocabulary
from slt.enrich.case import CaseModel, in_doubt, run_offsets
from slt.enrich.case_features import Evidence, case_attributes, case_profiles, relatives
from slt.enrich.case_ngram import CaseNgrams, train_case_ngrams
from slt.enrich.crf import Crf, train_crf
from slt.enrich.spelling import N_TAGS, UPPER, is_mixed, tag_of
from slt.enrich.stream import Stream

_FOLDS = 8
_MOST_EXAMPLES = 500_000
_SMALL_CORPUS = 50_000  # words; below this, n-grams tell the CRF nothing
_TINY_CORPUS = 1_000  # below this, a word's usual form is all the evidence there is


def train_case(stream: Stream, teaching: Array, bounds: Array, plain: bool = False) -> CaseModel:
    """Learn from the segments whose words are flagged in `teaching` (bool [words]).

    `bounds` are the words at which corpora begin and end. The first that teaches is taken to be
    most like the text to come. A `plain` model has hidden n-grams and no CRF.
    """
    tags = np.array(list(map(tag_of, stream.spellings.words)), np.int8)[stream.spelled]
    # A capital that opens a sentence says nothing about its word, unless more capitals follow.
    free = teaching & ~stream.sentence_starts(stream.marks)
    free &= (stream.lead_ins == 0) | np.roll(stream.abbreviated, 1)
    counted = free | (teaching & (tags == UPPER))
    seen = np.unique(stream.words[counted])
    lexicon = Vocabulary(stream.vocabulary.decode(seen))
    rows = np.full(len(stream.vocabulary), len(seen))
    rows[seen] = np.arange(len(seen))
    text = _Text(stream, rows, tags, counted, len(seen))
    model = CaseModel(lexicon, text.counts(teaching), _mixed_forms(stream, counted), None, None)
    small = bool(teaching.sum() < _SMALL_CORPUS)
    if not plain and teaching.sum() >= _TINY_CORPUS:
        model = replace(model, crf=_train_crf(text, teaching, bounds, lexicon, small))
    return replace(model, ngrams=text.ngrams(teaching)) if plain or not small else model


class _Text:
    """Tagged text, from any part of which counts and n-grams can be taken."""

    def __init__(self, stream: Stream, rows: Array, tags: Array, counted: Array, size: int) -> None:
        self.stream, self.tags, self.counted, self.size = stream, tags, counted, size
        self.lexicon_rows, self.rows = rows, rows[stream.words]  # by vocabulary, and by word

    def counts(self, used: Array) -> Array:
        cells = self.rows[used & self.counted] * N_TAGS + self.tags[used & self.counted]
        counts = np.bincount(cells, minlength=(self.size + 1) * N_TAGS)
        return counts.reshape(-1, N_TAGS).astype(np.int32)

    def ngrams(self, used: Array) -> CaseNgrams:
        usual = self.counts(used).argmax(axis=1).astype(np.int8)
        tags = np.where(self.counted, self.tags, usual[self.rows])
        return train_case_ngrams(self.stream, self.rows, tags, used, self.size)


def _train_crf(
    text: _Text, teaching: Array, bounds: Array, lexicon: Vocabulary, small: bool
) -> Crf:
    """The CRF must learn how far a corpus holds on new text, so each fold sees only the others."""
    stream = text.stream
    corpora, folds = _corpora_and_folds(stream, teaching, bounds)
    held_out = np.empty((_FOLDS, text.size + 1, N_TAGS), np.int32)
    posteriors = np.zeros((len(folds), N_TAGS), np.float32)
    for fold in range(_FOLDS):
        inside, others = teaching & (folds == fold), teaching & (folds != fold)
        others = others if others.any() else teaching
        held_out[fold] = text.counts(others)
        if small:
            continue
        offsets = np.unique(offsets_of(inside)[stream.offsets])
        ngrams = text.ngrams(others)
        posteriors[inside] = ngrams.posteriors(offsets, text.rows[inside], stream.marks[inside])

    starts = stream.sentence_starts(stream.marks)
    doubtful = in_doubt(stream, starts, held_out[:, text.lexicon_rows], small, folds)
    runs = _sample_runs(np.flatnonzero(doubtful & teaching), starts)
    positions, profiles = runs.values, case_profiles(held_out)  # [folds, lexicon + 1]
    words, numbers = np.unique(stream.words[positions], return_inverse=True)
    kin, rests = relatives(stream.vocabulary.decode(words), lexicon)
    kin_profiles = profiles[folds[positions, None], kin[numbers]]
    evidence = Evidence(
        profiles[folds, text.rows], posteriors, kin_profiles, rests[numbers], corpora[positions]
    )
    attributes = case_attributes(stream, stream.marks, positions, evidence)
    return train_crf(runs.offsets, attributes, text.tags[positions], N_TAGS)


def _corpora_and_folds(stream: Stream, teaching: Array, bounds: Array) -> tuple[Array, Array]:
    """For each word, its corpus among those that teach, and its fold: a stretch of each corpus."""
    sizes, before = np.diff(bounds), offsets_of(teaching)
    taught = np.diff(before[bounds])
    corpora = np.repeat(np.cumsum(taught > 0) - 1, sizes)
    segment_starts = np.repeat(before[stream.offsets[:-1]], np.diff(stream.offsets))
    within = segment_starts - np.repeat(before[bounds[:-1]], sizes)
    folds = within * _FOLDS // np.repeat(np.maximum(taught, 1), sizes)
    return corpora, np.minimum(folds, _FOLDS - 1)


def _sample_runs(positions: Array, starts: Array) -> Ragged:
    """Runs of neighbouring positions, with about `_MOST_EXAMPLES` in them at most."""
    runs = Ragged(run_offsets(positions, starts), positions)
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
