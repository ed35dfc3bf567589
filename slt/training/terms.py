"""Finds the words and fixed phrases that a reviewer wants translated otherwise everywhere."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from slt.alignment.classes import STEM_LETTERS
from slt.phrases.editing import Entries, Pair, Phrase
from slt.phrases.merging import contains, parts_of
from slt.training.lesson import Lesson

_LIGHT_EDIT_WORDS, _LIGHT_EDIT_SHARE = 2, 0.2
_LIGHT_EDIT_WEIGHT = 20  # Among few changes, each is meant; a rewriting makes many in passing.
_RESIZED_WORDS, _RESIZED_SHARE = 1, 0.25


class Term(NamedTuple):
    pair: Pair
    replaces_a_word: bool
    """The model had a translation, and not just another form of this one."""


def find_terms(lesson: Lesson, learnt: Entries, wrong: Sequence[Pair]) -> list[Term]:
    """The reviewer put a term into a `wrong` sentence, and its corrections outweigh training.

    A sentence that was made much shorter or longer does not alone change a word that is known.
    """
    words, merger = lesson.table.target_vocabulary.words, lesson.merger
    majorities, longest = _majorities(lesson, learnt), max(map(len, learnt), default=0)
    terms: dict[Pair, Term] = {}
    for sentence, right in wrong:
        old = lesson.given[sentence]
        stems = {words[word][:STEM_LETTERS] for word in old if word >= 0}
        changed = max(len(set(right) - set(old)), len(set(old) - set(right)))
        light = changed <= max(_LIGHT_EDIT_WORDS, _LIGHT_EDIT_SHARE * len(right))
        resized = abs(len(right) - len(old)) > max(_RESIZED_WORDS, _RESIZED_SHARE * len(old))
        for source in filter(majorities.__contains__, parts_of(sentence, longest)):
            target, votes, count = majorities[source]
            known = all((word,) in merger.entries for word in source)
            if contains(old, target) or not contains(right, target):
                continue
            if resized and known and votes == 1:
                continue
            other = not stems.issuperset(words[word][:STEM_LETTERS] for word in target)
            share = _LIGHT_EDIT_WEIGHT if light and other else 1
            if merger.trust(source, count, share) * votes > count / 2:
                terms[source, target] = Term((source, target), known and other)
    return list(terms.values())


def _majorities(lesson: Lesson, learnt: Entries) -> dict[Phrase, tuple[Phrase, int, int]]:
    """Each source's commonest close translation, its votes, and how often the source occurs."""
    targets_of, longest = defaultdict(list), max(map(len, learnt), default=0)
    for source, target, _ in lesson.pairs:
        for part in parts_of(source, longest):
            targets_of[part].append(target)
    found, words = {}, lesson.table.source_vocabulary.words
    for source, rows in learnt.items():
        if any(words[word].isdigit() for word in source):
            continue
        votes = {
            target: sum(contains(whole, target) for whole in targets_of[source])
            for target, entry in rows.items()
            if len(entry.links) == len(source) * len(target)  # Each word is linked to each.
            and not lesson.common_targets.issuperset(target)
        }
        if best := max(votes, key=votes.__getitem__, default=None):
            found[source] = best, votes[best], len(targets_of[source])
    # If two words give one, neither does so alone.
    partial = {
        (part, target)
        for source, (target, _, _) in found.items()
        for part in parts_of(source, len(source) - 1)
    }
    return {source: own for source, own in found.items() if (source, own[0]) not in partial}
