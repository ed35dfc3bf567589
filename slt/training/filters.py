"""Finds the sentence pairs that would teach a system something wrong."""

import unicodedata

import numpy as np

from slt.core.arrays import Array
from slt.core.vocabulary import Vocabulary
from slt.training.encoding import Side, row_sums
from slt.training.recipe import Recipe

MAX_LINE_WORDS = 1000
"""A longer line is a document, or a file whose line ends were lost."""

_RATIO_SLACK = 5  # words; the lengths of short sentences vary freely
_TYPICAL_ODDS = 5  # a word is typical of a side if it is this many times as frequent there
_LEAST_COUNT = 5  # and has been seen this often
_COMMON_SHARE = 0.7  # of a side's running words are common ones
_STRAY_SCRIPT_SHARE = 0.01  # of a side's running words
_LEAST_OTHER_WORDS = 4
_LEAST_STRANGE_WORDS = 8
_STRANGE_SHARE, _USUAL_STRANGE_SHARE = 0.7, 0.3  # of a sentence, and of its translation


def find_faults(source: Side, target: Side, recipe: Recipe) -> dict[str, Array]:
    """For each reason to drop a pair: bool [pairs]."""
    lengths = source.sentences.lengths, target.sentences.lengths
    shorter, longer = np.minimum(*lengths), np.maximum(*lengths)
    faults = {
        "with an empty side": shorter == 0,
        f"over {MAX_LINE_WORDS:,} words": longer > MAX_LINE_WORDS,
        "too unequal in length": longer > recipe.max_ratio * shorter + _RATIO_SLACK,
    }
    if recipe.language_filter:
        faults["in the wrong language"] = _wrong_language(source, target)
    return faults


def _wrong_language(source: Side, target: Side) -> Array:
    """bool [pairs]. The corpus itself shows what its languages look like, so any pair will do."""
    (foreign, strange), (foreign_target, strange_target) = (
        _judge(source, target),
        _judge(target, source),
    )
    lengths = source.sentences.lengths, target.sentences.lengths
    wrong = foreign | foreign_target
    # A list of technical terms is strange on both sides, and a third language on only one.
    for own, other, order in (strange, strange_target, 1), (strange_target, strange, -1):
        own_length, other_length = lengths[::order]
        mostly = (own >= _LEAST_STRANGE_WORDS) & (own > _STRANGE_SHARE * own_length)
        wrong |= mostly & (other < _USUAL_STRANGE_SHARE * other_length)
    return wrong


def _judge(side: Side, other: Side) -> tuple[Array, Array]:
    """For each sentence: whether it is plainly foreign, and how many strange words it has.

    It is plainly foreign in the other side's language, or in another script. Strange words are
    uncommon, and not shared with the other side. Names and numbers are as frequent on both sides,
    and so are evidence of nothing.
    """
    rows = side.sentences
    twins = other.vocabulary.encode(side.vocabulary.words)  # [vocabulary], or -1
    here, there = side.word_counts(), np.append(other.word_counts(), 0)[twins]
    scale = max(len(rows.values), 1) / max(len(other.sentences.values), 1)
    own = (here >= _LEAST_COUNT) & (here > _TYPICAL_ODDS * there * scale)
    others = (there >= _LEAST_COUNT) & (there * scale > _TYPICAL_ODDS * here)
    descending = np.sort(here)[::-1]
    least_common = descending[descending.cumsum() > _COMMON_SHARE * len(rows.values)].max(initial=0)
    strange = (here < least_common) & (here > _TYPICAL_ODDS * there * scale)
    n_own, n_others, n_strange = (row_sums(rows, of[rows.values]) for of in (own, others, strange))
    # A sentence may well quote a title in the other language, so its own words weigh far more.
    swapped = (n_others >= _LEAST_OTHER_WORDS + 6 * n_own) & (2 * n_others > rows.lengths)
    for row in np.flatnonzero(swapped).tolist():  # `no no no no` is Spanish and English alike
        swapped[row] = len(set(rows.row(row).tolist())) >= _LEAST_OTHER_WORDS
    stray = _in_stray_script(side.vocabulary, here) & (there == 0)
    n_stray = row_sums(rows, stray[rows.values])
    return swapped | ((n_stray >= 3) & (2 * n_stray > rows.lengths)), n_strange


def _in_stray_script(vocabulary: Vocabulary, counts: Array) -> Array:
    """bool [vocabulary]: the word begins with a letter of a script that its side hardly uses."""
    initials, names = Vocabulary(), Vocabulary()
    initial_of = initials.add([word[0] for word in vocabulary.words])
    script_of = names.add([unicodedata.name(c, "").partition(" ")[0] for c in initials.words])
    is_letter = np.array([c.isalpha() for c in initials.words], bool)
    stray = np.bincount(script_of[initial_of], counts) < _STRAY_SCRIPT_SHARE * counts.sum()
    return (stray[script_of] & is_letter)[initial_of]
