"""A reviewer's corrections in a model's own tokens."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate, pairwise
from math import inf
from pathlib import Path
from typing import NamedTuple

import numpy as np

from slt.asr_nbest.words import words_in
from slt.core.files import FilePath
from slt.core.lattice import Lattice
from slt.core.tokens import mend_words
from slt.lattices.paths import best_path
from slt.lattices.rewrite import rewrite
from slt.model.fitting import Fitter
from slt.model.translation import TranslationModel
from slt.phrases.editing import Pair
from slt.phrases.merging import Aligned
from slt.training.encoding import encode_side
from slt.training.placement import closed_marks, with_marks
from slt.training.sources import Text, check_parallel, find_corpus

WrittenPair = tuple[str, str]
"""A sentence and its right translation, as people write them."""


class Correction(NamedTuple):
    pieces: list[list[str]]
    """The source, in the parts that are translated apart."""
    target: list[str]
    breaks: list[bool]
    """Whether a mark was written after each target token."""

    def backwards(self) -> "Correction":
        """As a reverse system reads and writes it."""
        pieces = [piece[::-1] for piece in reversed(self.pieces)]
        return Correction(pieces, self.target[::-1], [*self.breaks[-2::-1], False])


def read_pairs(
    name: FilePath, source: str, target: str, encoding: str = "utf-8"
) -> list[WrittenPair]:
    """`name` is whatever `slt train` takes for a corpus."""
    corpus = find_corpus(name, source, target, encoding)
    sources, targets = list(corpus.source.lines()), list(corpus.target.lines())
    check_parallel(corpus.source.path, len(sources), corpus.target.path, len(targets))
    return list(zip(sources, targets, strict=True))


class _WholeWordFitter(Fitter):
    """An unknown compound is left whole, so that it can be learnt, unless training split it."""

    def tokens(self, lattice: Lattice) -> Lattice:
        trained, parts = (
            self._model.compounds.parts if self._model.compounds else {},
            self.lexicon.parts,
        )
        return rewrite(
            self.tokenise(lattice), lambda word: (word in trained and parts(word)) or (word,)
        )


def tokenise(model: TranslationModel, pairs: Sequence[WrittenPair]) -> list[Correction]:
    """Sources are fitted as speech is, and targets read as in training.

    Words come in the system's direction. A pair with an empty side is left out.
    Of those with the same source, the last counts.
    """
    fitter, language = _WholeWordFitter(model), model.source.language
    lattices = [Lattice.from_words(words_in(mend_words(source, language))) for source, _ in pairs]
    targets = _targets(model, fitter, [target for _, target in pairs])
    latest = {}
    for fitted, (target, breaks) in zip(fitter.fit_all(lattices), targets, strict=True):
        spoken = ([one.words[arc] for arc in best_path(one) if one.words[arc]] for one in fitted)
        if (pieces := list(filter(None, spoken))) and target:
            latest[tuple(map(tuple, pieces))] = Correction(pieces, target, breaks)
    return [one.backwards() if model.is_reversed else one for one in latest.values()]


def _targets(
    model: TranslationModel, fitter: Fitter, lines: list[str]
) -> list[tuple[list[str], list[bool]]]:
    form = model.target
    if form.cased or form.punctuated:
        tokens_of = fitter.target_tokeniser()
        rows = [[token for word in words_in(line) for token in tokens_of(word)] for line in lines]
    else:
        side, _ = encode_side([Text(Path(), lambda: iter(lines))], form.language)
        marks = closed_marks(side) if form.marked else np.zeros_like(side.marks)
        ids, vocabulary = with_marks(side.sentences, marks, side.vocabulary)
        rows = [[vocabulary.words[word] for word in row] for row in ids.to_lists()]
        if not form.marked:
            return list(zip(rows, ids._replace(values=side.breaks).to_lists(), strict=True))
    return [(row, [token in (".", ",", "?", "!") for token in row]) for row in rows]


def cut_pair(pair: Aligned, pieces: Sequence[Pair], breaks: Sequence[bool]) -> list[Aligned]:
    """A pair for each of the source's `pieces`, which come with the model's own translations.

    The target is cut where two of those meet, so that a sentence that was learnt stays so.
    Otherwise it is cut where the fewest links cross, and by preference at a mark.
    """
    source, target, links = pair
    bounds, cuts = list(accumulate((len(piece) for piece, _ in pieces), initial=0)), [0]
    if len(target) < len(pieces):
        return []

    def cost(number: int, at: int) -> float:
        before, after = pieces[number - 1][1], pieces[number][1]
        matches = (target[cuts[-1] : at] == before) + (target[at : at + len(after)] == after)
        crossing = sum((s < bounds[number]) != (t < at) for s, t in links)
        return -inf if matches == 2 else crossing - 1.5 * breaks[at - 1] - matches

    for number in range(1, len(pieces)):
        places = range(cuts[-1] + 1, len(target) - (len(pieces) - number) + 1)
        cuts.append(min(places, key=partial(cost, number)))
    return [
        (source[a:b], target[c:d], [(s - a, t - c) for s, t in links if a <= s < b and c <= t < d])
        for (a, b), (c, d) in zip(pairwise(bounds), pairwise([*cuts, len(target)]), strict=True)
    ]
