"""Fits a recogniser's lattices to a translation model, and joins what had to be cut."""

import heapq
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np

from slt.core.arrays import Ragged
from slt.core.engine import Candidate
from slt.core.lattice import Lattice
from slt.decoder.engine import PhraseDecoder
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
from slt.model.passing import keeping_verbatim, with_signs
from slt.model.translation import TranslationModel
from slt.model.unknown_words import Lexicon

MAX_WORDS = 200
"""Longer segments are translated in pieces, which keeps time linear in their length."""

MAX_NODES, MAX_ARCS = 1_000, 10_000
"""Beyond these a piece loses its least likely arcs."""

_INNER_END = re.compile("[.!?。！？؟।]")

Choice = tuple[Lattice, Candidate]
"""A translation, and the path that it translates as a lattice of its own."""


class Fitter:
    def __init__(
        self, model: TranslationModel, asr_nbest: int | None = None, max_words: int = SENTENCE_WORDS
    ) -> None:
        self._max_words = max_words
        self._model, self._system, self._asr_nbest = model, model.system, asr_nbest
        self._regroup = model.source.regroup
        known = model.system.table.source_vocabulary
        self._tokens_of = keeping_verbatim(model.source.tokeniser(known), known)
        self._numbers, self.lexicon = model.source.numbers(known), Lexicon(model)
        self._glosser = PhraseDecoder(model.system, beam=1)

    def fit(self, lattice: Lattice) -> list[Lattice]:
        """The lattice in the model's tokens, as one or more pieces that an engine can take."""
        return self.fit_all([lattice])[0]

    def tokenise(self, lattice: Lattice) -> Lattice:
        """The lattice in the model's tokens, whole, and with its compounds unsplit."""
        return rewrite(self._numbers(with_signs(self._regroup(lattice))), self._tokens_of)

    def fit_all(
        self, lattices: Sequence[Lattice], merge: Callable[[Lattice], Lattice] = lambda same: same
    ) -> list[list[Lattice]]:
        """`fit` for each lattice. `merge` may join tokens into arcs, which no cut then parts."""
        fitted = [self._pieces(merge(self.tokens(lattice))) for lattice in lattices]
        if not self._model.source.marked:
            return fitted
        pieces = list(chain.from_iterable(fitted))
        marked = iter(add_marks(pieces, self._model.source.language, self._punctuator))
        return [list(islice(marked, len(own))) for own in fitted]

    def sentences(self, chunks: Iterable[Lattice]) -> Iterator[Lattice]:
        """Speech cut anew into sentences, which are still to be fitted."""
        if self._asr_nbest is not None:
            chunks = (keep_best(chunk, self._asr_nbest) for chunk in chunks)
        if self._model.source.segmented:  # An arc may hold a whole line.
            chunks = (rewrite(self._regroup(chunk), self._tokens_of) for chunk in chunks)
        return self.cutter.recut(chunks)

    @cached_property
    def cutter(self) -> SentenceCutter:
        enricher = self._model.source_enricher()
        knows_marks = getattr(enricher, "punctuation", None)
        return SentenceCutter(
            self._model.source.language, enricher if knows_marks else None, self._max_words
        )

    @cached_property
    def _punctuator(self) -> Punctuator | None:
        system = self._model.punctuating
        return TranslatingPunctuator(system) if system else self.cutter.punctuator

    def tokens(self, lattice: Lattice) -> Lattice:
        """The paths that are considered, in the tokens that are looked up."""
        if self._asr_nbest is not None:
            lattice = keep_best(lattice, self._asr_nbest)
        return self.lexicon.split_compounds(self.tokenise(lattice))

    def _pieces(self, lattice: Lattice) -> list[Lattice]:
        return [
            prune(piece, max_nodes=MAX_NODES, max_arcs=MAX_ARCS)
            for sentence in self._divided(lattice)
            for piece in split_long(sentence, MAX_WORDS, self._sentence_odds)
        ]

    def _divided(self, lattice: Lattice) -> list[Lattice]:
        source = self._model.source
        if lattice.final > self._max_words and self.cutter.punctuator:
            return self.cutter.divide(lattice)
        # Without a model, only the recogniser's marks are better than `_sentence_odds`.
        if source.punctuated or not _INNER_END.search("".join((lattice.written or ())[:-1])):
            return [lattice]
        return SentenceCutter(source.language, None, lattice.final).divide(lattice)

    def _sentence_odds(self, words: Sequence[str]) -> list[float]:
        """The log odds that a sentence begins at each word.

        A model need not have a language model of its source, so this asks that of the target about
        the word-by-word translation of the two words on each side.
        """
        ngrams, distinct = self._system.language_models[0].ngrams, list(dict.fromkeys(words))
        lists = self._glosser.decode([Lattice.from_words([word]) for word in distinct])
        gloss = {
            word: ngrams.encode(candidates[0].words).tolist()
            for word, candidates in zip(distinct, lists, strict=True)
        }
        glosses: list[list[int]] = [[], [], *map(gloss.__getitem__, words), []]
        before = [glosses[at] + glosses[at + 1] for at in range(len(words))]
        after = [glosses[at + 2] + glosses[at + 3] for at in range(len(words))]

        def totals(rows: list[list[int]], bos: bool, eos: bool) -> Any:
            scores = ngrams.score_tokens(Ragged.from_rows(rows), bos, eos)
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

    if len(pieces) == 1:
        return [choice_of(pieces[0], candidate) for candidate in lists[0]]
    best: list[tuple[float, Any]] = [(0.0, None)]  # a score, and the chosen candidates, linked
    for candidates in lists:
        extended = (
            (score + candidate.score, (candidate, earlier))
            for rank, (score, earlier) in enumerate(best, 1)
            for candidate in candidates[: k // rank]
        )
        best = heapq.nlargest(k, extended, key=lambda entry: entry[0])
    distinct: dict[tuple[Any, ...], Choice] = {}
    for _, link in best:
        chosen = []
        while link:
            candidate, link = link
            chosen.append(candidate)
        path, draft = _joined(list(map(choice_of, pieces, chosen[::-1])))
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
