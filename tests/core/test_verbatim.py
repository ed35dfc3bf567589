import pytest

from slt.core.verbatim import verbatim

KEPT = (
    "a@b.com f(x)=x^2 https://a.org/b?c=1 www.twenty.com C++ C# .NET A* max_len np.dot() a[i] "
    "__init__ /usr/bin/env --help R&D 10:30 3/4 1914-18 GPT-3 = <= x² main.py O(n) (a+b)*(c+d)"
)
ORDINARY = (
    "well-known don't U.S. e.g. 3.5 and/or <unk> *laughs* (applause) >> - 25% word(s) &apos;s"
)


@pytest.mark.parametrize("word", KEPT.split())
def test_code_is_found_within_a_sentences_marks(word):
    assert {verbatim(form.format(word)) for form in ("{}", "{},", "“{}”.", "{}).")} == {word}


@pytest.mark.parametrize("word", ORDINARY.split())
def test_ordinary_words_are_left_to_the_model(word):
    assert verbatim(word) is None
