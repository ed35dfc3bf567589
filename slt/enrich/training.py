"""From corpora of written text to an `Enricher`."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace

import numpy as np

from slt.core.arrays import Array, Ragged, offsets_of
from slt.core.errors import SltError
from slt.core.executor import Executor, batched
from slt.core.progress import log, task
from slt.core.tokens import mend_words, spacing_of, tokenise
from slt.core.vocabulary import Vocabulary
from slt.core.word_splitting import split_words
from slt.enrich.case import CaseModel
from slt.enrich.case_training import train_case
from slt.enrich.enricher import Enricher
from slt.enrich.marks import NONE
from slt.enrich.punctuation import Method, PunctuationModel
from slt.enrich.punctuation_training import train_punctuation
from slt.enrich.stream import Stream, StreamReader, find_abbreviations
from slt.lm.classes import WordClasses

EFFORT, QUICK_EFFORT = 12_000_000, 1_500_000
"""The most words that the network reads: for the best marks, and where they matter less."""

_BATCH_LINES = 10_000
_MOST_CLASSES = 200
_LEAST_SHARE = 0.1  # of a corpus's words, in lines with marks or capitals; fewer are strays


class NothingToLearnError(SltError):
    """The text is sound, but bare."""


def train_enricher(
    language: str,
    corpora: Sequence[Iterable[str]],
    *,
    method: Method = "network",
    held_out: Iterable[str] | None = None,
    effort: int = EFFORT,
    threads: int | None = None,
) -> Enricher:
    """Train on corpora, each given as its lines, raw or tokenised.

    Only text that has marks teaches punctuation, and only text that has capitals teaches case. If
    there is none for one of the two, the enricher lacks that model. The corpora's n-gram models
    are weighted to fit the `held_out` lines; without any, the corpora count as one.
    """
    written, lines, corpus_offsets = _read(corpora, language)
    reader = StreamReader(language, find_abbreviations(written, lines))
    stream = reader.read(written, lines)
    if not len(stream.words):
        raise SltError("The training text has no words. Give files with a sentence on each line.")
    bounds = stream.offsets[corpus_offsets]
    punctuated = _without_strays(stream.in_segment_with(stream.marks != NONE), bounds)
    cased = _without_strays(_in_cased_lines(stream), bounds)
    if not punctuated.any() and not cased.any():
        raise NothingToLearnError(
            "The training text has neither punctuation nor capitals to learn from. "
            "Give text as it is normally written."
        )
    target = None if held_out is None else _held_out(held_out, reader)
    with task("Finding word classes"):
        reader.classes = _word_classes(stream)
    stream = replace(stream, classes=reader.classes.of(stream.vocabulary.words))
    target = target and replace(target, classes=reader.classes.of(target.vocabulary.words))
    plain, executor = method == "hidden-ngram", Executor(threads)

    def punctuation() -> PunctuationModel | None:
        if not punctuated.any():
            log.warning(f"The {language} text has no punctuation, so only case will be restored.")
            return None
        with task("Learning punctuation"):
            most = 0 if plain else effort
            return train_punctuation(stream, punctuated, bounds, target, most, executor)

    def case() -> CaseModel | None:
        if not cased.any():
            log.warning(f"The {language} text is all in one case, so only marks will be restored.")
            return None
        with task("Learning case"):
            return train_case(stream, cased, bounds, plain=plain)

    if executor.threads == 1:
        return Enricher(reader, punctuation(), case())
    with ThreadPoolExecutor(1) as pool:  # The longer job stays here, where Ctrl-C can stop it.
        learning = pool.submit(copy_context().run, case)
        return Enricher(reader, punctuation(), learning.result())


def _read(corpora: Sequence[Iterable[str]], language: str) -> tuple[Vocabulary, Ragged, Array]:
    """The written words, the lines of all corpora, and the line at which each corpus starts."""
    unspaced = spacing_of(language).unspaced
    written = Vocabulary()
    words, lengths, sizes = [np.empty(0, np.int32)], [], [0] * len(corpora)
    with task("Reading text") as advance:
        for number, corpus in enumerate(corpora):
            for batch in batched(corpus, _BATCH_LINES):
                lines = (split_words(mend_words(line, language), language) for line in batch)
                rows = [tokenise(line, language) if unspaced else line.split() for line in lines]
                words.append(written.add_sentences(rows).values)
                lengths += list(map(len, rows))
                sizes[number] += len(rows)
                advance(len(rows))
    return written, Ragged(offsets_of(lengths), np.concatenate(words)), offsets_of(sizes)


def _held_out(lines: Iterable[str], reader: StreamReader) -> Stream:
    written, segments, _ = _read([lines], reader.language)
    stream = reader.read(written, segments)
    if not stream.marks.any():
        raise SltError("The held-out text has no punctuation. Give text as it is normally written.")
    return stream


def _word_classes(stream: Stream) -> WordClasses:
    """As many classes as the text can fill, from the stretches between its marks."""
    n_classes = int(np.clip(np.sqrt(len(stream.words)) / 3, 2, _MOST_CLASSES))
    offsets = np.union1d(stream.offsets, np.flatnonzero(stream.marks != NONE) + 1)
    return WordClasses.learn(Ragged(offsets, stream.words), stream.vocabulary, n_classes)


def _in_cased_lines(stream: Stream) -> Array:
    """bool [words]: whether the word's line has both capitals and small letters."""
    spellings = stream.spellings.words
    capital = np.array([word != word.lower() for word in spellings])[stream.spelled]
    small = np.array(
        [word != word.upper() and not word.replace("ß", "").isupper() for word in spellings]
    )
    return stream.in_segment_with(capital) & stream.in_segment_with(small[stream.spelled])


def _without_strays(flags: Array, bounds: Array) -> Array:
    """Clear the flags of each corpus that has few of them."""
    sizes = np.diff(bounds)
    return flags & np.repeat(np.diff(offsets_of(flags)[bounds]) >= _LEAST_SHARE * sizes, sizes)
