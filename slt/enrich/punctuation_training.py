"""Training the punctuation model."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.executor import Executor
from slt.core.progress import task
from slt.core.vocabulary import Vocabulary
from slt.enrich.mark_ngrams import MarkedText, train_mark_ngrams
from slt.enrich.marks import FULL_STOP, N_MARKS
from slt.enrich.network import embedding_rows, evidence_of
from slt.enrich.network_training import Examples, train_network
from slt.enrich.punctuation import (
    ANY_ENDING,
    ANY_MARK,
    PunctuationModel,
    class_names,
    possible_marks,
)
from slt.enrich.stream import Stream

_LEAST_FOR_CLASSES, _LEAST_FOR_NETWORK = 50_000, 100_000  # words
_LEAST_COUNT = 3  # for a word to have its own embedding
_MOST_PASSES = 3
_FOLDS, _STRETCHES = 4, 40
# The network must serve single segments and running text, so it is shown both.
_RUN_LINES, _SINGLE_SHARE = 20, 0.2
_BREAK_CHANCES = 0.04, 0.8  # that a segment ends with a line: in running text, among single lines


def train_punctuation(
    stream: Stream,
    teaching: Array,
    bounds: Array,
    held_out: Stream | None,
    effort: int,
    executor: Executor,
) -> PunctuationModel:
    """Learn from the whole segments whose words are flagged in `teaching` (bool [words]).

    `bounds` are the corpora's offsets. The network reads at most `effort` words, repeats counted.
    """
    texts = [text.part(teaching) for text in _marked_texts(stream)]
    n_words = len(texts[0].units)
    if n_words < _LEAST_FOR_CLASSES:
        del texts[1]
    corpora = np.repeat(np.arange(len(bounds) - 1, dtype=np.int32), np.diff(bounds))[teaching]
    targets = _marked_texts(held_out) if held_out else (None, None)
    jobs = zip(texts, targets, strict=False)
    models = list(executor.map(lambda job: train_mark_ngrams(job[0], corpora, job[1]), jobs))
    words, classes = models[0], models[1] if len(models) > 1 else None
    if not effort or n_words < _LEAST_FOR_NETWORK:
        return PunctuationModel(words, classes)
    lexicon, examples = network_examples(stream, teaching, texts, effort, executor)
    network = train_network(lexicon, examples, min(effort, _MOST_PASSES * n_words))
    return PunctuationModel(words, classes, network)


def _marked_texts(stream: Stream) -> tuple[MarkedText, MarkedText]:
    """The text as words and as classes, with a sentence's end at each line's."""
    marks = stream.marks.copy()
    marks[stream.lasts] = np.maximum(marks[stream.lasts], FULL_STOP)
    return (
        MarkedText(stream.vocabulary.words, stream.words, marks),
        MarkedText(class_names(stream.classes), stream.classes[stream.words], marks),
    )


def network_examples(
    stream: Stream, teaching: Array, texts: Sequence[MarkedText], effort: int, executor: Executor
) -> tuple[Vocabulary, Examples]:
    """The words that get an embedding, and the teaching text as the network reads it."""
    names, words, marks = texts[0]
    line_ends = offsets_of(teaching)[stream.lasts[teaching[stream.lasts]] + 1]
    offsets = _segment_offsets(marks, line_ends)
    allowed = possible_marks(stream)[teaching]
    allowed[line_ends - 1] = ANY_MARK
    allowed[offsets[1:] - 1] = ANY_ENDING
    # A fold is made of long stretches, so that a document seldom lies in two.
    folds = offsets[:-1] * _STRETCHES // offsets[-1] % _FOLDS  # [segments]
    needed = folds < effort * _FOLDS / len(words)  # The rest would never be read.
    read = needed.repeat(np.diff(offsets))
    posteriors = _jack_knifed(texts, offsets, allowed, np.where(needed, folds, -1), executor)
    evidence = evidence_of([one[read] for one in posteriors], offsets_of(np.diff(offsets)[needed]))
    words, marks = words[read], marks[read]
    frequent = np.flatnonzero(np.bincount(words) >= _LEAST_COUNT)
    lexicon = Vocabulary(stream.vocabulary.decode(frequent))
    return lexicon, Examples(embedding_rows(lexicon, names, stream.classes), words, evidence, marks)


def _segment_offsets(marks: Array, line_ends: Array) -> Array:
    """Cut the text into segments of one line or many. A very long line is cut between sentences."""
    random = np.random.default_rng(0)
    single = (random.random(len(line_ends)) < _SINGLE_SHARE)[
        np.arange(len(line_ends)) // _RUN_LINES
    ]
    breaks = line_ends[random.random(len(line_ends)) < np.take(_BREAK_CHANCES, single)]
    sentence_ends = np.flatnonzero(marks >= FULL_STOP) + 1
    return np.unique(np.concatenate([[0, len(marks)], breaks, sentence_ends[::100]]))


def _jack_knifed(
    texts: Sequence[MarkedText], offsets: Array, allowed: Array, folds: Array, executor: Executor
) -> list[Array]:
    """Each text's posteriors from models that saw only the other folds, as new text would get.

    `folds` has one for each segment, or -1 if it needs no posteriors.
    """
    lengths = np.diff(offsets)
    posteriors = [np.full((len(allowed), N_MARKS), 1 / N_MARKS, np.float32) for _ in texts]

    def fill(job: tuple[int, int]) -> None:
        number, fold = job
        text, inside = texts[number], np.repeat(folds == fold, lengths)
        if inside.any() and not inside.all():
            model = train_mark_ngrams(text.part(~inside))
            segments = Ragged(offsets_of(lengths[folds == fold]), text.units[inside])
            posteriors[number][inside] = model.posteriors(text.names, segments, allowed[inside])

    with task("Punctuating held-out text", len(texts) * _FOLDS) as advance:
        for _ in executor.map(fill, product(range(len(texts)), range(_FOLDS))):
            advance(1)
    return posteriors
