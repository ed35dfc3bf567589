"""The steps by which a phrase-based system learns a lesson: phrases, words, terms, sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from slt.core.arrays import Ragged, frozen
from slt.core.lattice import Lattice
from slt.core.vocabulary import Vocabulary
from slt.lm.estimate import estimate
from slt.lm.interpolation import interpolate
from slt.lm.table import UNKNOWN
from slt.model.translation import TranslationModel
from slt.model.unknown_words import Lexicon
from slt.phrases.editing import Entries, Pair, with_entries
from slt.phrases.merging import contains, parts_of
from slt.phrases.table import LOWEST_SCORE
from slt.training.lesson import Lesson
from slt.training.terms import find_terms
from slt.training.winning import Trials, for_text, turned, with_rows

_MARGIN = 2.0  # on each usual score, beyond what wins alone, so that context does not undo it
_ROUNDS = 4
_TEXT_WEIGHT, _MOST_TEXT_SHARE = 10, 0.1


def teach(
    model: TranslationModel, lesson: Lesson, wrong: list[Pair]
) -> tuple[TranslationModel, list[Pair], list[Pair]]:
    """The new model, its new terms, and the sentences that it still translates otherwise.

    `wrong` are the lesson's pairs that are to be learnt.
    """
    merger, learnt = lesson.merger, lesson.extract([source for source, _ in wrong])
    terms = find_terms(lesson, learnt, wrong)
    margins = {term.pair: _MARGIN * term.replaces_a_word for term in terms}
    merger.merge(learnt, lesson.pairs)
    _keep_compounds(model, lesson, wrong)
    model = _with_text(model, [target for _, target in wrong], lesson.table.target_vocabulary)
    _teach_terms(model, lesson, margins)
    failed = _teach_sentences(model, lesson, wrong)
    entries = {source: merger.entries[source] for source in merger.changed}
    return with_rows(model, with_entries(lesson.table, entries)), list(margins), failed


def _teach_terms(model: TranslationModel, lesson: Lesson, margins: Mapping[Pair, float]) -> None:
    if margins:
        trials = Trials(model, lesson.merger, lesson.table)
        bonuses = {
            term: bonus + margins[term]
            for term, bonus in trials.win(list(margins), contains).items()
        }
        trials.add(margins)
        trials.add(_inherited(lesson.merger.entries, bonuses))


def _inherited(entries: Entries, bonuses: Mapping[Pair, float]) -> dict[Pair, float]:
    """A longer pair that holds a term gets its bonus, or it could not compete with its parts."""
    terms = {source: (target, bonus) for (source, target), bonus in bonuses.items() if bonus}
    found: dict[Pair, float] = {}
    for source, rows in entries.items():
        for part in terms.keys() & parts_of(source, len(source) - 1):
            for target in rows:
                if contains(target, terms[part][0]) and (source, target) not in bonuses:
                    found[source, target] = max(found.get((source, target), 0), terms[part][1])
    return found


def _teach_sentences(model: TranslationModel, lesson: Lesson, wrong: list[Pair]) -> list[Pair]:
    """Give each wrong sentence a row that wins. Returns the sentences that are still wrong."""
    merger, links = lesson.merger, {pair[:2]: pair[2] for pair in lesson.pairs}
    for _ in range(_ROUNDS):  # A short sentence's row may spoil a longer one that was right.
        for pair in wrong:
            merger.add_whole(*pair, links[pair])
        trials = Trials(model, merger, lesson.table)
        for _, group in groupby(sorted(wrong, key=_size), _size):
            trials.win(pairs := list(group))
            trials.add({pair: _MARGIN for pair in pairs if merger.trust(pair[0]) > 0.5})
        lost = trials.lost(list(links))
        if not (wrong := [pair for pair in lost if not trials.is_hopeless(pair)]):
            break
    return lost


def _size(pair: Pair) -> int:
    """Shorter sentences are settled first, since longer ones may hold them."""
    return len(pair[0]).bit_length()


def _keep_compounds(model: TranslationModel, lesson: Lesson, wrong: list[Pair]) -> None:
    """An unknown compound that found no partner gets the translation of its parts.

    Otherwise it would be split before the search, and its sentence's row would not be found.
    """
    lexicon, table = Lexicon(model), lesson.table
    for word in sorted(
        {w for source, _ in wrong for w in source if (w,) not in lesson.merger.entries}
    ):
        split = lexicon.split_compounds(Lattice.from_words([table.source_vocabulary.words[word]]))
        if len(split.words) > 1:
            ((best,),) = for_text(model).engine().decode([split])
            target = table.target_vocabulary.encode(turned(model, best.words))
            if len(target) and target.min() >= 0:
                links = [(0, place) for place in range(len(target))]
                lesson.merger.add_whole((word,), tuple(target.tolist()), links)


def _with_text(
    model: TranslationModel, sentences: Sequence[Sequence[int]], words: Vocabulary
) -> TranslationModel:
    """The first language model, mixed with one of the sentences. Its phrases are not yet scored.

    The others guess at new words as they do at any, by class or as unknown.
    """
    first, *others = model.system.language_models
    text = Ragged.from_rows(sentences)
    text, words = first.mapping.map(text, words) if first.mapping else (text, words)
    own = estimate(text, words, first.ngrams.order, quiet=True)
    unigrams = own.table.unigrams.copy()
    unigrams["log_prob"][UNKNOWN] = LOWEST_SCORE  # So small a text expects far too many.
    own = replace(own, table=own.table._replace(unigrams=frozen(unigrams)))
    share = min(_TEXT_WEIGHT * len(text.values) / first.ngrams.n_ngrams, _MOST_TEXT_SHARE)
    mixed = replace(first, ngrams=interpolate([first.ngrams, own], np.array([1 - share, share])))
    return replace(model, system=replace(model.system, language_models=[mixed, *others]))
