import random
from functools import cache

import pytest
from rapidfuzz.distance import Levenshtein

from slt.core.errors import SltError
from slt.core.text import bare
from slt.evaluation.resegment import resegment, resegment_talks


def errors(lines, references):
    return sum(
        Levenshtein.distance(*map(bare, pair)) for pair in zip(lines, references, strict=True)
    )


def fewest_errors(words, references):
    """Try every place for every cut."""

    @cache
    def best(start, line):
        if line == len(references):
            return 0 if start == len(words) else 10**9
        return min(
            errors([" ".join(words[start:end])], [references[line]]) + best(end, line + 1)
            for end in range(start, len(words) + 1)
        )

    return best(0, 0)


def random_words(rng, most):
    return rng.choices(["a", "B", "cc.", "cc", "d,", "e", "F?", "--"], k=rng.randint(0, most))


@pytest.mark.parametrize("seed", range(150))
def test_no_other_cuts_have_fewer_errors(seed):
    rng = random.Random(seed)
    words = random_words(rng, 18)
    references = [" ".join(random_words(rng, 6)) for _ in range(rng.randint(1, 5))]
    lines = resegment(" ".join(words), references)
    assert " ".join(lines).split() == words
    assert errors(lines, references) == fewest_errors(words, references)


@pytest.mark.parametrize("seed", range(20))
def test_long_talks_reach_the_distance_of_the_whole_texts(seed):
    rng = random.Random(seed)
    text = " ".join(random_words(rng, 1500))
    references = [" ".join(random_words(rng, 30)) for _ in range(rng.randint(1, 80))]
    assert errors(resegment(text, references), references) == errors([text], [" ".join(references)])


def test_case_and_marks_stay_and_empty_references_keep_their_lines():
    references = ["", "guten tag", "", "wie geht es", ""]
    lines = resegment("Äh, Guten\nTag ! « Wie geht's dir ? »", references, "de")
    assert lines == ["", "Äh, Guten Tag !", "", "« Wie geht's dir ? »", ""]


def test_of_equal_cuts_the_one_after_a_sentence_is_taken():
    assert resegment("a xx. y z b", ["a", "b"]) == ["a xx.", "y z b"]


def test_chinese_is_cut_between_characters():
    lines = resegment("我们用 Python 写。“你好吗？”", ["我 用Python写", "你好"], "zh")
    assert lines == ["我们用 Python 写。", "“你好吗？”"]


def test_no_word_leaves_its_talk():
    lines = resegment_talks({2: "d", 1: "a b c"}, ["a", "b", "c d"], [1, 1, 2])
    assert lines == ["a", "b c", "d"]
    with pytest.raises(SltError, match="the reference has a talk 2"):
        resegment_talks({1: "a"}, ["a", "b"], [1, 2])
