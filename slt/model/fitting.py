"""Fits a recogniser's lattices to a translation model, and joins what had to be cut."""

import heapq
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any, Protocol

import numpy as np

from slt.core.arrays import Ragged
from slt.core.engine import Candidate
from slt.core.lattice import Lattice
from slt.core.vocabulary import Vocabulary
from slt.enrich.heard import Punctuator
from slt.enrich.sentences import MAX_WORDS as SENTENCE_WORDS
from slt.enrich.sentences import SentenceCutter
from slt.lattices.joining import concatenate
from slt.lattices.paths import keep_best
from slt.lattices.prune import prune
from slt.lattices.rewrite import rewrite
from slt.lattices.split import split_long
from slt.model.mark_tokens import Draft, add_marks, fold_marks
from slt.model.monolingual import TranslatingPunctuator
from slt.model.passing import Tokeniser, keeping_verbatim, with_signs
from slt.model.text_form import TextForm
from slt.model.translation import TranslationModel
from slt.model.unknown_words import Lexicon

MAX_WORDS = 200
"""Longer segments are translated in pieces, which keeps time linear in their length."""

MAX_NODES, MAX_ARCS = 1_000, 10_000
"""Beyond these a piece loses its least likely arcs."""

_INNER_END = re.compile("[.!?。！？؟।]")

Choice = tuple[Lattice, Candidate]
"""A translation, and the path that it translates as a lattice of its own."""


class SourceWords(Protocol):
    """What the matching of terms asks about a model's source words."""

    def is_among_commonest(self, word: str, count: int) -> bool: ...

    def parts(self, word: str) -> tuple[str, ...]:
        """Those into which it is split, if it is a compound."""


class PlainFitter:
    """Gives sentences of tokens, and needs no phrase table."""

    def __init__(
        self,
        source: TextForm,
        lexicon: SourceWords,
        enricher: Callable[[], Punctuator | None],
        asr_nbest: int | None = None,
        max_words: int = SENTENCE_WORDS,
        known: Vocabulary | None = None,
    ) -> None:
        self.source, self.lexicon, self._enricher = source, lexicon, enricher
        self._max_words, self._asr_nbest, known = max_words, asr_nbest, known or Vocabulary()
        self._tokens_of = keeping_verbatim(source.tokeniser(known), known)
        self._numbers = source.numbers(known)

    def fit(self, lattice: Lattice) -> list[Lattice]:
        """The lattice in the model's tokens, as one or more pieces that an engine can take."""
        return self.fit_all([lattice])[0]

    def tokenise(self, lattice: Lattice) -> Lattice:
        """The lattice in the model's tokens, whole, and with its compounds unsplit."""
        return rewrite(self._numbers(with_signs(self.source.regroup(lattice))), self._tokens_of)

    def target_tokeniser(self) -> Tokeniser:
        """From a written word of a translation to the engine's tokens."""
        return lambda word: (word,)

    def fit_all(
        self, lattices: Sequence[Lattice], merge: Callable[[Lattice], Lattice] = lambda same: same
    ) -> list[list[Lattice]]:
        """`fit` for each lattice. `merge` may join tokens into arcs, which no cut then parts."""
        return [
            [prune(piece, max_nodes=MAX_NODES, max_arcs=MAX_ARCS) for piece in self._pieces(merged)]
            for merged in map(merge, map(self.tokens, lattices))
        ]

    def sentences(self, chunks: Iterable[Lattice]) -> Iterator[Lattice]:
        """Speech cut anew into sentences, which are still to be fitted."""
        if self._asr_nbest is not None:
            chunks = (keep_best(chunk, self._asr_nbest) for chunk in chunks)
        if self.source.segmented:  # An arc may hold a whole line.
            chunks = (rewrite(self.source.regroup(chunk), self._tokens_of) for chunk in chunks)
        return self.cutter.recut(chunks)

    @cached_property
    def cutter(self) -> SentenceCutter:
        enricher = self._enricher()
        knows_marks = getattr(enricher, "punctuation", None)
        return SentenceCutter(
            self.source.language, enricher if knows_marks else None, self._max_words
        )

    def tokens(self, lattice: Lattice) -> Lattice:
        """The paths that are considered, in the tokens that are looked up."""
        if self._asr_nbest is not None:
            lattice = keep_best(lattice, self._asr_nbest)
        return self.tokenise(lattice)

    def _pieces(self, lattice: Lattice) -> list[Lattice]:
        if lattice.final > self._max_words:
            return self.cutter.divide(lattice)
        return self._at_written_ends(lattice)

    def _at_written_ends(self, lattice: Lattice) -> list[Lattice]:
        if self.source.punctuated or not _INNER_END.search("".join((lattice.written or ())[:-1])):
            return [lattice]
        return SentenceCutter(self.source.language, None, lattice.final).divide(lattice)


class Fitter(PlainFitter):
    """Fits to a phrase table, whose words decide how compounds are split."""

    lexicon: Lexicon

    def __init__(
        self, model: TranslationModel, asr_nbest: int | None = None, max_words: int = SENTENCE_WORDS
    ) -> None:
        known, lexicon = model.system.table.source_vocabulary, Lexicon(model)
        super().__init__(model.source, lexicon, model.source_enricher, asr_nbest, max_words, known)
        self._model, self._system = model, model.system
        self._glosser = model.system.engine(beam=1)

    def target_tokeniser(self) -> Tokeniser:
        return self._model.target.tokeniser(self._system.table.target_vocabulary)

    def fit_all(
        self, lattices: Sequence[Lattice], merge: Callable[[Lattice], Lattice] = lambda same: same
    ) -> list[list[Lattice]]:
        fitted = super().fit_all(lattices, merge)
        if not self.source.marked:
            return fitted
        pieces = list(chain.from_iterable(fitted))
        marked = iter(add_marks(pieces, self.source.language, self._punctuator))
        return [list(islice(marked, len(own))) for own in fitted]

    @cached_property
    def _punctuator(self) -> Punctuator | None:
        system = self._model.punctuating
        return TranslatingPunctuator(system) if system else self.cutter.punctuator

    def tokens(self, lattice: Lattice) -> Lattice:
        return self.lexicon.split_compounds(super().tokens(lattice))

    def _pieces(self, lattice: Lattice) -> list[Lattice]:
        # Without a model, only the recogniser's marks are better than `_sentence_odds`.
        modelled = lattice.final > self._max_words and self.cutter.punctuator
        sentences = self.cutter.divide(lattice) if modelled else self._at_written_ends(lattice)
        return [
            piece for one in sentences for piece in split_long(one, MAX_WORDS, self._sentence_odds)
        ]

    def _sentence_odds(self, words: Sequence[str]) -> list[float]:
        """The log odds that a sentence begins at each word.

        A model need not have a language model of its source, so this asks that of the target about
        the word-by-word translation of the two words on each side.
        """
        if self._model.is_reversed:
            return [0.0, *self._odds_as_written(words[::-1])[:0:-1]]
        return self._odds_as_written(words)

    def _odds_as_written(self, words: Sequence[str]) -> list[float]:
        model, distinct = self._system.language_models[0], list(dict.fromkeys(words))
        lists = self._glosser.decode([Lattice.from_words([word]) for word in distinct])
        gloss = {
            word: model.encode(candidates[0].words).tolist()
            for word, candidates in zip(distinct, lists, strict=True)
        }
        glosses: list[list[int]] = [[], [], *map(gloss.__getitem__, words), []]
        before = [glosses[at] + glosses[at + 1] for at in range(len(words))]
        after = [glosses[at + 2] + glosses[at + 3] for at in range(len(words))]

        def totals(rows: list[list[int]], bos: bool, eos: bool) -> Any:
            scores = model.ngrams.score_tokens(Ragged.from_rows(rows), bos, eos)
            return np.diff(np.append(0.0, scores.values.cumsum(dtype=float))[scores.offsets])

        joined = [left + right for left, right in zip(before, after, strict=True)]
        cut = totals(before, False, True) + totals(after, True, False)
        return list(cut - totals(joined, False, False))


def join_pieces(
    pieces: Sequence[Lattice], lists: Sequence[Sequence[Candidate]], k: int, marked: bool = False
) -> list[Choice]:
    """The `k` best translations of a lattice, from those of its pieces.

    The tokens of a `marked` system's marks are taken out, and kept in each `Draft`.
    """

    def choice_of(piece: Lattice, candidate: Candidate) -> Choice:
        whole = len(candidate.path) == len(piece.words)
        path = piece if whole else piece.along(candidate.path)
        return fold_marks(path, candidate) if marked else (path, candidate)

    pairs = zip(pieces, lists, strict=True)
    return join_choices([[choice_of(piece, one) for one in own] for piece, own in pairs], k)


def join_choices(lists: Sequence[Sequence[Choice]], k: int) -> list[Choice]:
    """The `k` best ways to take one choice from each list, whose best come first."""
    if len(lists) == 1:
        return list(lists[0])
    best: list[tuple[float, Any]] = [(0.0, None)]  # a score, and the choices, linked
    for choices in lists:
        extended = (
            (score + choice[1].score, (choice, earlier))
            for rank, (score, earlier) in enumerate(best, 1)
            for choice in choices[: k // rank]
        )
        best = heapq.nlargest(k, extended, key=lambda entry: entry[0])
    distinct: dict[tuple[Any, ...], Choice] = {}
    for _, link in best:
        chosen = []
        while link:
            choice, link = link
            chosen.append(choice)
        path, draft = _joined(chosen[::-1])
        distinct.setdefault((*draft.words, *draft.marks), (path, draft))
    return list(distinct.values())


def _joined(choices: Sequence[Choice]) -> tuple[Lattice, Draft]:
    words: list[str] = []
    marks: list[int] = []
    alignment, phrases, ends, source = [], [], [], 0
    features: Counter[str] = Counter()
    for _, candidate in choices:
        target = len(words)
        alignment += [[source + i, target + j] for i, j in candidate.alignment]
        phrases += [
            [source + a, source + b, target + c, target + d] for a, b, c, d in candidate.phrases
        ]
        features.update(candidate.features)
        words += candidate.words
        marks += getattr(candidate, "marks", ())
        ends.append(len(words))
        source += len(candidate.path)
    score = sum(candidate.score for _, candidate in choices)
    draft = Draft(words, range(source), score, dict(features), alignment, phrases, marks, ends)
    return concatenate([path for path, _ in choices]), draft
