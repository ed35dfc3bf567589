"""Parts of speech, inflections and lemmas from HanTa's models.

HanTa is asked about each distinct word only once. Its tag trigram model then chooses among the
word's tags in a kernel, many times as fast as HanTa's own search.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from slt.core.arrays import Array, Ragged
from slt.core.errors import SltError
from slt.core.extras import import_extra
from slt.core.jit import inline, kernel
from slt.core.progress import task
from slt.core.text import primary_language
from slt.core.vocabulary import Vocabulary
from slt.lm.keys import KeyNumbers, pair_keys


class _Language(NamedTuple):
    model: str
    comma: str  # its tag
    clitic: str = "(?!)"  # what the model takes for a word of its own


_LANGUAGES = {
    "de": _Language("morphmodel_ger.pgz", "$,"),
    "en": _Language("morphmodel_en.pgz", "PUN", "(?<=.)(n't|'s|'m|'re|'ve|'ll|'d)$"),
}
_MOST_TAGS = 8  # for one word
_IMPOSSIBLE = -30.0  # a log probability that still leaves a path
_SELDOM, _SHORTEST_HEAD, _LONGEST_WORD = 2, 4, 40
_INFLECTED_WHOLE = ("ART", "APPRART", "PD", "PI", "PP", "PR", "PW", "VA", "VM")
"""The beginnings of the German tags whose words HanTa does not part from their endings."""


class Analysis(NamedTuple):
    pos: str
    morph: str  # the part of speech with the inflection, such as `ADJ(A)+en` or `ART+dem`
    lemma: str


class Choices(NamedTuple):
    """Each word's possible tags."""

    counts: Array  # int32 [words]
    tags: Array  # int32 [words, _MOST_TAGS]
    scores: Array  # float64 [words, _MOST_TAGS]: the log probability of the word given the tag


def tag(
    sentences: Ragged, vocabulary: Vocabulary, language: str, analyse: bool = True
) -> tuple[Array, list[Analysis]]:
    """The number of each token's analysis, and those. Unless `analyse`, only `pos` is right."""
    settings = _LANGUAGES.get(primary_language(language))
    if settings is None:
        raise SltError(
            f"the tagger knows {' and '.join(_LANGUAGES)}, not {language}; "
            "give the factors in files, or use word classes"
        )
    hanta = import_extra("HanTa.HanoverTagger", "factors", "Tagging").HanoverTagger(settings.model)
    pieces, clitic = Vocabulary(), re.compile(settings.clitic)
    split = pieces.add_sentences([clitic.split(word)[:2] for word in vocabulary.words])
    by_token = split.take(sentences.values)
    text = Ragged(by_token.offsets[sentences.offsets], by_token.values)

    heads = _heads(pieces, np.bincount(text.values, minlength=len(pieces)), hanta)
    choices = _choices(heads, hanta)
    transitions = _transitions(hanta, None if "," in pieces else settings.comma)
    tags = best_tags(text, choices, transitions)

    @cache
    def analysis_of(head: str, number: int) -> Analysis:
        pos = hanta.int2tag[number]
        return _analysis(head, pos, hanta) if analyse else Analysis(pos, pos, head)

    def analysis_at(start: int, stop: int) -> Analysis:
        parts = []
        for piece, number in zip(text.values[start:stop], tags[start:stop].tolist(), strict=True):
            pos, morph, lemma = analysis_of(heads[piece], number)
            parts.append((pos, morph, pieces.words[piece].removesuffix(heads[piece]) + lemma))
        return Analysis(*map("+".join, zip(*parts, strict=True)))

    starts, stops = by_token.offsets[:-1], by_token.offsets[1:]
    both = tags[starts] * len(transitions) + tags[stops - 1]
    numbers, firsts = KeyNumbers().add(pair_keys(sentences.values, both))
    return numbers, list(map(analysis_at, starts[firsts].tolist(), stops[firsts].tolist()))


def _heads(words: Vocabulary, counts: Array, hanta: Any) -> list[str]:
    """The word that is analysed in each one's place: a rare compound behaves as its last part."""
    common = set(words.decode(np.flatnonzero(counts > _SELDOM))) | hanta.cache.keys()

    def head(word: str) -> str:
        word = word[-_LONGEST_WORD:]
        tails = (word[start:] for start in (0, *range(3, len(word) - _SHORTEST_HEAD + 1)))
        return next(filter(common.__contains__, tails), word)

    return [head(word) if count else "" for word, count in zip(words.words, counts, strict=True)]


def _choices(heads: Sequence[str], hanta: Any) -> Choices:
    distinct = Vocabulary()
    ids = distinct.add(heads)
    shape = len(distinct), _MOST_TAGS
    choices = Choices(np.ones(shape[0], np.int32), np.zeros(shape, np.int32), np.zeros(shape))
    choices.tags[:, 0] = max(hanta.LP_wtag, key=hanta.LP_wtag.get)  # if it has no idea
    with task("Tagging", len(distinct)) as advance:
        for row, word in enumerate(distinct.words):
            listed = hanta.tag_word(word, casesensitive=False) if word else []
            listed = [(hanta.tag2int[name], joint) for name, joint in listed]
            listed = [(number, joint) for number, joint in listed if number in hanta.LP_wtag]
            for column, (number, joint) in enumerate(listed[:_MOST_TAGS]):
                choices.counts[row], choices.tags[row, column] = column + 1, number
                choices.scores[row, column] = joint - hanta.LP_wtag[number]
            advance(1)
    return Choices(*(column[ids] for column in choices))


def _transitions(hanta: Any, hidden_comma: str | None) -> Array:
    """float64 [tag before last, last tag, tag]. In bare text, a comma may stand before any word."""
    size = max(hanta.LP_wtag) + 1
    table = np.full((size, size, size), _IMPOSSIBLE)
    for history, followers in hanta.LP_trans_word.items():
        table[history][list(followers)] = np.maximum(list(followers.values()), _IMPOSSIBLE)
    if hidden_comma is None:
        return table
    comma = hanta.tag2int[hidden_comma]
    return np.logaddexp(table, table[:, :, comma, None] + table[None, :, comma, :])


def _analysis(word: str, pos: str, hanta: Any) -> Analysis:
    if not any(map(str.isalpha, word)):
        return Analysis(pos, pos if any(map(str.isdigit, word)) else f"{pos}+{word}", word)
    stem, morphemes, _ = hanta.analyze(word, pos, taglevel=3)
    lemma = hanta.makelemma([stem], pos).lower() if stem else word
    ending, kind = morphemes[-1]
    if pos.startswith(_INFLECTED_WHOLE) and pos not in ("PRP", "PROAV"):
        return Analysis(pos, f"{pos}+{word}", lemma)
    return Analysis(pos, f"{pos}+{ending}" if kind.startswith("SUF") else pos, lemma)


def best_tags(text: Ragged, choices: Choices, transitions: Array) -> Array:
    """The likeliest int32 tag of each token, by Viterbi search."""
    shape = text.lengths.max(initial=0) + 1, _MOST_TAGS, _MOST_TAGS
    tags = np.empty(len(text.values), np.int32)
    _viterbi(text, choices, transitions, np.empty(shape), np.empty(shape, np.int8), tags)
    return tags


@inline
def _count(choices: Choices, words: Array, position: int) -> int:
    return choices.counts[words[position]] if position >= 0 else 1


@inline
def _tag(choices: Choices, words: Array, position: int, choice: int) -> int:
    """Tags 0 and 1 stand before a sentence, as in HanTa."""
    return choices.tags[words[position], choice] if position >= 0 else position + 2


@kernel
def _viterbi(
    text: Ragged,
    choices: Choices,
    transitions: Array,
    best: Array,  # [words done, choice for the word before last, choice for the last word]
    back: Array,  # the same, giving the choice before those
    tags: Array,
) -> None:
    for row in range(len(text.offsets) - 1):
        words = text.values[text.offsets[row] : text.offsets[row + 1]]
        best[0, 0, 0], before, last = 0.0, 0, 0
        for at in range(len(words)):
            top = -np.inf
            for j in range(_count(choices, words, at - 1)):
                for k in range(_count(choices, words, at)):
                    second, third = _tag(choices, words, at - 1, j), _tag(choices, words, at, k)
                    score = -np.inf
                    for i in range(_count(choices, words, at - 2)):
                        first = _tag(choices, words, at - 2, i)
                        through = best[at, i, j] + transitions[first, second, third]
                        if through > score:
                            score, back[at + 1, j, k] = through, i
                    best[at + 1, j, k] = score + choices.scores[words[at], k]
                    if best[at + 1, j, k] > top:
                        top, before, last = best[at + 1, j, k], j, k
        for at in range(len(words) - 1, -1, -1):
            tags[text.offsets[row] + at] = choices.tags[words[at], last]
            before, last = back[at + 1, before, last], before
