import pytest
from hypothesis import given
from hypothesis import strategies as st

from slt.core.files import read_lines
from slt.core.text import bare
from slt.core.tokens import detokenise, mend_words, tokenise, untokenise


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "Er sagte: „Gut.“ Geht’s, z. B. mit 3,5 %?"),
        ("de", "»Nein«, rief sie (50% der Ein- und Ausfuhr) – „ein ‚Witz‘“."),
        ("en", "He said, \"It's $5, or 10%\" -- in the '70s, at my parents' house..."),
        ("en", "“Really?!” See f(x), [1], .5 and https://example.org/a?b=1 at 10:30."),
        ("en", "She said 'go,' and left—fast."),
        ("en", 'anything?" And I said, "No."'),
        ("en", 'and that was all."'),
        ("fr", "Il a dit : « C’est vrai ? » Oui !"),
        ("es", "¿Qué pasa? ¡Nada, «amigo»!"),
        ("zh", "他说：“你好，New York。”"),
        ("ja", "彼は「はい」と言った。"),
        ("hi", "नमस्ते, दुनिया।"),
        ("en", ""),
    ],
)
def test_text_comes_back(language, text):
    assert detokenise(tokenise(text, language), language) == text
    assert untokenise(text, language) == text


def test_marks_stand_alone():
    tokens = tokenise('"Well-known," (isn\'t it?) $1,000.', "en")
    assert " ".join(tokens) == '" Well-known , " ( isn\'t it ? ) $ 1,000 .'


def test_split_japanese_is_joined():
    assert detokenise(["雨", "が", "降る", "。", "TV", "だ"], "ja-JP") == "雨が降る。TVだ"


@given(st.text("ab1 .,?'’\"„“«»()%$-好。"), st.sampled_from(["en", "de", "fr", "zh"]))
def test_only_spaces_change(text, language):
    tokens = tokenise(text, language)
    assert bare(" ".join(tokens)) == bare(text)
    assert detokenise(tokens, language).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize(
    ("language", "line", "expected"),
    [
        ("en", "there 's one , but i do n't know .", "there's one, but i don't know."),
        ("en", "The rapporteur' s view doesn 't count", "The rapporteur's view doesn't count"),
        ("en", "it &apos;s &quot; well @-@ known &quot; ?", 'it\'s "well-known"?'),
        ("en", "r & amp ; d", "r & d"),
        ("en", "the 's' in my parents' room", "the 's' in my parents' room"),
        ("de", "wie geht ' s ?", "wie geht's?"),
        ("fr", "l' homme qu ' il aime", "l'homme qu'il aime"),
        ("it", "un po' alto dell' acqua", "un po' alto dell'acqua"),
        ("nl", "hij komt 's avonds", "hij komt 's avonds"),
    ],
)
def test_untokenise(language, line, expected):
    assert untokenise(line, language) == expected
    assert bare(mend_words(line, language)) == bare(expected)


@pytest.mark.parametrize("language", ["en", "de"])
def test_lectures_come_back(shared, language):
    lines = [x.strip() for x in read_lines(shared / f"data/lectures-en-de/dev2010.{language}")]
    same = sum(detokenise(tokenise(line, language), language) == line for line in lines)
    assert same >= 0.98 * len(lines)
