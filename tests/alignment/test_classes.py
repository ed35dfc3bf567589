import sys

import pytest

from slt.alignment.classes import alignment_classes
from slt.core.errors import SltError
from slt.core.vocabulary import Vocabulary


def test_stems_join_forms_but_not_numbers_or_contractions():
    words = Vocabulary(["translate", "translated", "100000", "1000000", "there", "there's"])
    assert alignment_classes(words, "en", "stems").tolist() == [0, 0, 1, 2, 3, 4]
    assert alignment_classes(words, "en", "words").tolist() == [0, 1, 2, 3, 4, 5]


def test_lemmas():
    pytest.importorskip("simplemma")
    words = Vocabulary(["mouse", "mice", "go", "went"])
    assert alignment_classes(words, "en-GB", "lemmas").tolist() == [0, 0, 1, 1]
    with pytest.raises(SltError, match="no lemmas for 'xx'"):
        alignment_classes(words, "xx", "lemmas")


def test_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "simplemma", None)
    with pytest.raises(SltError, match=r"\.\[lemmas\]"):
        alignment_classes(Vocabulary(["a"]), "en", "lemmas")


def test_unknown_unit():
    with pytest.raises(SltError, match="not on 'roots'"):
        alignment_classes(Vocabulary(["a"]), "en", "roots")
