from collections import Counter

import numpy as np
import pytest

from slt.core.arrays import Ragged
from slt.core.vocabulary import Vocabulary
from slt.lm.classes import RARE_CLASS, WordClasses
from slt.lm.mapping import WordMapping


def symbols_of(mapping, rows, vocabulary):
    mapped, symbols = WordMapping.restore(mapping.store()).map(rows, vocabulary)
    return [[symbols.words[symbol] for symbol in row] for row in mapped.to_lists()]


def test_digits_become_one_symbol():
    words = Vocabulary()
    rows = words.add_sentences([["in", "1984"], ["3.14", "mp3"]])
    assert symbols_of(WordMapping(), rows, words) == [["in", "5555"], ["5.55", "mp5"]]


@pytest.mark.parametrize("seed", range(4))
def test_a_phrase_gets_the_factors_that_it_most_often_had(seed):
    random = np.random.default_rng(seed)
    text = Ragged.from_rows([random.integers(4, size=random.integers(7)) for _ in range(40)])
    factors = random.integers(1, 4, len(text.values), np.int32)
    words, other_words = Vocabulary("abcd"), Vocabulary("edcba")
    phrases = Ragged.from_rows([random.integers(5, size=random.integers(5)) for _ in range(200)])
    classes = WordClasses.commonest(text.values, words, factors, by_ending=False)
    mapping = WordMapping.of_factor(classes, text, factors, phrases, (words, other_words))

    seen = {}
    for row, values in zip(text.to_lists(), text._replace(values=factors).to_lists(), strict=True):
        for start, stop in zip(*np.triu_indices(len(row) + 1, 1), strict=True):
            phrase = "".join(words.words[word] for word in row[start:stop])
            seen.setdefault(phrase, Counter())[tuple(values[start:stop])] += 1

    def expected(phrase):
        if phrase in seen:
            return list(map(str, seen[phrase].most_common(1)[0][0]))
        return [expected(word)[0] if word in seen else str(RARE_CLASS) for word in phrase]

    spelt = ["".join(other_words.words[word] for word in row) for row in phrases.to_lists()]
    assert symbols_of(mapping, phrases, other_words) == list(map(expected, spelt))


def test_unknown_words_are_guessed_by_their_endings():
    words = Vocabulary()
    text = words.add_sentences(
        [pair for stem in "abcdefghijkl" for pair in (["the", stem + "ung"], ["we", stem + "ten"])]
    )
    tagged = WordClasses.commonest(text.values, words, np.tile([1, 2, 3, 4], 12))
    assert tagged.of(["the", "zeitung", "warten", "x"]).tolist() == [1, 2, 4, RARE_CLASS]
    learnt = WordClasses.restore(WordClasses.learn(text, words, 9, by_ending=True).store())
    noun, verb, *guessed = learnt.of(["aung", "aten", "zeitung", "warten"])
    assert guessed == [noun, verb]
    assert noun != verb
